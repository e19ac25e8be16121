"""For each message id on standard input, prints `[did the work, seconds]`."""

import json
import sys
import time
from types import SimpleNamespace

from aws_lambda_powertools.utilities.idempotency import (
    DynamoDBPersistenceLayer,
    IdempotencyConfig,
    idempotent_function,
)

worked: set[str] = set()


def work(message: str) -> dict[str, int]:
    worked.add(message)
    return {"invoice": 1}


config = IdempotencyConfig()
config.register_lambda_context(SimpleNamespace(get_remaining_time_in_millis=lambda: 60_000))
table = DynamoDBPersistenceLayer(table_name=sys.argv[1])
once = idempotent_function(
    work, data_keyword_argument="message", persistence_store=table, config=config
)

for line in sys.stdin:
    worked.clear()
    started = time.perf_counter()
    once(message=line.strip())
    print(json.dumps([bool(worked), time.perf_counter() - started]), flush=True)
