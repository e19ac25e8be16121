"""One cost is booked once, with the right tax, in whichever order its papers arrive."""

from decimal import Decimal
from pathlib import Path

import pytest

from photos import ocr_models

BILLS = Path(__file__).parent / "bills"
SETTINGS = {
    "DOCKET_LOCALE": "en-GB",
    "DOCKET_OWN_COMPANY": "Fernhill Studio Ltd",
    "DOCKET_OWN_TAX_ID": "GB987654353",
    "DOCKET_RATES_URL": "none",
}
orders = pytest.mark.parametrize("order", ["forwards", "backwards", "at once"])


@pytest.fixture
def docket(docket):
    docket.env.update(SETTINGS, DOCKET_OCR_MODELS=ocr_models())
    return docket


def show(docket, name):
    return docket.json("show", BILLS / name)[0]


def arrive(docket, order, *names):
    """Returns the records as they stand afterwards, in the order of the names."""
    if order == "at once":
        for process in [docket.start("file", BILLS / name) for name in names]:
            process.communicate()
            assert process.returncode == 0
    else:
        for name in names if order == "forwards" else reversed(names):
            docket.run("file", BILLS / name)
    return [show(docket, name) for name in names]


def booked(docket):
    """The sums of the ledger's totals and taxes."""
    rows = docket.ledger()
    return tuple(str(sum(Decimal(row[name] or 0) for row in rows)) for name in ("total", "tax"))


def the_one_waiting(records, saying):
    assert sorted(record["status"] for record in records) == ["filed", "review"]
    [waiting] = [record for record in records if record["status"] == "review"]
    assert saying in " ".join(waiting["doubts"])
    return waiting


@orders
@pytest.mark.parametrize(
    ("names", "saying"),
    [
        (("control.xml", "iban-prefixed.xml"), "bank account is new"),
        (("control.xml", "iban-bad-checksum.xml"), "not a valid IBAN"),
        (("freelancer-net30.pdf", "freelancer-newbank.pdf"), "sort code 09-01-28"),
        (("number-padded.pdf", "number-unpadded.pdf"), "the same"),
    ],
)
def test_one_of_the_two_waits_for_a_person(docket, order, names, saying):
    the_one_waiting(arrive(docket, order, *names), saying)


@orders
def test_a_second_account_beside_the_known_one_is_doubted(docket, order):
    one, both = arrive(docket, order, "control.xml", "second-iban-new.xml")
    # A supplier's first bill has nothing to differ from, so it makes both accounts known.
    wanted = {"forwards": ["review"], "backwards": ["filed"], "at once": ["review", "filed"]}
    assert one["status"] == "filed" and both["status"] in wanted[order]
    assert ("bank account is new" in " ".join(both["doubts"])) == (both["status"] == "review")


@orders
def test_two_spellings_are_one_supplier_by_their_vat_number(docket, order):
    one, other = arrive(docket, order, "print-2.pdf", "avon-variant.pdf")
    assert one["vendor"] != other["vendor"]
    assert one["supplier_name"] == other["supplier_name"]
    assert len(docket.json("suppliers", "list")) == 1


@orders
@pytest.mark.parametrize(
    ("names", "sums"),
    [
        (("print-2.pdf", "reissue.pdf"), ("540.00", "90.00")),
        (("original-380.xml", "replacement-384.xml"), ("660.00", "110.00")),
        (("prepayment-386.xml", "final-prepaid.xml"), ("1200.00", "200.00")),
        (("flooring-deposit.pdf", "flooring-final.pdf"), ("2400.00", "400.00")),
    ],
)
def test_the_later_invoice_takes_the_earlier_ones_place(docket, order, names, sums):
    earlier, later = arrive(docket, order, *names)
    waiting = the_one_waiting([earlier, later], "")
    docket.run("replace" if waiting == later else "same-bill", waiting["record"])
    assert [row["record"] for row in docket.ledger()] == [later["record"]]
    assert booked(docket) == sums


@orders
@pytest.mark.parametrize(
    ("names", "sums"),
    [
        (("acct-inv.pdf", "acct-receipt.pdf"), ("1080.00", "180.00")),
        (("tripod-invoice.pdf", "tripod-receipt.pdf"), ("234.00", "39.00")),
        (("dinner-bill.jpg", "dinner-slip.jpg"), ("78.00", "13.00")),
    ],
)
def test_once_confirmed_the_paper_with_the_tax_is_booked_and_paid(docket, order, names, sums):
    waiting = the_one_waiting(arrive(docket, order, *names), "")
    docket.run("same-bill", waiting["record"])
    assert (booked(docket), show(docket, names[0])["payment"]) == (sums, "paid")


@orders
@pytest.mark.parametrize(
    ("names", "paid_on"),
    [
        (("saas-09.pdf", "saas-09-receipt.pdf"), "2026-09-05"),
        (("dec-due.pdf", "receipt-quotes.pdf"), "2026-12-22"),
    ],
)
def test_a_receipt_that_quotes_its_invoice_pays_it_unaided(docket, order, names, paid_on):
    invoice, receipt = arrive(docket, order, *names)
    assert [row["record"] for row in docket.ledger()] == [invoice["record"]]
    assert (invoice["payment"], invoice["paid_on"]) == ("paid", paid_on)
    assert receipt["status"] != "review"


def test_the_table_of_one_run_shows_one_of_a_pair_as_filed(docket):
    table = docket.run("file", BILLS / "saas-09-receipt.pdf", BILLS / "saas-09.pdf").stdout
    outcomes = [line.split()[:2] for line in table.splitlines()[1:3]]
    assert outcomes == [["duplicate", "saas-09-receipt.pdf"], ["filed", "saas-09.pdf"]]


@orders
def test_a_refund_is_a_credit(docket, order):
    records = arrive(docket, order, "dec-paid.pdf", "refund.pdf")
    assert [(it["status"], it["total"]) for it in records] == [
        ("filed", "60.00"),
        ("filed", "-60.00"),
    ]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("deposit.pdf", {"total": "1200.00", "owed": "800.00", "reclaimable_tax": "200.00"}),
        ("usd-gbpvat.pdf", {"total": "240.00", "home_total": "182.40", "home_tax": "30.40"}),
        ("us-seller-uk-vat.pdf", {"tax": "12.00", "home_tax": "9.12"}),
        ("insurance-ipt.pdf", {"total": "672.00", "reclaimable_tax": "0.00"}),
        ("no-vat-number.pdf", {"total": "540.00", "reclaimable_tax": "0.00"}),
        ("not-a-vat-invoice.pdf", {"total": "258.00", "reclaimable_tax": "0.00"}),
        ("import-charges.pdf", {"total": "126.00", "tax": "2.40", "import_tax": "93.60"}),
    ],
)
def test_amounts_beside_the_total(docket, name, wanted):
    [line] = docket.json("file", BILLS / name)
    assert (line["outcome"], {field: line[field] for field in wanted}) == ("filed", wanted)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("eur-reverse.pdf", [("1250.00", "0.00", "reverse_charge")]),
        ("two-rates.pdf", [("300.00", "15.00", "reclaimable"), ("110.00", "22.00", "reclaimable")]),
    ],
)
def test_each_rate_has_its_treatment(docket, name, wanted):
    [line] = docket.json("file", BILLS / name)
    assert [(it["net"], it["tax"], it["treatment"]) for it in line["tax_lines"]] == wanted


@orders
def test_a_statement_names_the_invoices_that_are_missing(docket, order):
    invoice, statement = arrive(docket, order, "print-2.pdf", "print-statement.pdf")
    assert [row["record"] for row in docket.ledger()] == [invoice["record"]]
    assert statement["status"] == "ignored" and "0063 for 264.00" in statement["reason"]
    if order != "at once":
        assert ("0057" in statement["reason"]) == (order == "backwards")


@orders
def test_a_misread_town_teaches_nothing_about_another_shop(docket, order):
    shops = {"town-shop-1.jpg": "Pennant & Rye", "town-shop-2.jpg": "Bolt & Bracket"}
    first, second = reversed(shops) if order == "backwards" else shops
    [record, *_] = arrive(docket, order, first, *[second] * (order == "at once"))
    docket.run("correct", record["record"], "--vendor", shops[first])
    [other] = arrive(docket, order, second)
    assert other["vendor"] != shops[first]
    assert show(docket, "town-shop-2.jpg")["total"] == "16.20"


@orders
def test_an_amount_far_from_a_steady_run_is_doubted(docket, order):
    rents = arrive(docket, order, *(f"rent-{month:02}.pdf" for month in range(7, 11)))
    waiting = [rent for rent in rents if rent["status"] == "review"]
    assert waiting and all("12000.00" in " ".join(rent["doubts"]) for rent in waiting)
    if order != "at once":
        assert waiting == [rents[-1 if order == "forwards" else 0]]


def test_a_receipt_excuses_no_new_account_once_the_supplier_has_other_bills(docket):
    *_, invoice = arrive(docket, "forwards", "reissue.pdf", "receipt-quotes.pdf", "dec-due.pdf")
    assert "bank account is new" in " ".join(invoice["doubts"])
