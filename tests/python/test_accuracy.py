"""The accuracy scorer, and its run over a small labelled folder."""

import json
import os
from pathlib import Path

import pytest

import accuracy

ROOT = Path(__file__).parents[2]
LABEL = {
    "file": "pdf/a.pdf",
    "kind": "invoice",
    "vendor": "Müller Gas GmbH",
    "total": "119",
    "date": "2026-03-04",
    "currency": "EUR",
}
READING = {**LABEL, "outcome": "filed", "total": "119.00"}


def test_amounts_are_compared_as_numbers():
    assert accuracy.score(LABEL, READING).is_right


@pytest.mark.parametrize(
    ("field", "value"),
    [("total", "-119.00"), ("total", None), ("date", "2026-04-03"), ("currency", "USD")],
)
def test_one_wrong_field_makes_the_reading_wrong(field, value):
    assert accuracy.score(LABEL, {**READING, field: value}).wrong_fields == (field,)


def test_a_credit_note_must_be_negative():
    label = {**LABEL, "kind": "credit_note"}
    assert not accuracy.score(label, READING).is_right
    assert accuracy.score(label, {**READING, "total": "-119.00"}).is_right


def test_an_unlabelled_field_is_not_scored():
    assert accuracy.score({**LABEL, "date": None}, {**READING, "date": "1999-01-01"}).is_right


def test_what_is_not_a_bill_must_be_ignored():
    label = {"file": "a.pdf", "kind": "other"}
    assert accuracy.score(label, {"outcome": "ignored"}).is_right
    assert not accuracy.score(label, {"outcome": "review"}).is_right


def test_a_file_with_no_result_is_wrong():
    assert not accuracy.score(LABEL, {}).is_right
    assert not accuracy.score({"file": "locked.pdf"}, {}).is_right


@pytest.mark.parametrize(
    ("found", "is_same"),
    [
        ("MULLER GAS", True),
        ("Müller Gas Köln", True),
        ("GmbH", False),
        ("Gas", False),
        (None, False),
    ],
)
def test_vendors_are_compared_loosely(found, is_same):
    assert accuracy.is_same_vendor("Müller Gas GmbH", found) is is_same


def test_every_third_file_of_each_folder_is_held_out_and_never_listed():
    files = [f"{folder}/{number}" for folder in "ab" for number in (4, 3, 2, 1)]
    assert accuracy.held_out(files) == {"a/3", "b/3"}
    listed = accuracy.misses([accuracy.score({**LABEL, "file": file}, {}) for file in files])
    assert [line.split(":")[0] for line in listed] == [file for file in files if "3" not in file]


def test_a_wrong_label_shows_as_filed_but_wrong(tmp_path, capsys, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DOCKET_")]:
        if name != "DOCKET_BIN_DIR":
            monkeypatch.delenv(name)
    (tmp_path / "xml").mkdir()
    labels = []
    for name, total in [("1", "119"), ("2", "119"), ("3", "120")]:
        (tmp_path / "xml" / name).write_bytes(
            (ROOT / "shared/reader/tests/it/ubl.xml").read_bytes()
        )
        labels.append(json.dumps({**LABEL, "file": f"xml/{name}", "total": total}))
    (tmp_path / "truth.jsonl").write_text("\n".join(labels))
    docket = Path(os.environ.get("DOCKET_BIN_DIR", ROOT / "target/debug")) / "docket"

    assert accuracy.main([str(tmp_path), "--docket", str(docket)]) == 0

    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| xml")]
    assert rows == [
        "| xml | 2/3 (67%) | 3/3 (100%) | 3/3 (100%) | 1/3 (33%) |",
        "| xml | 2/2 (100%) | 2/2 (100%) | 2/2 (100%) | 0/2 (0%) |",
        "| xml | 0/1 (0%) | 1/1 (100%) | 1/1 (100%) | 1/1 (100%) |",
    ]


def test_a_bad_label_is_reported_by_its_line(tmp_path, capsys):
    (tmp_path / "truth.jsonl").write_text('\n{"file": "a.pdf", "total": "1,50"}')
    assert accuracy.main([str(tmp_path), "--docket", "docket"]) == 2
    assert "line 2" in capsys.readouterr().err
