"""MiniStack, observed at its IAM checks on the functions' roles.

Each check becomes a line of calls.jsonl. While a file named hold exists, a call whose action and
resource match its pattern waits there, and a file named held says so.
"""

import json
import os
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ministack import app
from ministack.core import iam_evaluator


def wait_if_held(folder: Path, call: str) -> None:
    hold = folder / "hold"
    if hold.exists() and fnmatchcase(call, hold.read_text()):
        (folder / "held").touch()
        while hold.exists():
            time.sleep(0.05)


def main() -> None:
    evaluate = iam_evaluator.evaluate
    folder = Path(os.environ["EMULATOR_FOLDER"])
    calls = (folder / "calls.jsonl").open("a", buffering=1)
    latest = None

    def evaluate_and_record(context: Any, *policies: Any) -> Any:
        nonlocal latest
        # MiniStack asks for an action named after the operation. AWS asks for this one.
        if context.action == "bedrock:Converse":
            context.action = "bedrock:InvokeModel"
        result = evaluate(context, *policies)
        # The role's policy is evaluated first, then the resource's with the same context.
        if context is not latest and ":assumed-role/" in context.principal_arn:
            latest = context
            call = {
                "function": context.principal_arn.rsplit("/", 1)[1],
                "action": context.action,
                "resource": context.resource_arn,
                "allowed": result.decision == "Allow",
            }
            calls.write(json.dumps(call) + "\n")
            wait_if_held(folder, f"{context.action} {context.resource_arn}")
        return result

    iam_evaluator.evaluate = evaluate_and_record
    app.main()


if __name__ == "__main__":
    main()
