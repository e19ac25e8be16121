"""Filing and listing in large books, against books a tenth of the size."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import console
from figures import Figure, require
from lab import PLAIN, Lab
from meters import Command, timed
from stacktools.http import request
from stacktools.processes import binary
from stacktools.standins import Standins, run_standins

SMALL, LARGE = 2_000, 20_000
#: The listed month holds this many bills in both books.
IN_MONTH = 200
LISTINGS = 31

MONTH = (date.today().replace(day=1) - timedelta(days=1)).replace(day=1)


def write_bills(standins: Standins, folder: Path, count: int) -> None:
    folder.mkdir()
    for index in range(count):
        days = index % 28 if index < IN_MONTH else -1 - index % 300
        order = {
            "vendor": f"{['Acme Gas', 'Harbour Print', 'Lindenhof Papier'][index % 3]} Ltd",
            "number": f"INV-{index:05}",
            "date": str(MONTH + timedelta(days=days)),
            # Each differs, and none by enough to be doubted as unusual for its supplier.
            "net": f"{1000 + index // 100}.{index % 100:02}",
        }
        body, headers = json.dumps(order).encode(), {"content-type": "application/json"}
        pdf = request("POST", f"{standins.url}/_control/samples", body, headers).body
        (folder / f"{index}.pdf").write_bytes(pdf)


def measure(lab: Lab) -> Iterator[Figure]:
    def docket(count: int, *arguments: str | Path) -> tuple[float, int]:
        """Milliseconds, and the number of filed bills that it printed."""
        command: Command = [binary("docket"), "--json", "--data", lab.scratch / f"books-{count}"]
        seconds, output = timed([*command, *arguments], PLAIN)
        return seconds * 1000, output.count(b'"outcome":"filed"')

    filing, listing = {}, {SMALL: list[float](), LARGE: list[float]()}
    with run_standins() as standins:
        for count in (SMALL, LARGE):
            write_bills(standins, inbox := lab.scratch / f"inbox-{count}", count)
            milliseconds, filed = docket(count, "file", inbox)
            require(filed == count, f"{count} bills to be filed, not {filed}")
            filing[count] = milliseconds / count
    for _ in range(LISTINGS):
        for count, times in listing.items():
            milliseconds, listed = docket(count, "list", "--month", f"{MONTH:%Y-%m}")
            require(listed == IN_MONTH, f"{IN_MONTH} bills in the month, not {listed}")
            times.append(milliseconds)

    peer = f"itself, with {SMALL:,}"
    yield Figure(f"Filing, for each of {LARGE:,}", "ms", filing[LARGE], peer, filing[SMALL], 1.3)
    large, small = median(listing[LARGE]), median(listing[SMALL])
    yield Figure(f"Listing a month among {LARGE:,}", "ms", large, peer, small, 1.3)
    yield from console.measure({it: lab.scratch / f"books-{it}" for it in (SMALL, LARGE)})
