"""Made-up photos of paper on a desk."""

import io
import os
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from office import ROOT

LINE_HEIGHT = 46


def ocr_models():
    folder = Path(os.environ.get("DOCKET_TEST_OCR_MODELS", ROOT / ".tools/ocr"))
    assert (folder / "rec.onnx").exists(), "There are no OCR models. Run `make test-models`."
    return str(folder)


def photo(*lines, tilt=2):
    """A JPEG. In each line, what follows a tab stands at the right margin."""
    font = ImageFont.load_default(26)
    paper = Image.new("RGB", (560, LINE_HEIGHT * (len(lines) + 2)), "#f6f3ea")
    pen = ImageDraw.Draw(paper)
    for index, line in enumerate(lines, start=1):
        left, _, right = line.partition("\t")
        pen.text((36, LINE_HEIGHT * index), left, "#222", font)
        pen.text((paper.width - 36, LINE_HEIGHT * index), right, "#222", font, anchor="ra")
    on_desk = paper.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor="#6b5540")
    jpeg = io.BytesIO()
    on_desk.filter(ImageFilter.GaussianBlur(0.6)).save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()
