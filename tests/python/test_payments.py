"""Statements, matching, what is owed and exchange rates, as a bookkeeper meets them."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

RATES = "Date,USD,GBP,\n2026-03-06,1.25,0.8,\n2026-03-03,1.19,0.85,\n"


@pytest.fixture
def bill(docket, standins):
    """Files an invoice with no tax, and returns its record."""

    def file(vendor, number, total, **fields):
        order = {"number": number, "net": total, "tax_percent": "0", "due": "2026-04-03", **fields}
        line = docket.file(f"{number}.pdf", standins.bill(vendor, **order))
        assert line["outcome"] == "filed", line
        return line["record"]

    return file


def statement(docket, *rows, name="bank.csv", status=0):
    """Each row is `MM-DD,text,amount`, with money out negative."""
    lines = ["Date,Description,Money out,Money in,Currency"]
    for day, text, amount in (row.split(",") for row in rows):
        sides = f"{amount[1:]}," if amount.startswith("-") else f",{amount}"
        lines.append(f"2026-{day},{text},{sides},EUR")
    path = docket.save(name, "\n".join([*lines, ""]).encode())
    return docket.json("bank", "import", path, "--account", "main", status=status)


def bank(docket):
    rows = docket.json("bank", "list")
    return [(row["status"], [bill["number"] for bill in row["bills"]]) for row in rows]


def ids(docket):
    return [row["transaction"] for row in docket.json("bank", "list")]


def owed(docket):
    return {debt["number"]: debt["owed"] for debt in docket.json("due")}


@pytest.mark.parametrize("statement_first", [True, False])
def test_transactions_find_their_bills_whichever_arrives_first(docket, bill, statement_first):
    def bills():
        bill("Harbour Print Ltd", "HP-2026-0417", "200.00")
        bill("Harbour Print Ltd", "HP-2026-0431", "310.00")
        bill("Lindenhof Papier GmbH", "LP-5521", "90.00")
        bill("Quarry Couriers Ltd", "QC-880011", "1000.00")
        bill("Tern Signs Ltd", "TS-1", "75.00")

    def rows():
        statement(
            docket,
            "03-09,TRANSFER HARBOUR PRINT hp20260417 + 431,-510.00",
            "03-10,LINDENHOF PAPIER,-90.00",
            "03-10,QUARRY COURIERS QC 880011 part,-400.00",
            "03-10,SOME OTHER SHOP,-75.00",
            "03-12,KIOSK,-3.20",
            "03-13,A CUSTOMER,900.00",
        )

    for step in (rows, bills) if statement_first else (bills, rows):
        step()
    assert [(status, sorted(numbers)) for status, numbers in bank(docket)] == [
        ("matched", ["HP-2026-0417", "HP-2026-0431"]),
        ("matched", ["LP-5521"]),
        ("matched", ["QC-880011"]),
        ("suggested", []),
        ("missing", []),
        ("no_document", []),
    ]
    assert owed(docket) == {"QC-880011": "600.00", "TS-1": "75.00"}
    assert docket.json("list", "--payment", "part-paid")[0]["number"] == "QC-880011"
    docket.run("verify")


def test_overlaps_add_nothing_and_equal_purchases_stay_two(docket):
    coffee = "03-02,CARD PAYMENT TO KESTREL COFFEE,-3.50"
    statement(docket, "03-01,AMZN MKTP,-9.00", coffee, coffee, "03-03,CARD PAYMENT TO SHELL,-50.00")
    later = ["02-27,KIOSK,-1.00", "03-01,Amazon,-9.00", coffee, coffee]
    [second] = statement(docket, *later, name="again.csv")
    [third] = statement(docket, "03-03,CARD PAYMENT TO VODAFONE,-50.00", name="evening.csv")
    assert (second["new"], third["new"], len(ids(docket))) == (1, 1, 6)

    docket.run("bank", "undo", second["import"])
    assert len(ids(docket)) == 5
    assert statement(docket, *later, name="again.csv")[0]["new"] == 1


def test_an_answer_is_asked_once_and_a_faulty_file_stores_nothing(docket):
    def run(row, *flags, status=0):
        path = docket.save("card.csv", f"Date,Description,Amount\n{row}\n".encode())
        return docket.run("bank", "import", path, "--account", "Card", *flags, status=status)

    assert "--date-order" in run("01/02/2026,Copyshop,12.50", status=1).stderr
    flags = ["--date-order", "dmy", "--spending", "positive", "--currency", "EUR"]
    run("01/02/2026,Copyshop,12.50", *flags)
    assert "undo" in run("01/02/2026,Copyshop,12.50", "--date-order", "mdy", status=1).stderr
    run("03/04/2026,Kiosk,2.00")
    assert "Row 3" in run("05/04/2026,Taxi,9.00\nsoon,Kiosk,3.20", status=1).stderr
    rows = [(row["date"], row["amount"]) for row in docket.json("bank", "list")]
    assert rows == [("2026-02-01", "-12.50"), ("2026-04-03", "-2.00")]
    assert len(list((docket.data / "statements").iterdir())) == 2


def test_a_persons_word_outranks_later_runs_and_teaches_a_name(docket, bill):
    first = bill("Quorn Hosting Ltd", "QH-1", "49.00")
    bill("Lindenhof Papier GmbH", "LP-5521", "90.00")
    statement(docket, "03-20,PAYPAL *QRNHOST,-49.00", "03-21,LINDENHOF PAPIER,-90.00")
    hosting, paper = ids(docket)
    docket.run("bank", "match", hosting, first)
    docket.run("bank", "unmatch", paper)
    bill("Quorn Hosting Ltd", "QH-2", "59.00", date="2026-04-04", due="2026-05-04")
    statement(docket, "04-20,PAYPAL *QRNHOST,-59.00", name="april.csv")
    assert bank(docket) == [("matched", ["QH-1"]), ("missing", []), ("matched", ["QH-2"])]


def test_a_void_or_a_return_takes_a_payment_off(docket, bill):
    voided = bill("Harbour Print Ltd", "HP-1", "200.00")
    bill("Tern Signs Ltd", "TS-1", "640.00")
    statement(docket, "03-09,HARBOUR PRINT,-200.00", "03-10,TERN SIGNS,-640.00")
    docket.run("void", voided)
    statement(docket, "03-12,RETURNED TERN SIGNS,640.00", name="return.csv")
    assert [status for status, _ in bank(docket)] == ["missing", "no_document", "no_document"]
    assert owed(docket) == {"TS-1": "640.00"}
    assert (
        "only a filed bill" in docket.run("bank", "match", ids(docket)[0], voided, status=1).stderr
    )


def test_a_rule_dismisses_what_no_bill_explains(docket, bill):
    statement(docket, "03-09,PAYPAL FEE,-1.00", "03-10,PAYPAL *TERN SIGNS,-75.00")
    docket.run("bank", "dismiss", "--rule", "paypal")
    assert [status for status, _ in bank(docket)] == ["no_document", "no_document"]
    bill("Tern Signs Ltd", "TS-1", "75.00")
    docket.run("bank", "dismiss", "--rule", "paypal", "--undo")
    assert bank(docket) == [("missing", []), ("matched", ["TS-1"])]


def test_a_payment_by_hand_and_its_transaction_are_one(docket, bill):
    record = bill("Tern Signs Ltd", "TS-880011", "900.00")
    assert "Only 900.00" in docket.run("pay", record, "--amount", "901", status=1).stderr
    docket.run("pay", record, "--amount", "300", "--date", "2026-03-09")
    statement(docket, "03-10,TERN SIGNS,-300.00")
    assert (bank(docket), owed(docket)) == ([("matched", ["TS-880011"])], {"TS-880011": "600.00"})
    assert docket.json("pay", record)[0]["payment"] == "paid"
    docket.run("pay", record, "--undo")
    assert owed(docket) == {"TS-880011": "600.00"}


def test_the_home_amount_is_typed_or_else_the_ecbs_or_else_the_banks(docket, bill):
    docket.env["DOCKET_HOME_CURRENCY"] = "EUR"
    record = bill("Osprey Labs Inc", "OL-1", "119.00", currency="USD")

    def home():
        [shown] = docket.json("show", record)
        return shown["home_total"], (shown["conversion"] or {}).get("source")

    assert home() == (None, None)
    [totals] = docket.json("totals", "--month", "2026-03")
    assert [it["record"] for it in totals["home"]["without_rate"]] == [record]
    statement(docket, "03-05,OSPREY LABS 119.00 USD,-102.00")
    assert home() == ("102.00", "bank")
    docket.run("rates", "import", docket.save("rates.csv", RATES.encode()))
    assert home() == ("100.00", "ecb")
    docket.run("correct", record, "--home-total", "101")
    assert home() == ("101.00", "typed")


def test_fetching_rates_sends_nothing_about_the_books(docket, bill):
    packed, requests = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("eurofxref-hist.csv", RATES)

    class Ecb(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers.get("content-length")))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(packed.getvalue())

    bill("Osprey Labs Inc", "OL-1", "119.00", currency="USD")
    assert "nothing is fetched" in docket.run("rates", "fetch", status=1).stderr
    with HTTPServer(("127.0.0.1", 0), Ecb) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        docket.env["DOCKET_RATES_URL"] = f"http://127.0.0.1:{server.server_port}"
        assert docket.json("rates", "fetch") == [{"new_days": 2}]
    assert requests == [("/stats/eurofxref/eurofxref-hist.zip", None)]
