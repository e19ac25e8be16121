"""Books that an earlier Docket wrote must stay readable, and workable."""

import contextlib
import shutil
import sqlite3

import pytest

from office import ROOT

FORMAT_1 = ROOT / "tests/fixtures/sqlite-format-1"


def restore(docket, fixture):
    """Restores the journal and the originals, and nothing that is made from them."""
    shutil.copytree(fixture / "originals", docket.data / "originals")
    with contextlib.closing(sqlite3.connect(docket.data / "docket.sqlite")) as database:
        database.executescript((fixture / "docket.sql").read_text(encoding="utf-8"))
    return {line["file"]: line for line in docket.json("list", "--all")}


@pytest.fixture
def records(docket):
    return restore(docket, FORMAT_1)


def test_format_1_reads_as_it_was_written(docket, records):
    assert {name: (line["status"], line["total"]) for name, line in records.items()} == {
        "gas.pdf": ("filed", "119.00"),
        "flyers.pdf": ("filed", "238.00"),
        "lunch.pdf": ("voided", "19.26"),
        "scan.pdf": ("same_bill", "119.00"),
        "newsletter.pdf": ("ignored", None),
        "undated.pdf": ("review", "53.55"),
        "refund.pdf": ("filed", "-23.80"),
        "empty.pdf": (None, None),
    }
    assert [line["file"] for line in docket.json("list", "flyers")] == ["flyers.pdf"]
    assert "Answered in the thread" in docket.run("show", records["gas.pdf"]["record"]).stdout
    assert [rule["rename_to"] for rule in docket.json("rules")] == ["Harbour Print"]
    assert "backups" in docket.run("keys", "list").stdout
    assert "The backup finished." in docket.run("notifications", "list", "--json").stdout


def test_format_1_still_stops_duplicates_and_takes_new_work(docket, standins, records):
    docket.run("retry", "--all")
    docket.run("verify", "--repair")
    docket.run("correct", records["undated.pdf"]["record"], "--date", "2026-03-15")

    again = docket.json("file", FORMAT_1 / "originals")
    assert [line["outcome"] for line in again] == ["duplicate"] * 7
    [doubt] = docket.file("other bytes.pdf", standins.bill(note="Second notice"))["doubts"]
    assert records["gas.pdf"]["record"] in doubt
    assert sorted(row["total"] for row in docket.ledger()) == [
        "-23.80",
        "119.00",
        "238.00",
        "53.55",
    ]
    assert docket.json("verify")[0]["findings"] == []


def test_format_1_work_in_flight_is_finished(docket, google):
    docket.env.update(google.env)
    records = restore(docket, FORMAT_1.with_name("sqlite-format-1-in-flight"))
    booked = {"corrected.pdf": "120.00", "new.pdf": "121.38", "account.pdf": "119.00"}
    assert {name: it["total"] for name, it in records.items() if it["status"] == "filed"} == booked

    docket.run("retry", "--all")
    docket.run("verify", "--repair")

    assert sorted(row["total"] for row in docket.ledger()) == sorted(booked.values())
    assert (len(docket.filed()), len(docket.filed("voided"))) == (3, 1)
    assert docket.json("verify")[0]["findings"] == []
    # Its doubt names no field, and is still answered only by the one that it is about.
    doubtful = records["doubtful.pdf"]["record"]
    assert docket.json("correct", doubtful, "--category", "Print")[0]["outcome"] == "review"
    assert docket.json("correct", doubtful, "--total", "238")[0]["outcome"] == "filed"


def test_format_2_reads_as_it_was_written_and_takes_new_work(docket):
    records = restore(docket, FORMAT_1.with_name("sqlite-format-2"))
    assert {name: line["status"] for name, line in records.items()} == {
        "gas.pdf": "filed",
        "scan.pdf": "same_bill",
        "flyers.pdf": "review",
        "voided.pdf": "voided",
        "unfinished.pdf": "filed",
    }
    assert [line["file"] for line in docket.json("list", "gas.pdf")] == ["gas.pdf"]
    assert "Müller & Söhne" in docket.run("settings").stdout
    assert "Sent in error" in docket.run("show", records["voided.pdf"]["record"]).stdout

    docket.run("retry", "--all")
    docket.run("verify", "--repair")
    docket.run("approve", records["flyers.pdf"]["record"])

    assert sorted(row["total"] for row in docket.ledger()) == ["119.00", "121.38", "283.00"]
    assert docket.json("verify")[0]["findings"] == []
