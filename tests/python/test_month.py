"""One month, through the real server, real OCR, and the stand-ins for Slack and Google."""

import csv
import io
import json
import zipfile
from collections import Counter, defaultdict
from decimal import Decimal

import openpyxl
import pytest

from office import wait_for
from photos import ocr_models, photo

BOOKKEEPER = "U0BOOKS"
OUTSIDER = "U0OUTSIDER"

CHANNEL_PING, FORMULA, PARENT_PATH = "<!channel>", "=1+1", "../x"


class Month:
    """What people do in Slack. Each step waits until its outcome shows."""

    def __init__(self, slack, server):
        self.slack, self.server = slack, server

    def drop(self, name, contents, expecting, **order):
        shared = self.server.hear(self.slack.share({name: contents}, **order))
        shown = self.slack.reply(shared)["shown"]
        assert expecting in shown
        return shared

    def press(self, shared, button, user=BOOKKEEPER):
        [reply] = self.slack.replies(shared)
        click = self.slack.do("click", ts=reply["ts"], action_id=button, user=user)
        assert self.server.send(click)[0] == 200

    def decide(self, shared, button, expecting):
        self.press(shared, button)
        return self.slack.reply(shared, expecting)["shown"]

    def submit(self, **fields):
        """Returns the form's errors by field."""
        status, answer = self.server.send(self.slack.do("submit", fields=fields, user=BOOKKEEPER))
        assert status == 200
        return json.loads(answer or "{}").get("errors", {})

    def edit(self, shared, expecting, **fields):
        self.press(shared, "edit")
        assert self.submit(**fields) == {}
        return self.slack.reply(shared, expecting)["shown"]

    def told(self, user):
        return [message["shown"] for message in self.slack.state()["private"].get(user, [])]

    def ask(self, text, user=BOOKKEEPER):
        before = len(self.told(user))
        status, answer = self.server.send(self.slack.do("command", text=text, user=user))
        assert status == 200, answer
        return wait_for(f"an answer to /docket {text}", lambda: self.told(user)[before:])[-1]

    def file_sent(self):
        [post] = [post for post in self.slack.state()["posts"] if post["file_ids"]]
        assert post["channel"].startswith("D")
        return self.slack.standins.fetch(f"slack/files/{post['file_ids'][0]}")


@pytest.fixture
def month(docket, slack, standins):
    google = standins.control("google/info")
    docket.env.update(
        slack.env,
        DOCKET_OCR_MODELS=ocr_models(),
        DOCKET_GOOGLE_API_URL=standins.url,
        DOCKET_GOOGLE_CREDENTIALS=str(docket.save("google.json", google["credentials"].encode())),
        DOCKET_DRIVE_FOLDER=google["folder"],
        DOCKET_SHEET=google["sheet"],
    )
    # The story is over in less than one of Google's quota minutes.
    standins.control("google/quota", {"per_minute": 10_000})
    return Month(slack, docket.serve())


def till_receipt(shop, day, item, net, tax, total):
    return photo(
        shop,
        "Receipt",
        f"Date: {day} March 2026",
        f"{item}\t{net}",
        f"Subtotal\t{net}",
        f"VAT 7%\t{tax}",
        f"Total\t{total} EUR",
        "Paid by card",
    )


def table(pack, name):
    return list(csv.DictReader(io.StringIO(pack.read(name).decode("utf-8-sig"), newline="")))


def sums(rows, currency="currency", amount="total"):
    by_currency = defaultdict(Decimal)
    for row in rows:
        by_currency[row[currency]] += Decimal(str(row[amount] or 0))
    return dict(by_currency)


def live_through_march(month, standins):
    # The gas bill comes as a PDF, and then someone photographs the paper copy.
    gas = month.drop("gas.pdf", standins.bill(due="2026-04-03"), "Filed")
    paper = photo(
        "Acme Gas Ltd",
        "Invoice",
        "Invoice number: 0042",
        "Invoice date: 4 March 2026",
        "Services\t100.00",
        "Subtotal\t100.00",
        "VAT 19%\t19.00",
        "Total\t119.00 EUR",
    )
    copy = month.drop("IMG_0001.jpg", paper, "[Same bill]")
    month.decide(copy, "same_bill", "not booked again")

    # A category that is corrected once applies to the vendor's credit note too.
    month.edit(gas, "Heating", category="Heating")
    credit = standins.bill(kind="credit_note", number="CN-7", date="2026-03-20", net="20.00")
    refund = month.drop("credit.pdf", credit, "-23.80 EUR")
    assert "Heating" in month.slack.reply(refund)["shown"]

    # A photo that is legible is filed at once.
    bread = till_receipt("Example Bakery Ltd", 6, "Bread", "10.00", "0.70", "10.70")
    month.drop("IMG_0002.jpg", bread, "Filed: Example Bakery Ltd · 10.70 EUR")

    # On this one the 9 of 19.26 has faded to a 0. The form takes what people type.
    faded = till_receipt("Example Canteen Ltd", 9, "Lunch", "18.00", "1.26", "10.26")
    lunch = month.drop("IMG_0003.jpg", faded, "Needs review")
    month.press(lunch, "edit")
    assert set(month.submit(total="19.2.6", date="09/03/2026")) == {"total", "date"}
    assert month.submit(total="19,26 €", date="9.3.26") == {}
    assert "Corrected by" in month.slack.reply(lunch, "Filed: Example Canteen Ltd · 19.26")["shown"]

    # A personal receipt that names no currency waits. An outsider cannot decide it.
    toys = photo(
        "Example Toys Ltd", "Receipt", "Date: 12 March 2026", "Kite\t30.00", "Total\t30.00"
    )
    personal = month.drop("IMG_0004.jpg", toys, "Needs review")
    month.press(personal, "reject", user=OUTSIDER)
    assert "organisation" in wait_for("a refusal", lambda: month.told(OUTSIDER))[0]
    month.decide(personal, "reject", "Rejected by")

    # Dollars, and a bill that turns out to be somebody else's.
    dollars = {"currency": "USD", "net": "45.00", "tax_percent": "8", "date": "2026-03-15"}
    month.drop("hosting.pdf", standins.bill("Cirrus Hosting Inc.", **dollars), "48.60 USD")
    flyers = standins.bill("Harbour Print Ltd", date="2026-03-23", net="200.00")
    month.decide(month.drop("flyers.pdf", flyers, "Filed"), "void", "Voided by")

    # Awkward text arrives as a file name, a memo, a vendor, a number and a category.
    vendors = ["Alder Supplies Ltd", "Birch Trading Ltd", "Cedar Works Ltd"]
    for day, text in enumerate([CHANNEL_PING, FORMULA, PARENT_PATH], start=24):
        bill = standins.bill(vendors[day - 24], date=f"2026-03-{day}", net="0.10")
        memo = text.replace("<", "&lt;").replace(">", "&gt;")
        shared = month.drop(f"{text}.pdf", bill, "Filed", text=memo)
        month.edit(shared, f"Filed: {text} ·", vendor=text, number=text, category=text)

    # One bill does not add up, and is still undecided when the month is closed.
    odd = standins.bill("Lindenhof Papier GmbH", date="2026-03-30", printed_total="191.00")
    month.drop("paper.pdf", odd, "Needs review")


def test_a_month_closes_to_the_cent_and_text_stays_text(month, docket, slack, standins):
    live_through_march(month, standins)

    # The euros are 119.00 - 23.80 + 10.70 + 19.26 + 3 * 0.12.
    totals = {"EUR": Decimal("125.52"), "USD": Decimal("48.60")}
    taxes = {"EUR": Decimal("17.22"), "USD": Decimal("3.60")}
    assert "125.52 EUR" in month.ask("totals March 2026")
    assert "Lindenhof" in month.ask("review")
    assert "1 document" in month.ask("search 19,26 2026-03")
    assert "Acme Gas" in month.ask("search &gt;100 march 2026")
    assert "docket-2026-03.zip" in month.ask("export 2026-03")
    pack = zipfile.ZipFile(io.BytesIO(month.file_sent()))

    docket.run("export", "--month", "2026-03")
    by_command = zipfile.ZipFile(docket.folder / "docket-2026-03.zip")
    assert set(by_command.namelist()) == {*pack.namelist(), "changes.csv"}
    assert by_command.read("ledger.csv") == pack.read("ledger.csv")

    header, *cells = openpyxl.load_workbook(io.BytesIO(pack.read("ledger.xlsx")))["Ledger"].rows
    workbook = [
        {name.value: it.value for name, it in zip(header, row, strict=True)} for row in cells
    ]
    sheet = standins.control("google/rows")
    views = {
        "ledger.csv": docket.ledger(),
        "the pack's CSV": table(pack, "ledger.csv"),
        "the pack's workbook": workbook,
        "the Sheet": [
            {name.lower(): row.get(name) for name in ("Currency", "Total", "Tax")} for row in sheet
        ],
    }
    for by in ("currency", "category", "tax rate"):
        views[f"totals by {by}"] = [row for row in table(pack, "totals.csv") if row["by"] == by]
    for name, rows in views.items():
        assert (sums(rows), sums(rows, amount="tax")) == (totals, taxes), name
    xero, paid = table(pack, "import/xero.csv"), table(pack, "import/paid.csv")
    assert sums(xero, "Currency", "*UnitAmount") == {"EUR": Decimal("80.30"), "USD": 45}
    assert sums(paid, "Currency", "Amount") == {"EUR": 28}

    # The ledger has one row a bill. The Sheet shows how it got there.
    assert len(docket.ledger()) == len(workbook) == 8
    assert Counter(row["Change"] for row in sheet) == {
        "Filed": 9,
        "Reversal (corrected)": 4,
        "Replacement": 4,
        "Reversal (voided)": 1,
    }
    assert [row["vendor"] for row in table(pack, "open.csv")] == ["Lindenhof Papier GmbH"]
    assert [row["status"] for row in table(pack, "not-booked.csv")] == [
        "same_bill",
        "rejected",
        "voided",
    ]
    assert any("19.26" in row["detail"] for row in table(pack, "audit.csv"))
    originals = [name for name in pack.namelist() if name.startswith("originals/")]
    assert len(originals) == 10 and {row["file"] for row in workbook} < set(originals)

    awkward = {CHANNEL_PING, FORMULA, PARENT_PATH}
    for column in ("vendor", "number", "category", "memo"):
        assert awkward < {row[column] for row in workbook}, column
        assert awkward < {row.get(column.title()) for row in sheet}, column
    assert not any(cell.data_type == "f" for row in cells for cell in row)
    tables = [table(pack, name) for name in pack.namelist() if name.endswith(".csv")]
    fields = [it for rows in [docket.ledger(), *tables] for row in rows for it in row.values()]
    assert f"'{FORMULA}" in fields and not any(field.startswith("=") for field in fields)
    drive = [file["path"] for file in standins.control("google/files")]
    assert not any(".." in path for path in pack.namelist() + docket.filed() + drive)
    assert len(docket.filed()) == 9 and all(
        it.startswith("filed/2026/03/") for it in docket.filed()
    )

    assert CHANNEL_PING in month.ask(f"search {CHANNEL_PING}")
    state = slack.state()
    messages = state["posts"] + [it for told in state["private"].values() for it in told]
    assert not any(CHANNEL_PING in text for message in messages for text in markup(message))
    assert state["violations"] == []
    docket.run("verify")


def markup(message):
    """The texts of a message in which Slack would act on a mention."""
    yield message["text"]
    parts = list(message["blocks"])
    while parts:
        part = parts.pop()
        if isinstance(part, dict) and part.get("type") == "mrkdwn":
            yield part["text"]
        elif isinstance(part, dict | list):
            parts.extend(part.values() if isinstance(part, dict) else part)
