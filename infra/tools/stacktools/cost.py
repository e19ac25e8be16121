"""`make cost`: files bills on the emulator, and prints the figures in docs/cost.md."""

import itertools
import math
from collections import Counter
from typing import Any

from stacktools.office import run_office

BILLS = 20

#: Dollars for a million, in us-east-1.
PRICES = {
    "Lambda requests": 0.20,
    "SQS requests": 0.40,
    "S3 writes": 5.00,
    "S3 reads": 0.40,
    "DynamoDB write units": 0.625,
    "DynamoDB read units": 0.125,
}


def kilobytes(item: Any) -> int:
    size = sum(len(name) + len(str(*value.values()).encode()) for name, value in item.items())
    return math.ceil(size / 1024)


def write_units(items: list[Any]) -> int:
    """An upper bound: it takes each head at its final size, and as moving in two indexes."""
    units = 0
    by_stream = sorted(items, key=lambda item: (item["stream"]["S"], int(item["number"]["N"])))
    for _, stream in itertools.groupby(by_stream, key=lambda item: item["stream"]["S"]):
        head, *entries = stream
        appends = len({entry["token"]["S"] for entry in entries})
        # A transaction costs double. A move within an index is a delete and a put.
        units += 2 * (appends * kilobytes(head) + sum(map(kilobytes, entries))) + 4 * appends
    return units


def main() -> None:
    with run_office("cost") as office:
        stack, standins, emulator = office.stack, office.standins, office.stack.emulator
        stack.sweep()
        first_sweep = len(emulator.calls())
        stack.sweep()
        sweep = Counter(call.action for call in emulator.calls()[first_sweep:])

        before, old_items = len(emulator.calls()), stack.items()
        for index in range(BILLS):
            office.reply_to(office.upload("bill.pdf", standins.bill(index)))
        calls = Counter(call.action for call in emulator.calls()[before:])
        old_streams = {item["stream"]["S"] for item in old_items}
        items = [item for item in stack.items() if item["stream"]["S"] not in old_streams]

    print("Calls for one bill (PutItem counts the items in transactions):")
    for action, count in sorted(calls.items()):
        print(f"  {action:32} {count / BILLS:6.2f}")
    print(f"Calls for an idle sweep: {dict(sweep)}")

    jobs = calls["sqs:SendMessage"]
    largest_head = math.ceil(max(map(kilobytes, items)) / 4)
    reads = sum(calls[f"dynamodb:{it}"] for it in ("GetItem", "Query", "BatchGetItem"))
    usage = {
        "Lambda requests": BILLS + jobs,
        # Lambda receives and deletes each job.
        "SQS requests": 3 * jobs,
        "S3 writes": calls["s3:PutObject"],
        "S3 reads": calls["s3:GetObject"],
        "DynamoDB write units": write_units(items),
        "DynamoDB read units": reads * largest_head,
    }
    print("\nFor 1,000 bills:")
    dollars = {name: count * 1000 / BILLS * PRICES[name] / 1e6 for name, count in usage.items()}
    for name, count in usage.items():
        print(f"  {name:24} {count * 1000 / BILLS:9,.0f}  ${dollars[name]:.4f}")
    print(f"  {'Total':24} {'':9}  ${sum(dollars.values()):.4f}")
    print(f"Journal for one bill: at most {sum(map(kilobytes, items)) / BILLS:.0f} KB")


if __name__ == "__main__":
    main()
