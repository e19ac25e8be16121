"""Reading text PDFs, and finding the words in photos."""

import re
from collections.abc import Iterator
from decimal import Decimal
from statistics import mean, median

import papers
from figures import Figure, require
from lab import PEERS, PLAIN, Lab
from meters import answerer, peak_megabytes, timed
from stacktools.processes import binary

ROUNDS = 5


def text_pdfs(lab: Lab) -> Iterator[Figure]:
    pairs = []
    for path in papers.text_pdfs(lab):
        docket, poppler = [], []
        for _ in range(ROUNDS):
            seconds, reading = timed([binary("docket"), "read", "--json", path], PLAIN)
            require(re.search(b'"outcome":"(filed|review)"', reading), f"a bill in {path}")
            docket.append(seconds * 1000)
            seconds, text = timed(["pdftotext", "-layout", path, "-"], PLAIN)
            require(text.strip(), f"text in {path}")
            poppler.append(seconds * 1000)
        pairs.append((median(docket), median(poppler)))
    ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    what = f"`docket read`, the median ratio of {len(pairs)} PDFs"
    yield Figure(what, "ms", ours, "`pdftotext -layout`", theirs, 1)


def has_amount(text: str, amount: str) -> bool:
    """With either decimal mark, and any grouping of thousands."""
    whole, cents = f"{Decimal(amount):,.2f}".split(".")
    digits = whole.replace(",", "[.,' ]?")
    return re.search(rf"(?<!\d){digits} ?[.,] ?{cents}(?!\d)", text) is not None


def photos(lab: Lab) -> Iterator[Figure]:
    totals = papers.photos(lab)
    with (
        answerer([binary("bench-ocr"), lab.ocr_models], PLAIN) as docket,
        answerer([lab.python, PEERS / "rapid_ocr.py", lab.ocr_models], PLAIN) as rapid,
    ):
        seconds: list[list[float]] = [[], []]
        misses = [0, 0]
        for path, total in totals.items():
            for index, program in enumerate((docket, rapid)):
                text, taken = program.ask(path)
                seconds[index].append(taken)
                misses[index] += not has_amount(text, total)
        peaks = [peak_megabytes(program.process.pid) for program in (docket, rapid)]
    what = f"OCR, mean of {len(totals)} photos"
    yield Figure(what, "s", mean(seconds[0]), "RapidOCR", mean(seconds[1]), 0.6)
    yield Figure("Totals missing from its text", "", misses[0], "RapidOCR", misses[1], 1)
    yield Figure("Its peak memory", "MB", peaks[0], "RapidOCR", peaks[1], 1 / 4)
