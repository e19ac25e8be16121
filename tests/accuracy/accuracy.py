"""Measures `docket read` against a labelled folder. docs/accuracy.md describes the labels."""

import argparse
import json
import re
import subprocess
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

Fields = Mapping[str, str | None]

HELD_OUT_EVERY = 3
VENDOR_SIMILARITY_MIN = 0.8
# A shorter name than this is contained in too many others.
VENDOR_LETTERS_MIN = 4
LEGAL_FORMS = re.compile(
    r"\b(ag|bhd|bv|co|corp|gmbh|inc|kg|limited|llc|ltd|pty|sa|sarl|sas|sb|sdn|sl|srl)\b"
)
# Keeps each command line well under the system's limit.
FILES_PER_RUN = 500


class UnusableInput(Exception):
    """The message says what to fix."""


@dataclass(frozen=True)
class Score:
    file: str
    wrong_fields: tuple[str, ...]
    vendor_is_right: bool | None
    outcome: str

    @property
    def is_right(self) -> bool:
        return not self.wrong_fields

    @property
    def is_filed(self) -> bool:
        return self.outcome == "filed"


def folder_of(file: str) -> str:
    return str(PurePosixPath(file).parent)


def held_out(files: Iterable[str]) -> set[str]:
    """Every third file of each folder, in name order."""
    folders: dict[str, list[str]] = defaultdict(list)
    for file in sorted(files):
        folders[folder_of(file)].append(file)
    return {
        file for names in folders.values() for file in names[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
    }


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


def score(label: Fields, reading: Fields) -> Score:
    outcome = reading.get("outcome") or "failed"
    wrong = []
    if label.get("kind") == "other" and outcome != "ignored":
        wrong.append("kind")
    if (total := label.get("total")) is not None:
        # Labels give a credit note's total unsigned.
        expected = -abs(Decimal(total)) if label.get("kind") == "credit_note" else Decimal(total)
        if (found := reading.get("total")) is None or Decimal(found) != expected:
            wrong.append("total")
    wrong += [key for key in ("date", "currency") if label.get(key) not in (None, reading.get(key))]
    # With nothing labelled, such as for a locked file, only a person can say what is right.
    is_unlabelled = not any(label.get(key) for key in ("total", "date", "currency"))
    if is_unlabelled and not wrong and outcome in ("filed", "failed"):
        wrong.append("outcome")
    vendor = label.get("vendor")
    vendor_is_right = None if vendor is None else is_same_vendor(vendor, reading.get("vendor"))
    return Score(str(label["file"]), tuple(wrong), vendor_is_right, outcome)


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / len(flags):.0%})" if flags else "-"


def table(scores: Sequence[Score]) -> str:
    rows = [
        "| | right | vendor | filed without review | filed but wrong |",
        "|---|---|---|---|---|",
    ]
    for folder in sorted({folder_of(each.file) for each in scores}):
        group = [each for each in scores if folder_of(each.file) == folder]
        cells = [
            share([each.is_right for each in group]),
            share([each.vendor_is_right for each in group if each.vendor_is_right is not None]),
            share([each.is_filed for each in group]),
            share([each.is_filed and not each.is_right for each in group]),
        ]
        rows.append(f"| {folder} | {' | '.join(cells)} |")
    return "\n".join(rows)


def report(scores: Sequence[Score]) -> str:
    aside = held_out(each.file for each in scores)
    parts = {
        "All": scores,
        "Tuning part": [each for each in scores if each.file not in aside],
        "Held-out part": [each for each in scores if each.file in aside],
    }
    return "\n\n".join(f"{name}\n\n{table(part)}" for name, part in parts.items() if part)


def misses(scores: Sequence[Score]) -> list[str]:
    """The tuning part's only: looking at the others would spoil them as a test."""
    aside = held_out(each.file for each in scores)
    lines = []
    for each in scores:
        wrong = [*each.wrong_fields, *(["vendor"] if each.vendor_is_right is False else [])]
        if each.file not in aside and (wrong or each.outcome == "review"):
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
        for line in output.splitlines():
            reading = json.loads(line)
            readings.setdefault(reading["path"], reading)
    return readings


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with a truth.jsonl")
    parser.add_argument("--docket", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--misses", action="store_true", help="list the tuning part's misses")
    options = parser.parse_args(arguments)
    try:
        labels = load_labels(options.corpus)
        files = [str(label["file"]) for label in labels]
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
