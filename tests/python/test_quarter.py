"""A quarter: bills, a statement, a close, a late bill, a reopening and a second export."""

import csv
import io
import zipfile
from collections import defaultdict
from decimal import Decimal

import openpyxl
import pytest

from stacktools.browser import run_browser, signed_in

CHART = """\
*Code,*Name,*Type,*Tax Code,Description
429,General Expenses,Expense,20% (VAT on Expenses),
445,"Light, Power, Heating",Overhead,20% (VAT on Expenses),
461,Café & Stationery,Overhead,20% (VAT on Expenses),
"""
RATES = "Date,USD,\n2026-02-16,1.25,\n2026-02-13,1.20,\n"
STATEMENT = """\
Date,Description,Amount,Currency,Balance
2026-01-28,ACME GAS LTD INVOICE G-1001,-119.00,EUR,881.00
2026-03-18,CORNER CAFE,-7.40,EUR,873.60
"""


class Pack:
    def __init__(self, docket, period, name):
        [self.line] = docket.json("export", "--period", period, "--output", name)
        self.zip = zipfile.ZipFile(docket.folder / name)

    def table(self, name, **where):
        text = io.StringIO(self.zip.read(name).decode("utf-8-sig"), newline="")
        return [row for row in csv.DictReader(text) if where.items() <= row.items()]

    def sheet(self, title):
        book = openpyxl.load_workbook(io.BytesIO(self.zip.read("ledger.xlsx")))
        header, *rows = book[title].values
        return [dict(zip(header, row, strict=True)) for row in rows]


def sums(rows, currency="currency", amounts=("total",)):
    found = defaultdict(Decimal)
    for row in rows:
        found[row[currency]] += sum(Decimal(str(row.get(name) or 0)) for name in amounts)
    return dict(found)


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def in_the_console(docket):
    """Each month's totals, as the page of periods shows them."""
    server = docket.serve()
    link = docket.run("console", "--url", server.url).stdout.strip()
    with run_browser() as browser, signed_in(browser, link, base_url=server.url) as page:
        page.goto("/console/periods?until=2026-03")
        shown = page.locator("td.figure:not(.desk) .money").all_inner_texts()
    server.process.terminate()
    server.process.wait()
    return [dict(zip(("total", "currency"), text.split(), strict=True)) for text in shown]


def assert_agreement(docket, google, pack, euros, dollars, at_home):
    """The quarter holds every bill, so each view of the books must give these sums."""
    [totals] = docket.json("totals", "--period", "2026-Q1")
    paid = pack.table("import/paid.csv")
    xero = pack.table("import/xero.csv")
    imported = ("Amount", "Tax Amount", "*UnitAmount", "TaxAmount")
    views = {
        "totals": sums(totals["currencies"]),
        "the export's own line": sums(pack.line["totals"]["currencies"]),
        "ledger.csv": sums(docket.ledger()),
        "the console": sums(in_the_console(docket)),
        "the Sheet": sums(google.do("rows"), "Currency", ("Total",)),
        "the pack's ledger": sums(pack.table("ledger.csv")),
        "the workbook": sums(pack.sheet("Ledger")),
        "bills.csv": sums(pack.table("bills.csv")),
        "the import files": sums(xero + paid, "Currency", imported),
    }
    for name, view in views.items():
        assert view == {"EUR": Decimal(euros), "USD": Decimal(dollars)}, name

    converted = {
        "totals": sums([totals["home"]]),
        "totals.csv": sums(pack.table("totals.csv", by="converted")),
        "bills.csv": sums(pack.table("bills.csv"), "home_currency", ("home_total",)),
        **{by: sums(pack.table("tax.csv", by=by)) for by in ("currency", "treatment", "bill")},
    }
    for name, view in converted.items():
        assert view == {"EUR": Decimal(at_home)}, name
    reclaimable = pack.table("tax.csv", by="treatment", treatment="reclaimable")
    assert sums(reclaimable, amounts=("tax",)) == {
        "EUR": Decimal(totals["home"]["reclaimable_tax"])
    }
    docket.run("verify")


@pytest.fixture
def bills(docket, standins, google):
    """The quarter's records, by a short name."""
    docket.env.update(google.env, DOCKET_HOME_CURRENCY="EUR", DOCKET_OWN_TAX_ID="DE811907980")
    google.do("quota", per_minute=10_000)
    orders = {
        "gas": {"vendor": "Acme Gas Ltd", "number": "G-1001", "date": "2026-01-14"},
        "hosting": {
            "vendor": "Cirrus Hosting Inc.",
            "number": "H-77",
            "date": "2026-02-16",
            "currency": "USD",
            "net": "45.00",
            "tax_percent": "8",
        },
        "flyers": {"vendor": "Harbour Print Ltd", "number": "P-5", "date": "2026-02-20"},
        "paper": {"vendor": "Lindenhof Papier GmbH", "number": "L-9", "date": "2026-03-09"},
        "taxi": {
            "vendor": "Zenith Cabs Ltd",
            "number": "Z-3",
            "date": "2026-03-11",
            "net": "20.00",
        },
    }
    ids = {it: docket.file(f"{it}.pdf", standins.bill(**orders[it]))["record"] for it in orders}
    docket.run("correct", ids["gas"], "--category", "Utilities", "--treatment", "reclaimable")
    docket.run("correct", ids["taxi"], "--payer", "Ada", "--project", "Fair")
    docket.run("chart", "import", docket.save("chart.csv", CHART.encode()))
    docket.run("chart", "map", "Utilities", "445")
    docket.run("chart", "tax", "19%: reclaimable", "INPUT2")
    docket.run("chart", "tax", "not reclaimable", "NONE")
    return ids


def test_a_quarter_agrees_to_the_cent_before_and_after_a_reopening(docket, standins, google, bills):
    assert bills["hosting"] in docket.run("totals", "--period", "2026-Q1").stdout
    docket.run("rates", "import", docket.save("rates.csv", RATES.encode()))
    docket.run("bank", "import", docket.save("main.csv", STATEMENT.encode()), "--account", "main")
    [of_ada] = docket.json("totals", "--period", "2026", "--payer", "ada", "--project", "fair")
    assert of_ada["home"]["total"] == "23.80"

    closing = docket.run("close", "2026-02").stdout
    assert "Bills with no category" in closing and "CORNER CAFE" not in closing
    assert "own-tax-id" not in closing
    first = Pack(docket, "2026-Q1", "first.zip")
    # The euros are 3 * 119.00 + 23.80, and 48.60 dollars at 1.25 are 38.88.
    assert_agreement(docket, google, first, "380.80", "48.60", "419.68")
    assert first.line["changes"] is None and "changes.csv" not in first.zip.namelist()
    xero = first.table("import/xero.csv")
    assert columns(xero, "*InvoiceNumber", "*AccountCode", "*TaxType", "TaxAmount")[0] == (
        ("G-1001", "445", "INPUT2", "19.00")
    )
    assert columns(xero, "*TaxType", "*UnitAmount", "TaxAmount")[1] == ("NONE", "48.60", "0.00")
    assert first.table("import/quickbooks-EUR.csv")[0]["Account"] == "Light, Power, Heating"
    assert columns(first.table("import/paid.csv"), "Reference", "Paid by") == [("Z-3", "Ada")]
    assert columns(first.table("bills.csv"), "payment", "rate_source", "bank_charged")[:2] == [
        ("paid", "same currency", "119.00"),
        ("unpaid", "ECB", ""),
    ]

    # February is closed, so its late bill counts in March and nothing in it can be voided.
    [february] = docket.json("totals", "--month", "2026-02")
    late = standins.bill("Birch Trading Ltd", number="B-2", date="2026-02-10", net="10.00")
    late = docket.file("late.pdf", late)
    assert (late["date"], late["booked_on"]) == ("2026-02-10", "2026-03-01")
    [row] = [row for row in docket.ledger() if row["record"] == late["record"]]
    assert row["date"] == "2026-03-01" and "2026-02-10" in row["memo"]
    assert "close --undo 2026-02" in docket.run("void", bills["flyers"], status=1).stderr
    docket.run("rates", "import", docket.save("later.csv", b"Date,USD,\n2026-02-16,2.00,\n"))
    assert docket.json("totals", "--month", "2026-02") == [february]
    docket.run("rates", "import", docket.save("rates.csv", RATES.encode()))

    docket.run("close", "--undo", "2026-02")
    docket.run("void", bills["flyers"])
    docket.run("correct", bills["paper"], "--total", "238.00", "--tax", "38.00")
    [closed] = docket.json("close", "2026-03")
    assert (closed["closed"], len(closed["unmatched"])) == ("2026-03", 1)
    [history] = docket.json("close")
    assert [it["reopens"] for it in history["changes"]] == [False, True, False]

    second = Pack(docket, "2026-Q1", "second.zip")
    assert_agreement(docket, google, second, "392.70", "48.60", "431.58")
    assert columns(second.table("changes.csv"), "change", "record", "total_before", "total") == [
        ("voided", bills["flyers"], "119.00", ""),
        ("added", late["record"], "", "11.90"),
        ("corrected", bills["paper"], "119.00", "238.00"),
    ]
    assert columns(second.table("import/new/xero.csv"), "*InvoiceNumber") == [("B-2",)]
    assert "The period is closed." in second.zip.read("README.txt").decode()

    third = Pack(docket, "2026-Q1", "third.zip")
    assert third.table("changes.csv") == []
    assert not any(name.startswith("import/new/") for name in third.zip.namelist())


def test_a_bill_that_is_dated_in_another_month_leaves_one_export_and_is_new_to_none(
    docket, standins
):
    record = docket.file("gas.pdf", standins.bill())["record"]
    Pack(docket, "2026-03", "march.zip")
    docket.run("correct", record, "--date", "2026-04-02")
    march, april = Pack(docket, "2026-03", "again.zip"), Pack(docket, "2026-04", "april.zip")
    assert [it["change"] for it in march.table("changes.csv")] == ["moved"]
    assert [it["change"] for it in april.table("changes.csv")] == ["corrected"]
    assert "import/new/xero.csv" not in april.zip.namelist()

    docket.run("correct", record, "--date", "2026-05-02")
    docket.run("void", record)
    voided = Pack(docket, "2026-04", "voided.zip")
    assert [it["change"] for it in voided.table("changes.csv")] == ["voided"]


def test_a_preview_is_forgotten_and_a_closed_months_import_outlasts_a_setting(docket, standins):
    docket.env.pop("DOCKET_OWN_TAX_ID", None)
    docket.file("gas.pdf", standins.bill())
    assert "since own-tax-id is not set: 1" in docket.run("close", "2026-03").stdout
    docket.run("export", "--month", "2026-03", "--preview", "-o", docket.folder / "look.zip")
    first = Pack(docket, "2026-03", "first.zip")
    assert first.line["changes"] is None

    docket.run("settings", "set", "own-tax-id", "GB987654353")
    second = Pack(docket, "2026-03", "second.zip")
    assert second.table("import/xero.csv") == first.table("import/xero.csv")
    assert columns(first.table("import/xero.csv"), "TaxAmount") == [("19.00",)]


def test_a_payer_is_one_person_however_the_name_is_typed(docket, standins):
    for number, payer in enumerate(["Ada", "ada"]):
        record = docket.file(f"{number}.pdf", standins.nth_bill(number))["record"]
        docket.run("correct", record, "--payer", payer)
    owed = docket.json("due", "--people")
    assert len(owed) == 2 and len({debt["to"] for debt in owed}) == 1


def test_a_chart_that_is_not_plain_text_is_refused(docket):
    chart = docket.save("chart.csv", CHART.encode("utf-16-be"))
    assert "UTF-8" in docket.run("chart", "import", chart, status=1).stderr


def test_a_chart_that_a_spreadsheet_saved_again_reads_the_same(docket):
    [original] = docket.json("chart", "import", docket.save("chart.csv", CHART.encode()))
    assert [it["code"] for it in original["accounts"]] == ["429", "445", "461"]
    for delimiter, encoding in [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")]:
        saved = io.StringIO()
        rows = [["Chart of accounts"] + [""] * 4, *csv.reader(io.StringIO(CHART)), [""] * 5]
        csv.writer(saved, delimiter=delimiter).writerows(rows)
        again = docket.save("again.csv", saved.getvalue().encode(encoding))
        assert docket.json("chart", "import", again) == [original], encoding


def test_a_chart_or_a_period_that_cannot_be_read_names_the_cause(docket):
    docket.run("chart", "import", docket.save("chart.csv", CHART.encode()))
    for arguments, cause in [
        (("chart", "import", docket.save("rates.csv", RATES.encode())), "account names"),
        (("chart", "import", "nowhere.csv"), "Could not read nowhere.csv"),
        (("chart", "map", "Utilities", "General Expences"), 'Did you mean "General Expenses"'),
        (("chart", "map", "Utilitees", "445"), 'Did you mean "Utilities"'),
        (("chart", "tax", "vat", "X"), "The treatments are"),
        (("totals", "--period", "2026-Q5"), "not a period"),
        (("export", "--period", "2026-03..2026-01"), "ends before it starts"),
        (("close", "2099-01"), "has not begun"),
    ]:
        assert cause in docket.run(*arguments, status=1).stderr
    assert len(docket.json("chart")[0]["accounts"]) == 3
