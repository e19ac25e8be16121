"""Importing and matching a long statement, against one a tenth of the length."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from figures import Figure, require
from lab import PLAIN, Lab
from meters import Command, timed
from papers import made_up_bill
from stacktools.processes import binary
from stacktools.standins import Standins, run_standins

SMALL, LARGE = 2_000, 20_000
#: So many rows to a bill. The rest are spending with no document.
ROWS_A_BILL = 4
BILLS_A_VENDOR = 10


def write_year(standins: Standins, folder: Path, count: int) -> None:
    (folder / "bills").mkdir(parents=True)
    chance, rows = random.Random(count), ["Date,Description,Money out,Money in,Currency"]

    def name() -> str:
        return "".join(chance.choice("bdgklmnprstv") + chance.choice("aiou") for _ in range(4))

    vendors = [name().title() for _ in range(count // ROWS_A_BILL // BILLS_A_VENDOR)]
    for index in range(count):
        day, net = date.today() - timedelta(days=400 - index * 365 // count), 100 + index
        text = f"CARD {name().upper()}"
        if index % ROWS_A_BILL == 0:
            vendor, number = chance.choice(vendors), f"INV-{index:05}"
            pdf = made_up_bill(
                standins, vendor=f"{vendor} Ltd", number=number, date=str(day), net=str(net)
            )
            (folder / "bills" / f"{index}.pdf").write_bytes(pdf)
            text = f"TRANSFER {vendor.upper()} {chance.choice([number, ''])}"
        rows.append(f"{day + timedelta(days=5)},{text},{net * 1.19:.2f},,EUR")
    (folder / "bank.csv").write_text("\n".join(rows) + "\n")


def measure(lab: Lab) -> Iterator[Figure]:
    each = {}
    with run_standins() as standins:
        for count in (SMALL, LARGE):
            write_year(standins, folder := lab.scratch / str(count), count)
            docket: Command = [binary("docket"), "--json", "--data", folder / "books"]
            timed([*docket, "file", folder / "bills"], PLAIN)
            statement: Command = ["bank", "import", folder / "bank.csv", "--account", "main"]
            each[count] = timed([*docket, *statement], PLAIN)[0] * 1000 / count
            matched = timed([*docket, "bank", "list"], PLAIN)[1].count(b'"status":"matched"')
            require(matched > 0.9 * count / ROWS_A_BILL, f"most bills matched, not {matched}")
    what, peer = f"Import and match, for each of {LARGE:,} rows", f"itself, with {SMALL:,}"
    yield Figure(what, "ms", each[LARGE], peer, each[SMALL], 1.3)
