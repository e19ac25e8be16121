"""Measures `docket bank read` against a labelled folder. docs/accuracy.md describes the labels."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

Json = Mapping[str, Any]

OUTCOMES = ("right", "rightly asked", "needlessly asked", "refused", "misread")
QUESTION = "leaves something open"


def differences(label: Json, transactions: Sequence[Json]) -> list[str]:
    """What was read otherwise than it is labelled. A missing label is not scored."""
    dates = sorted(transaction["date"] for transaction in transactions) or [None]
    currencies = {transaction["currency"] for transaction in transactions}
    found = {
        "count": len(transactions),
        "sum": sum(Decimal(transaction["amount"]) for transaction in transactions),
        "first_date": dates[0],
        "last_date": dates[-1],
        "currency": currencies.pop() if len(currencies) == 1 else None,
    }
    wanted = {**label, "sum": Decimal(label["sum"])}
    return [
        f"{field} is {value}, not {wanted[field]}"
        for field, value in found.items()
        if wanted.get(field) not in (None, value)
    ]


def judge(label: Json, result: subprocess.CompletedProcess[str]) -> tuple[str, str]:
    """One of OUTCOMES, and the reason."""
    if result.returncode == 0:
        wrong = differences(label, [json.loads(line) for line in result.stdout.split("\n") if line])
        return ("misread" if wrong else "right"), "; ".join(wrong)
    reason = " ".join(result.stderr.split())
    if QUESTION not in reason:
        return "refused", reason
    return ("rightly asked" if label.get("ambiguous") else "needlessly asked"), reason


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds truth.jsonl and the statements")
    parser.add_argument("--docket", default="docket", help="the command to measure")
    arguments = parser.parse_args()
    truth = arguments.folder / "truth.jsonl"
    if not truth.is_file():
        sys.exit(f"{truth} is missing. docs/accuracy.md describes it.")

    counts: Counter[str] = Counter()
    for line in filter(str.strip, truth.read_text(encoding="utf-8-sig").split("\n")):
        label = json.loads(line)
        command = [arguments.docket, "bank", "read", "--json", arguments.folder / label["file"]]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        outcome, reason = judge(label, result)
        counts[outcome] += 1
        if outcome != "right":
            print(f"{label['file']}: {outcome}: {reason}")
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES), "of", counts.total())
    return 1 if counts["misread"] else 0


if __name__ == "__main__":
    sys.exit(main())
