"""`docket bank read`, and the scorer that measures it."""

import json
import subprocess

import statements
from office import BIN_DIR

CARD = "Date,Description,Amount\n01/02/2026,Copyshop,12.5\n"
LABEL = {"count": 1, "sum": "-12.5", "first_date": "2026-02-01", "last_date": "2026-02-01"}


def read(tmp_path, text, *flags):
    (tmp_path / "card.csv").write_text(text)
    command = [BIN_DIR / "docket", "bank", "read", "card.csv", "--json", *flags]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)


def test_an_open_file_names_its_flags_and_is_then_read(tmp_path):
    asked = read(tmp_path, CARD)
    assert (asked.returncode, asked.stdout) == (1, "")
    assert "--date-order" in asked.stderr
    assert "--spending" in asked.stderr
    assert statements.judge({**LABEL, "ambiguous": True}, asked)[0] == "rightly asked"
    assert statements.judge(LABEL, asked)[0] == "needlessly asked"

    flags = ["--date-order", "dmy", "--spending", "positive", "--currency", "eur"]
    answered = read(tmp_path, CARD, *flags)
    assert json.loads(answered.stdout) == {
        "row": 1,
        "date": "2026-02-01",
        "amount": "-12.50",
        "currency": "EUR",
        "description": "Copyshop",
    }
    assert statements.judge(LABEL, answered)[0] == "right"
    assert statements.judge({**LABEL, "sum": "12.5"}, answered)[0] == "misread"


def test_a_faulty_row_is_named_and_nothing_is_printed(tmp_path):
    refused = read(tmp_path, CARD + "soon,Kiosk,3.20\n")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "Row 3" in refused.stderr
    assert statements.judge(LABEL, refused)[0] == "refused"
