"""Measures how payments are matched to bills, on quarters that docs/accuracy.md describes."""

import argparse
import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Links = dict[int, set[str]]


def links_made(docket: Path, quarter: Path, statement_first: bool) -> Links:
    """The numbers of the bills that Docket links to each row, unaided."""
    with TemporaryDirectory() as books:

        def run(*arguments: str | Path) -> list[Any]:
            command = [docket, "--json", "--data", books, *arguments]
            variables = {"PATH": os.environ["PATH"], "DOCKET_OCR_MODELS": "none"}
            output = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True)
            return [json.loads(line) for line in output.stdout.splitlines()]

        steps: list[list[str | Path]] = [
            ["file", quarter / "bills"],
            ["bank", "import", quarter / "bank.csv", "--account", "main"],
        ]
        run("rates", "import", quarter / "rates.csv")
        for step in reversed(steps) if statement_first else steps:
            run(*step)
        return {it["row"]: {bill["number"] for bill in it["bills"]} for it in run("bank", "list")}


def tally(rows: list[Any], links: Links) -> Counter[str]:
    """Counts links of one row to one bill. Of bills that are alike, any one is right, once."""
    counts, taken = Counter[str](), set[str]()
    for row in rows:
        made, wanted = links[row["row"]], set(row["invoices"])
        if alike := set(row.get("either", [])) - taken:
            wanted = set(sorted(made & alike or alike)[:1])
            taken |= made & wanted
        counts.update(right=len(made & wanted), made=len(made), true=len(row["invoices"]))
        if made != wanted:
            counts[f"{'wrong' if made - wanted else 'missed'}: {row['situation']}"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docket", type=Path, required=True)
    parser.add_argument("quarters", type=Path, nargs="+")
    arguments = parser.parse_args()
    counts = Counter[str]()
    for index, quarter in enumerate(arguments.quarters):
        rows = json.loads((quarter / "truth.json").read_text())["rows"]
        counts += tally(rows, links_made(arguments.docket, quarter, index % 2 == 1))
    right, made, true = (counts.pop(name, 0) for name in ("right", "made", "true"))
    print(f"precision {right / max(made, 1):.4f} ({right}/{made})")
    print(f"recall    {right / max(true, 1):.4f} ({right}/{true})")
    for situation, count in sorted(counts.items()):
        print(f"{count:5} {situation}")


if __name__ == "__main__":
    main()
