"""Splitting, joining and attaching make real files, and book each bill once."""

import io

import pytest
from PIL import Image

from photos import ocr_models
from test_linked_bills import BILLS, SETTINGS

STACK = BILLS / "scan-three-bills.pdf"
THREE = [
    ("Ashton Plants Ltd", "72.00"),
    ("Bedminster Locks Ltd", "102.00"),
    ("Totterdown Couriers Ltd", "36.00"),
]


@pytest.fixture
def docket(docket):
    docket.env.update(SETTINGS, DOCKET_OCR_MODELS=ocr_models())
    return docket


def booked(docket):
    return sorted((row["vendor"], row["total"]) for row in docket.ledger())


def pages(docket, name, *sources):
    """Pictures as the pages of one file. `None` is a blank page."""
    blank = Image.new("RGB", (600, 800), "white")
    first, *rest = (Image.open(BILLS / source) if source else blank for source in sources)
    file = io.BytesIO()
    first.save(file, name.rpartition(".")[2], save_all=True, append_images=rest)
    return docket.save(name, file.getvalue())


def test_a_stack_is_split_unaided_and_only_once(docket):
    assert sorted((it["vendor"], it["total"]) for it in docket.json("read", STACK)) == THREE
    assert [line["outcome"] for line in docket.json("file", STACK)] == ["filed"] * 3
    docket.run("file", STACK)
    docket.run("file", BILLS / "totterdown-2.pdf")
    assert booked(docket) == sorted([*THREE, ("Totterdown Couriers Ltd", "48.00")])
    assert len(docket.filed()) == 4
    docket.run("verify")


@pytest.mark.parametrize("turn", [0, 90])
def test_two_receipts_in_one_photo_are_two_bills(docket, turn):
    jpeg = io.BytesIO()
    photo = Image.open(BILLS / "two-receipts-one-photo.jpg")
    photo.rotate(turn, expand=True).save(jpeg, "JPEG", quality=92)
    lines = docket.json("file", docket.save("desk.jpg", jpeg.getvalue()))
    taxi, cafe = sorted(lines, key=lambda line: line["vendor"])
    assert "copper kettle" in cafe["vendor"].lower() and cafe["total"] == "6.60"
    assert "bluebird taxis" in taxi["vendor"].lower() and taxi["total"] == "18.40"


@pytest.mark.parametrize("name", ["stack.pdf", "stack.tiff"])
def test_a_person_splits_by_pages_and_may_drop_only_blank_ones(docket, name):
    docket.env["DOCKET_OCR_MODELS"] = "none"
    stack = pages(docket, name, "town-shop-1.jpg", "long-top.jpg", "long-bottom.jpg", None)
    [whole] = docket.json("file", stack)
    for wrong, why in [("1,2", "Page 3 is not blank"), ("1,2-5", "There is no page 5")]:
        done = docket.run("split", whole["record"], "--pages", wrong, status=1)
        assert why in " ".join((done.stdout + done.stderr).split())
    lines = docket.json("split", whole["record"], "--pages", "1,2-3")
    assert len([line for line in lines if line["status"] == "review"]) == 2
    assert docket.json("show", whole["record"])[0]["status"] == "superseded"
    docket.run("verify")


def test_two_photos_of_a_long_receipt_are_joined(docket):
    halves = [docket.json("file", BILLS / f"long-{half}.jpg")[0] for half in ("top", "bottom")]
    lines = docket.json("join", *(half["record"] for half in halves))
    [whole] = [line for line in lines if line["status"] != "superseded"]
    assert "mendip hardware" in whole["vendor"].lower()
    assert (whole["status"], whole["total"], whole["tax"]) == ("filed", "120.00", "20.00")
    assert [row["record"] for row in docket.ledger()] == [whole["record"]]


def test_an_einvoice_has_no_pages_to_join(docket):
    records = [docket.json("file", BILLS / name)[0] for name in ("control.xml", "print-2.pdf")]
    done = docket.run("join", *(record["record"] for record in records), status=None)
    assert "no pages" in done.stderr
    assert len(docket.ledger()) == 2


def test_an_attached_receipt_is_kept_and_not_booked(docket):
    [invoice] = docket.json("file", BILLS / "acct-inv.pdf")
    done = docket.run("attach", invoice["record"], BILLS / "acct-receipt.pdf")
    assert f"is kept beside {invoice['record']}" in done.stdout
    assert [row["record"] for row in docket.ledger()] == [invoice["record"]]
    [receipt] = docket.json("show", BILLS / "acct-receipt.pdf")
    assert receipt["status"] == "same_bill" and receipt["copy"] in docket.filed()
