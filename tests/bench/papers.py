"""The documents to measure on: those of a labelled folder, or made-up ones."""

import io
import json
import random
from datetime import date
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from lab import Lab
from stacktools.http import request
from stacktools.standins import Standins, run_standins

MADE_UP = 20
PHOTOS_MAX = 60
FILE_BYTES_MAX = 50 << 20


def labelled(corpus: Path, folder: str, suffix: str) -> dict[Path, str]:
    """Each file with its total."""
    labels = map(json.loads, (corpus / "truth.jsonl").read_text().splitlines())
    totals = {corpus / label["file"]: label["total"] for label in labels}
    return {it: totals[it] for it in sorted((corpus / folder).glob(f"*{suffix}")) if totals.get(it)}


def text_pdfs(lab: Lab) -> list[Path]:
    if lab.corpus:
        return list(labelled(lab.corpus, "pdf", ".pdf"))
    paths = [lab.scratch / f"{index}.pdf" for index in range(MADE_UP)]
    with run_standins() as standins:
        for index, path in enumerate(paths):
            path.write_bytes(standins.bill(index))
    return paths


def made_up_bill(standins: Standins, **order: str) -> bytes:
    body, headers = json.dumps(order).encode(), {"content-type": "application/json"}
    return request("POST", f"{standins.url}/_control/samples", body, headers).body


def steady_bill(standins: Standins, index: int, day: date) -> bytes:
    """Each differs, and none by enough to be doubted as unusual for its supplier."""
    return made_up_bill(
        standins,
        vendor=f"{['Acme Gas', 'Harbour Print', 'Lindenhof Papier'][index % 3]} Ltd",
        number=f"INV-{index:06}",
        date=str(day),
        net=f"{1000 + index // 100}.{index % 100:02}",
    )


def photos(lab: Lab) -> dict[Path, str]:
    """Each JPEG with its total."""
    if lab.corpus:
        every = list(labelled(lab.corpus, "photo", ".jpg").items())
        return dict(every[:: len(every) // PHOTOS_MAX + 1])
    totals = {}
    for index in range(MADE_UP):
        picture, total = receipt(index, (1200, 1600), grain=8)
        totals[lab.scratch / f"{index}.jpg"] = total
        picture.save(lab.scratch / f"{index}.jpg", quality=85)
    return totals


def receipt(seed: int, size: tuple[int, int], grain: int) -> tuple[Image.Image, str]:
    """Tilted and grainy, as from a camera. Also gives its total."""
    chance = random.Random(seed)
    goods = ["Printer paper", "Coffee beans", "Envelopes", "Ink cartridge", "Parcel tape"]
    items = [(chance.choice(goods), chance.randrange(100, 3000)) for _ in range(14)]
    items.append(("Total EUR", sum(cents for _, cents in items)))
    lines = [("Corner Shop Ltd", ""), (f"Receipt no. {1000 + seed}", ""), ("Date", "2026-03-04")]
    lines += [(name, f"{cents // 100}.{cents % 100:02}") for name, cents in items]

    (width, height), paper = size, Image.new("L", size, 235)
    step = height // (len(lines) + 4)
    pen, font = ImageDraw.Draw(paper), ImageFont.load_default(step // 2)
    for row, (left, right) in enumerate(lines, start=2):
        pen.text((width * 0.15, row * step), left, 30, font)
        pen.text((width * 0.85, row * step), right, 30, font, anchor="ra")
    paper = paper.rotate(chance.uniform(-3, 3), Image.Resampling.BILINEAR, fillcolor=90)
    noise = Image.frombytes("L", size, chance.randbytes(width * height))
    return Image.blend(paper, noise, grain / 100).convert("RGB"), lines[-1][1]


def huge_photo() -> tuple[bytes, str]:
    """48 megapixels, with its total."""
    picture, total = receipt(0, (6000, 8000), grain=8)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return jpeg.getvalue(), total


def huge_scan() -> tuple[bytes, str]:
    """As many A4 pages at 300 dpi as fit in the largest file that Docket takes, with its total."""
    page, total = receipt(1, (2480, 3508), grain=12)

    def pdf(pages: int) -> bytes:
        file, more = io.BytesIO(), [page] * (pages - 1)
        page.save(file, "PDF", resolution=300, quality=92, save_all=True, append_images=more)
        return file.getvalue()

    return pdf(FILE_BYTES_MAX // len(pdf(1))), total
