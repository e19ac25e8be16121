"""Claiming and completing a message, and meeting it again."""

import contextlib
from collections.abc import Iterator
from statistics import median

from figures import Figure, require
from lab import PEERS, Lab, fresh_office, function_environment
from meters import Answerer, Command, answerer, count_calls
from stacktools.processes import binary

MESSAGES = 300
CASES = {"Claim and complete": True, "Replay": False}


def milliseconds(program: Answerer, message: str, is_new: bool) -> float:
    did_work, seconds = program.ask(message)
    require(did_work == is_new, "the work to be done once")
    return float(seconds) * 1000


def measure(lab: Lab) -> Iterator[Figure]:
    commands: list[Command] = [
        [binary("bench-claims")],
        [lab.python, PEERS / "powertools_claims.py", "powertools"],
    ]
    with fresh_office() as office, contextlib.ExitStack() as running:
        office.stack.emulator.client("dynamodb").create_table(
            TableName="powertools",
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        counter = running.enter_context(count_calls(office.stack.emulator.port))
        env = function_environment(office)
        direct, counted = (
            [running.enter_context(answerer(command, env | endpoint)) for command in commands]
            for endpoint in ({}, {"AWS_ENDPOINT_URL": counter.url})
        )
        for what, is_new in CASES.items():
            times = [[milliseconds(it, str(n), is_new) for it in direct] for n in range(MESSAGES)]
            ours, theirs = map(median, zip(*times, strict=True))
            yield Figure(what, "ms", ours, "Powertools", theirs, 1)

            calls = []
            for program in counted:
                milliseconds(program, "counted", is_new)
                calls.append(counter.take())
            yield Figure("Its DynamoDB calls", "", calls[0], "Powertools", calls[1], 1)
