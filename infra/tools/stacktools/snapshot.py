"""A stack's books as one JSON file, to keep as a fixture when the stored format is raised.

PYTHONPATH=infra/tools .tools/venv/bin/python -m stacktools.snapshot tests/stack/format-2.json
"""

import base64
import json
import sys
from pathlib import Path

from stacktools.office import Office, run_office
from stacktools.stack import Stack


def save(stack: Stack, path: Path) -> None:
    s3, bucket = stack.emulator.client("s3"), stack.outputs["Bucket"]
    files = {
        key: base64.b64encode(s3.get_object(Bucket=bucket, Key=key)["Body"].read()).decode()
        for key in stack.files("")
    }
    items = sorted(stack.items(), key=lambda it: (it["stream"]["S"], int(it["number"]["N"])))
    lines = ",\n".join(json.dumps(item, sort_keys=True) for item in items)
    path.write_text(f'{{"items": [\n{lines}\n],\n"files": {json.dumps(files, indent=0)}}}\n')


def load(stack: Stack, path: Path) -> None:
    books, emulator = json.loads(path.read_text()), stack.emulator
    for item in books["items"]:
        emulator.client("dynamodb").put_item(TableName=stack.outputs["Table"], Item=item)
    for key, content in books["files"].items():
        body = base64.b64decode(content)
        emulator.client("s3").put_object(Bucket=stack.outputs["Bucket"], Key=key, Body=body)


def do_a_days_work(office: Office) -> None:
    """A bill and its copy, a voided bill, a refusal, a notification, a claim and a sweep."""
    stack, standins = office.stack, office.standins
    for data in [standins.bill(0), standins.bill(0), b"", standins.bill(1)]:
        reply = office.reply_to(office.upload("bill.pdf", data))
    office.deliver(standins.slack("click", ts=reply["ts"], action_id="void"))
    key = stack.docket("keys", "create", "shop").stdout.strip()
    for path, body in [("/v1/events", b'{"message": "Hello"}'), ("/v1/claims", b'{"id": "1"}')]:
        stack.request("POST", path, body, {"authorization": f"Bearer {key}"})
    stack.drain()
    stack.sweep()
    stack.drain()


def main() -> None:
    with run_office("old") as office:
        do_a_days_work(office)
        save(office.stack, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
