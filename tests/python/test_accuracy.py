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


def test_an_alternative_label_is_right_too():
    label = {**LABEL, "total_also": ["120"], "vendor_also": ["Stadtgas"]}
    score = accuracy.score(label, {**READING, "total": "120.00", "vendor": "STADTGAS"})
    assert score.is_right and score.vendor_is_right


def test_a_blank_tax_is_not_wrong_but_another_is():
    label = {**LABEL, "tax": "19"}
    taxes = [accuracy.score(label, {**READING, "tax": tax}) for tax in (None, "19.00", "9.00")]
    assert [score.tax_is_right for score in taxes] == [None, True, False]


def test_an_ignored_bill_is_turned_away_and_an_ignored_quote_is_not():
    labels = [LABEL, {"file": "pdf/b.pdf", "kind": "other"}]
    scores = [accuracy.score(label, {"outcome": "ignored"}) for label in labels]
    assert accuracy.outcomes(scores)["bills turned away"] == [True]


def test_a_label_is_recalled_by_any_of_its_candidates():
    candidates = {"total": [{"value": "100.00"}, {"value": "119.00"}], "date": [{"value": "x"}]}
    recalled = accuracy.score(LABEL, {**READING, "candidates": candidates}).recalled
    assert recalled == {"vendor": False, "total": True, "date": False, "currency": False}


def test_the_plot_files_the_most_confident_first():
    readings = [
        {**READING, "confidence": 400, "outcome": "review", "total": "1"},
        {**READING, "confidence": 990},
    ]
    lines = accuracy.plot([accuracy.score(LABEL, it) for it in readings]).splitlines()
    assert lines[1].split() == ["50%", "0.990*", "0"]
    assert lines[-2].split() == ["100%", "0.400", "1", "#"]


def test_no_mistake_in_a_small_sample_leaves_a_wide_interval():
    assert accuracy.share([False] * 10) == "0/10 (0%, 0-28%)"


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

    row = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("| xml"))
    counts = [cell.split()[0] for cell in row.strip("| ").split(" | ")]
    assert counts == ["xml", "2/3", "3/3", "3/3", "1/3", "0/3", "-", "0/3"]


def test_a_bad_label_is_reported_by_its_line(tmp_path, capsys):
    (tmp_path / "truth.jsonl").write_text('\n{"file": "a.pdf", "total": "1,50"}')
    assert accuracy.main([str(tmp_path), "--docket", "docket"]) == 2
    assert "line 2" in capsys.readouterr().err
