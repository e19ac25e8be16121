"""Measures `docket read` against a labelled folder. docs/accuracy.md describes the labels."""

import argparse
import json
import math
import re
import subprocess
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import Any

Fields = Mapping[str, Any]

ESSENTIALS = ("total", "date", "currency")
RANKED = ("vendor", *ESSENTIALS)
VENDOR_SIMILARITY_MIN = 0.8
# A shorter name than this is contained in too many others.
VENDOR_LETTERS_MIN = 4
LEGAL_FORMS = re.compile(
    r"\b(ag|bhd|bv|co|corp|gmbh|inc|kg|limited|llc|ltd|pty|sa|sarl|sas|sb|sdn|sl|srl)\b"
)
# Keeps each command line well under the system's limit.
FILES_PER_RUN = 500
# For a 95% interval.
Z = 1.96
PLOT_STEP_PERCENT = 5


class UnusableInput(Exception):
    """The message says what to fix."""


@dataclass(frozen=True)
class Score:
    file: str
    outcome: str
    # Among the kind, signed total, date and currency.
    wrong_fields: tuple[str, ...]
    # None where there is nothing to compare.
    vendor_is_right: bool | None
    tax_is_right: bool | None
    is_bill: bool
    # For each labelled field that has candidates, whether the label is among them.
    recalled: Mapping[str, bool]
    confidence: int | None

    @property
    def is_right(self) -> bool:
        return not self.wrong_fields

    @property
    def is_filed(self) -> bool:
        return self.outcome == "filed"

    @property
    def folder(self) -> str:
        return str(PurePosixPath(self.file).parent)


def vendor_key(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold())
    words = re.sub(r"[./\u0300-\u036f]", "", plain)
    return re.sub(r"\W", "", LEGAL_FORMS.sub("", words))


def is_same_vendor(expected: str, found: str | None) -> bool:
    """Loose, because a label may give the legal name where the page shows the trading name."""
    shorter, longer = sorted((vendor_key(expected), vendor_key(found or "")), key=len)
    if len(shorter) >= VENDOR_LETTERS_MIN and shorter in longer:
        return True
    return bool(shorter) and SequenceMatcher(None, shorter, longer).ratio() >= VENDOR_SIMILARITY_MIN


def matches(label: Fields, field: str, found: str | None) -> bool:
    """Whether `found` is the field's label, or one of the alternatives in `<field>_also`."""
    accepted = [label[field], *label.get(f"{field}_also", [])]
    if found is None:
        return False
    if field == "vendor":
        return any(is_same_vendor(name, found) for name in accepted)
    if field in ("total", "tax"):
        # Labels may give a credit note's amounts unsigned.
        is_credit = label.get("kind") == "credit_note"
        return Decimal(found) in [-abs(it) if is_credit else it for it in map(Decimal, accepted)]
    return found in accepted


def score(label: Fields, reading: Fields) -> Score:
    def verdict(field: str) -> bool | None:
        return None if label.get(field) is None else matches(label, field, reading.get(field))

    outcome = reading.get("outcome") or "failed"
    wrong = ["kind"] if label.get("kind") == "other" and outcome != "ignored" else []
    wrong += [field for field in ESSENTIALS if verdict(field) is False]
    # With nothing labelled, such as for a locked file, only a person can say what is right.
    is_unlabelled = not any(label.get(field) for field in ESSENTIALS)
    if is_unlabelled and not wrong and outcome in ("filed", "failed"):
        wrong.append("outcome")
    candidates = reading.get("candidates") or {}
    return Score(
        file=str(label["file"]),
        outcome=outcome,
        wrong_fields=tuple(wrong),
        vendor_is_right=verdict("vendor"),
        tax_is_right=None if reading.get("tax") is None else verdict("tax"),
        is_bill=label.get("kind") != "other",
        recalled={
            field: any(matches(label, field, each["value"]) for each in candidates.get(field, []))
            for field in RANKED
            if candidates and label.get(field) is not None
        },
        confidence=reading.get("confidence"),
    )


def interval(count: int, size: int) -> tuple[float, float]:
    """Wilson's, which holds for small samples and for counts of nought."""
    middle = count + Z**2 / 2
    spread = Z * math.sqrt(count * (size - count) / size + Z**2 / 4)
    return max(0, middle - spread) / (size + Z**2), (middle + spread) / (size + Z**2)


def share(flags: Sequence[bool]) -> str:
    if not flags:
        return "-"
    low, high = interval(sum(flags), len(flags))
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / len(flags):.0%}, {low * 100:.0f}-{high:.0%})"


def table(headings: Sequence[str], rows: Mapping[str, Sequence[Sequence[bool]]]) -> str:
    lines = [f"| | {' | '.join(headings)} |", "|---" * (len(headings) + 1) + "|"]
    lines += [f"| {name} | {' | '.join(map(share, cells))} |" for name, cells in rows.items()]
    return "\n".join(lines)


def outcomes(group: Sequence[Score]) -> dict[str, list[bool]]:
    filed = [each for each in group if each.is_filed]
    return {
        "right": [each.is_right for each in group],
        "vendor right": [it.vendor_is_right for it in group if it.vendor_is_right is not None],
        "filed": [each.is_filed for each in group],
        "filed with a wrong value": [not each.is_right for each in filed],
        "with a wrong vendor": [each.vendor_is_right is False for each in filed],
        "with a wrong tax": [not it.tax_is_right for it in filed if it.tax_is_right is not None],
        "bills turned away": [it.outcome in ("ignored", "refused") for it in group if it.is_bill],
    }


def recall(group: Sequence[Score]) -> list[list[bool]]:
    return [[it.recalled[field] for it in group if field in it.recalled] for field in RANKED]


def plot(scores: Sequence[Score]) -> str:
    """What filing more or less would cost: the filed first, then the rest, by confidence."""
    ranked = [each for each in scores if each.confidence is not None]
    ranked.sort(key=lambda each: (each.is_filed, each.confidence), reverse=True)
    lines = ["filed  confidence  wrong filings (# a value, v only the vendor)"]
    for percent in range(PLOT_STEP_PERCENT, 101, PLOT_STEP_PERCENT):
        if taken := ranked[: len(ranked) * percent // 100]:
            values = sum(not each.is_right for each in taken)
            vendors = sum(each.is_right and each.vendor_is_right is False for each in taken)
            edge = f"{(taken[-1].confidence or 0) / 1000:.3f}{'*' if taken[-1].is_filed else ' '}"
            lines.append(
                f"{percent:4}%  {edge}  {values + vendors:4} {'#' * values}{'v' * vendors}"
            )
    return "\n".join([*lines, "* filed today"])


def report(scores: Sequence[Score]) -> str:
    folders = sorted({each.folder for each in scores})
    groups = {name: [each for each in scores if each.folder == name] for name in folders}
    groups["all"] = list(scores)
    rows = {name: list(outcomes(group).values()) for name, group in groups.items()}
    parts = ["Counts, with shares and 95% intervals", table(list(outcomes([])), rows)]
    if any(each.recalled for each in scores):
        rows = {name: recall(group) for name, group in groups.items()}
        parts += ["The label is among the candidates", table(RANKED, rows), plot(scores)]
    return "\n\n".join(parts)


def misses(scores: Sequence[Score]) -> list[str]:
    lines = []
    for each in scores:
        others = {"vendor": each.vendor_is_right, "tax": each.tax_is_right}
        wrong = [*each.wrong_fields, *(name for name, right in others.items() if right is False)]
        if wrong or each.outcome == "review":
            lines.append(f"{each.file}: {each.outcome}; wrong: {', '.join(wrong) or 'nothing'}")
    return lines


def load_labels(corpus: Path) -> list[Fields]:
    path = corpus / "truth.jsonl"
    if not path.is_file():
        raise UnusableInput(f"{path} does not exist. docs/accuracy.md says what goes in it.")
    labels = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), start=1):
        if not line.strip():
            continue
        try:
            label = json.loads(line, parse_float=str, parse_int=str)
            Decimal(label.get("total") or 0)
            file = corpus / label["file"]
        except (ValueError, KeyError, TypeError, AttributeError, InvalidOperation) as error:
            raise UnusableInput(
                f'{path}, line {number}: expected an object with "file" and a decimal "total".'
            ) from error
        if not file.is_file():
            raise UnusableInput(f"{path}, line {number}: {file} does not exist.")
        labels.append(label)
    return labels


def read_files(docket: Path, corpus: Path, files: Sequence[str]) -> dict[str, Fields]:
    """The model, the OCR folder and the locale come from the environment, as for any user."""
    readings: dict[str, Fields] = {}
    for start in range(0, len(files), FILES_PER_RUN):
        command = [str(docket), "--json", "read", "--", *files[start : start + FILES_PER_RUN]]
        # A refused file makes the command fail, and is a result like any other.
        output = subprocess.run(command, cwd=corpus, stdout=subprocess.PIPE, check=False).stdout
        if not output:
            raise UnusableInput("docket read printed nothing. Its own message is above.")
        readings |= by_path(output)
    return readings


def by_path(lines: bytes) -> dict[str, Fields]:
    """Each file's first reading."""
    return {reading["path"]: reading for reading in map(json.loads, lines.splitlines()[::-1])}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with a truth.jsonl")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--docket", type=Path, help="the binary to measure")
    source.add_argument("--readings", type=Path, help="readings that are saved as JSON lines")
    parser.add_argument("--misses", action="store_true", help="list each miss and each review")
    options = parser.parse_args(arguments)
    try:
        labels = load_labels(options.corpus)
        files = [str(label["file"]) for label in labels]
        if options.readings:
            readings = by_path(options.readings.read_bytes())
            labels = [label for label in labels if label["file"] in readings]
        else:
            readings = read_files(options.docket.resolve(), options.corpus, files)
    except (UnusableInput, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    scores = [score(label, readings.get(str(label["file"]), {})) for label in labels]
    print(report(scores))
    if options.misses:
        print("", *misses(scores), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
