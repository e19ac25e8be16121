"""Everyday commands in large books, against books a tenth of the size."""

import shutil
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import console
from figures import Figure, require
from lab import PLAIN, Lab
from meters import timed
from papers import steady_bill
from stacktools.processes import binary
from stacktools.standins import Standins, run_standins

#: The month that is asked about holds this many bills in all the books.
IN_MONTH = 200
ROUNDS, FILED_AT_ONCE = 11, 100

FIRST_DAY = (date.today().replace(day=1) - timedelta(days=1)).replace(day=1)
MONTH = f"{FIRST_DAY:%Y-%m}"
FILED = b'"outcome":"filed"'


def write_bills(standins: Standins, folder: Path, indexes: range) -> Path:
    folder.mkdir()
    for index in indexes:
        days = index % 28 if index < IN_MONTH else -1 - index % 300
        pdf = steady_bill(standins, index, FIRST_DAY + timedelta(days=days))
        (folder / f"{index}.pdf").write_bytes(pdf)
    return folder


def measure(lab: Lab) -> Iterator[Figure]:
    sizes = small, large = lab.records // 10, lab.records

    def books(size: int) -> Path:
        return lab.scratch / f"books-{size}"

    def docket(size: int, arguments: list[str | Path], printing: bytes, times: int) -> float:
        seconds, output = timed(
            [binary("docket"), "--json", "--data", books(size), *arguments], PLAIN
        )
        require(output.count(printing) == times, f"{printing!r} {times} times from {arguments}")
        return seconds * 1000

    def compare(what: str, run: Callable[[int, int], float]) -> Figure:
        turns = [(run(large, turn), run(small, turn)) for turn in range(ROUNDS)]
        ours, theirs = (median(times) for times in zip(*turns, strict=True))
        return Figure(f"{what} among {large:,}", "ms", ours, f"itself, with {small:,}", theirs, 1.3)

    def ask(what: str, arguments: list[str | Path], printing: bytes, times: int) -> Figure:
        return compare(what, lambda size, _: docket(size, arguments, printing, times))

    with run_standins() as standins:
        held = 0
        for size in sizes:
            if held:
                shutil.copytree(books(held), books(size))
            inbox = write_bills(standins, lab.scratch / "inbox", range(held, size))
            docket(size, ["file", inbox], FILED, size - held)
            shutil.rmtree(inbox)
            held = size
        starts = range(large, large + ROUNDS * FILED_AT_ONCE, FILED_AT_ONCE)
        more = [
            write_bills(standins, lab.scratch / f"more-{it}", range(it, it + FILED_AT_ONCE))
            for it in starts
        ]

    yield compare(
        f"Filing {FILED_AT_ONCE} bills",
        lambda size, turn: docket(size, ["file", more[turn]], FILED, FILED_AT_ONCE),
    )
    yield ask("Listing a month", ["list", "--month", MONTH], FILED, IN_MONTH)
    yield ask("A search for one old bill", ["list", "INV-000042"], FILED, 1)
    yield ask("A month's totals", ["totals", "--month", MONTH], b'"currencies"', 1)
    export: list[str | Path] = ["export", "--month", MONTH, "--force", "-o", lab.scratch / "a.zip"]
    yield ask("A month's export", export, b"a.zip", 1)
    yield from console.measure({size: books(size) for size in sizes})
