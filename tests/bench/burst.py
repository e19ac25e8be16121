"""`make burst`: floods the stack with uploads and retries, and fails on a broken promise."""

import argparse
import json
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any

from figures import percentile, require
from lab import fresh_office
from papers import steady_bill
from stacktools.office import Office
from stacktools.processes import wait_for

DELIVERIES = 3
SENDERS = 8
SLACK_WAITS_SECONDS = 3


def deliver(office: Office, share: Any, retry: int) -> float:
    """Signs at the last moment, as Slack does: a signature lasts five minutes."""
    signed = office.standins.slack("sign", envelope=share["envelope"], retry=retry or None)
    started = time.perf_counter()
    answer = office.deliver(signed)
    require(answer.status == 200, f"status 200, not {answer.status}")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("uploads", type=int, nargs="?", default=2000)
    uploads, chance = parser.parse_args().uploads, random.Random(0)
    bills = uploads - uploads // 5
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with fresh_office() as office:
        stack, standins = office.stack, office.standins
        indexes = [*range(bills), *chance.choices(range(bills), k=uploads - bills)]
        chance.shuffle(indexes)
        pdfs = [steady_bill(standins, it, date(2026, 3, 1 + it % 28)) for it in range(bills)]
        shares = [standins.share({"bill.pdf": pdfs[index]}) for index in indexes]
        # A retry follows within a hundred uploads, so some race their original and some do not.
        sends = [(at, retry) for at in range(uploads) for retry in range(DELIVERIES)]
        sends.sort(key=lambda send: send[0] + send[1] * 50 * chance.random() ** 3)

        started = time.monotonic()
        with ThreadPoolExecutor(SENDERS) as pool:
            waits = list(pool.map(lambda send: deliver(office, shares[send[0]], send[1]), sends))
        sent = time.monotonic() - started
        wait_for("the queue to empty", lambda: stack.messages() == 0, seconds=3600)
        drained = time.monotonic() - started

        times = [f"{percentile(waits, share) * 1000:,.0f}" for share in (0.5, 0.95, 0.99, 1)]
        print(f"{len(waits):,} deliveries of {uploads:,} uploads, sent in {sent:.0f} s")
        print(f"Acknowledged in ms (median, 95%, 99%, slowest): {', '.join(times)}")
        print(f"The queue was empty {drained:.0f} s after the first", flush=True)

        replies = Counter(post["thread_ts"] for post in standins.slack("state")["posts"])
        require(replies == Counter(share["ts"] for share in shares), "one reply for each upload")
        listed = stack.docket("list", "--all", "--json").stdout.splitlines()
        outcomes = Counter(json.loads(line)["outcome"] for line in listed)
        require(outcomes == {"filed": bills}, f"one filed record for each bill, not {outcomes}")
        require(len(stack.files("filed/")) == bills, "one file for each bill")
        require(stack.messages("DeadLetterQueueUrl") == 0, "no dead letter")
        require(max(waits) < SLACK_WAITS_SECONDS, "every acknowledgement within three seconds")
        print(f"{bills:,} files, {bills:,} records, {uploads:,} replies and no dead letter")


if __name__ == "__main__":
    main()
