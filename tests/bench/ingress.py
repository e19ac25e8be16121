"""Acknowledging an upload, cold and warm, under AWS's Runtime Interface Emulator."""

import contextlib
import http.client
import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median

from figures import Figure, require
from lab import PEERS, Lab, fresh_office, function_environment
from meters import Command, children, count_calls, peak_megabytes
from stacktools.office import Office
from stacktools.processes import ROOT, binary, free_port, server

COLD_STARTS = 21
WARM_REQUESTS = 500


@dataclass(frozen=True)
class Function:
    emulator_id: int
    connection: http.client.HTTPConnection

    def acknowledge(self, event: bytes) -> float:
        """Milliseconds. The emulator starts the function at its first event."""
        started = time.perf_counter()
        self.connection.request("POST", "/2015-03-31/functions/function/invocations", event)
        answer = self.connection.getresponse().read()
        milliseconds = (time.perf_counter() - started) * 1000
        require(json.loads(answer).get("statusCode") == 200, f"status 200, not {answer!r}")
        return milliseconds

    def megabytes(self) -> float:
        return sum(map(peak_megabytes, children(self.emulator_id)))


@contextlib.contextmanager
def function(lab: Lab, command: Command, env: Mapping[str, str]) -> Iterator[Function]:
    port = free_port()
    emulator: Command = [
        lab.lambda_emulator,
        f"--runtime-interface-emulator-address=127.0.0.1:{port}",
        f"--runtime-api-address=127.0.0.1:{free_port()}",
        "--log-level=error",
    ]
    with (
        server([*emulator, *command], port, lab.scratch / "functions.log", env) as process_id,
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):
        yield Function(process_id, connection)


def upload_event(office: Office) -> bytes:
    signed = office.standins.share({"gas.pdf": office.standins.bill(0)})["request"]
    event = json.loads((ROOT / "infra/events/slack-upload.json").read_text())
    event["headers"] |= {name.lower(): value for name, value in signed["headers"].items()}
    return json.dumps(event | {"body": signed["body"]}).encode()


def measure(lab: Lab) -> Iterator[Figure]:
    programs: dict[str, Command] = {
        "docket": [binary("docket-ingress")],
        "bare": [binary("bench-bare-ingress")],
        "bolt": [lab.python, "-m", "awslambdaric", "bolt_ingress.handler"],
    }
    cold, memory, warm = ({name: list[float]() for name in programs} for _ in range(3))
    with fresh_office() as office, contextlib.ExitStack() as running:
        office.stack.stop_polling()
        env = function_environment(office) | {"PYTHONPATH": str(PEERS)}
        # In turns, so that a change in the machine's load touches all of them alike.
        for _ in range(COLD_STARTS):
            for name, command in programs.items():
                with function(lab, command, env) as started:
                    cold[name].append(started.acknowledge(upload_event(office)))
                    memory[name].append(started.megabytes())

        event, names = upload_event(office), ("docket", "bare")
        kept = {name: running.enter_context(function(lab, programs[name], env)) for name in names}
        for _ in range(WARM_REQUESTS):
            for name, started in kept.items():
                warm[name].append(started.acknowledge(event))
        sent = len(programs) * COLD_STARTS + len(kept) * WARM_REQUESTS
        require(office.stack.messages() == sent, "one queue message for each acknowledgement")

        counter = running.enter_context(count_calls(office.stack.emulator.port))
        calls = {}
        for name in names:
            with function(lab, programs[name], env | {"AWS_ENDPOINT_URL": counter.url}) as started:
                started.acknowledge(event)
                counter.take()
                started.acknowledge(event)
                calls[name] = counter.take()

    def figure(what: str, unit: str, of: dict[str, list[float]], peer: str, most: float) -> Figure:
        title = {"bolt": "Slack Bolt", "bare": "bare Rust function"}[peer]
        return Figure(what, unit, median(of["docket"]), title, median(of[peer]), most)

    yield figure("Ingress cold start", "ms", cold, "bolt", 1 / 26)
    yield figure("Ingress memory", "MB", memory, "bolt", 1 / 4)
    yield figure("Ingress cold start", "ms", cold, "bare", 1.2)
    yield figure("Ingress memory", "MB", memory, "bare", 1.5)
    yield figure("Warm acknowledgement", "ms", warm, "bare", 1.2)
    yield Figure("Its AWS calls", "", calls["docket"], "bare Rust function", calls["bare"], 1)
