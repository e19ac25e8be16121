"""Measuring other processes: their time, their memory and their calls to AWS."""

import contextlib
import json
import re
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


def timed(command: Command, env: Mapping[str, str]) -> tuple[float, bytes]:
    """The seconds that a whole process takes, and its output."""
    started = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True)
    seconds = time.perf_counter() - started
    if done.returncode != 0:
        raise ChildProcessError(f"{command[0]} failed: {done.stderr.decode()}")
    return seconds, done.stdout


def children(process_id: int) -> list[int]:
    lists = Path(f"/proc/{process_id}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def peak_megabytes(process_id: int) -> float:
    """Adds up the peaks of a process and its living descendants, so it errs on the high side."""
    status = Path(f"/proc/{process_id}/status").read_text()
    [kilobytes] = re.findall(r"VmHWM:\s+(\d+)", status)
    return int(kilobytes) / 1024 + sum(map(peak_megabytes, children(process_id)))


class Answerer:
    """A program that answers each line with a line of JSON."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, line: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


@contextlib.contextmanager
def answerer(command: Command, env: Mapping[str, str]) -> Iterator[Answerer]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, text=True) as process:
        yield Answerer(process)


class CallCounter(socketserver.ThreadingTCPServer):
    """Relays to the emulator and counts the requests. It is slow, so no timed run uses it."""

    daemon_threads = True

    def __init__(self, emulator_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.emulator_port, self.calls = emulator_port, 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def take(self) -> int:
        """The calls since this was last asked."""
        calls, self.calls = self.calls, 0
        return calls


class _Relay(socketserver.BaseRequestHandler):
    server: CallCounter

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.emulator_port)) as emulator:
            threading.Thread(target=self.copy, args=(emulator, self.request), daemon=True).start()
            self.copy(self.request, emulator)

    def copy(self, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source is self.request:
                    self.server.calls += data.count(b" HTTP/1.1\r\n")
                sink.sendall(data)


@contextlib.contextmanager
def count_calls(emulator_port: int) -> Iterator[CallCounter]:
    with CallCounter(emulator_port) as counter:
        threading.Thread(target=counter.serve_forever).start()
        try:
            yield counter
        finally:
            counter.shutdown()
