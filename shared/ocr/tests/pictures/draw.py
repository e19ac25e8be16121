"""Redraws the test pictures, with encoders that share no code with Docket's decoders.

Needs `pip install pillow pillow-heif`. Upright, each is 64 by 32 with a dark top-left quarter.
"""

import os
from pathlib import Path

import pillow_heif
from PIL import Image

ORIENTATION, FILL_ORDER, T4_OPTIONS = 274, 266, 292

pillow_heif.register_heif_opener()
os.chdir(Path(__file__).parent)

page = Image.new("RGB", (64, 32), "white")
page.paste("black", (0, 0, 32, 16))
bilevel = page.convert("1")
on_its_side = page.transpose(Image.Transpose.ROTATE_90)
turn_clockwise = Image.Exif()
turn_clockwise[ORIENTATION] = 6
ink_only = Image.new("RGBA", page.size)
ink_only.paste("black", (0, 0, 32, 16))

page.save("plain.jpg")
page.save("progressive.jpg", progressive=True)
page.convert("CMYK").save("cmyk.jpg")
page.convert("P").save("palette.png")
page.convert("L").point(lambda level: level * 257, "I").convert("I;16").save("deep.png")
ink_only.save("transparent.png")
page.save("plain.webp")
page.save("plain.heic")
for extension in ("jpg", "png", "webp", "heic"):
    on_its_side.save(f"oriented.{extension}", exif=turn_clockwise.tobytes())

page.save("lzw.tiff", compression="tiff_lzw")
page.convert("CMYK").save("cmyk.tiff", compression="tiff_adobe_deflate")
page.convert("YCbCr").save("jpeg.tiff", compression="jpeg", strip_size=3072)
on_its_side.save("oriented.tiff", compression="tiff_lzw", tiffinfo={ORIENTATION: 6})
bilevel.save("bilevel.tiff", compression="packbits")
bilevel.save("huffman.tiff", compression="tiff_ccitt")
bilevel.save("fax-3.tiff", compression="group3", tiffinfo={FILL_ORDER: 2})
bilevel.save("fax-3-2d.tiff", compression="group3", tiffinfo={T4_OPTIONS: 5})
bilevel.save("fax-4-strips.tiff", compression="group4", strip_size=80)
bilevel.resize((64, 16)).save("fax-standard.tiff", compression="group4", dpi=(200, 100))
bilevel.save(
    "two-pages.tiff", compression="group4", save_all=True, append_images=[bilevel.rotate(180)]
)
