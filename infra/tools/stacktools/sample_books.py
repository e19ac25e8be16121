"""A made-up year of bills and a bank statement, to fill the console's pages."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

from stacktools.http import request

REGULARS = [
    ("Acme Gas Ltd", "Gas and electricity", 180),
    ("Cirrus Hosting Inc.", "Cloud hosting subscription", 95),
    ("Northway Rail Ltd", "Train tickets", 240),
]


def write_year(standins_url: str, folder: Path) -> tuple[Path, Path]:
    """Returns a folder of bills, of which three need a review, and a statement."""
    bills, today, lines = folder / "year", datetime.date.today(), ["Date,Description,Amount"]
    bills.mkdir()

    def days_ago(days: int) -> str:
        return str(today - datetime.timedelta(days))

    def write(name: str, vendor: str, **order: object) -> None:
        body = json.dumps({"vendor": vendor, **order}).encode()
        headers = {"content-type": "application/json"}
        answer = request("POST", f"{standins_url}/_control/samples", body, headers)
        (bills / name).write_bytes(answer.body)

    for month in range(11):
        for place, (vendor, note, usual) in enumerate(REGULARS):
            age, net = 335 - 30 * month - place, usual + (37 * month * (place + 1)) % usual
            number = f"{vendor[:2].upper()}-{410 + 7 * month}"
            dates = {"date": days_ago(age), "due": days_ago(age - 21)}
            write(
                f"{month:02}-{number}.pdf",
                vendor,
                number=number,
                net=f"{net}.00",
                note=note,
                **dates,
            )
            # The last month is unpaid, but for a transfer that names nobody.
            text = f"{vendor.upper()} {number}" if month < 10 else "ONLINE TRANSFER"
            if month < 10 or place == 0:
                lines.append(f"{days_ago(age - 3)},{text},-{net * Decimal('1.19')}")
    lines += [f"{days_ago(9)},CORNER CAFE,-14.50", f"{days_ago(5)},ACCOUNT FEE,-9.00"]

    printer = {"number": "HP-311", "date": days_ago(8), "due": days_ago(-22), "net": "200.00"}
    write("flyers.pdf", "Harbour Print Ltd", printed_total="283.00", **printer)
    desk = {"number": "7731", "date": days_ago(6), "net": "1250.00"}
    write("furniture.pdf", "Oak & Iron Ltd", due=days_ago(-15), **desk)
    write("reminder.pdf", "Oak & Iron Ltd", reprinted=True, due=days_ago(-8), **desk)
    write("undated.pdf", "Blue Line Taxis", kind="receipt", number="T-5520", date="", net="40.00")
    statement = folder / "statement.csv"
    statement.write_text("\n".join(lines) + "\n")
    return bills, statement
