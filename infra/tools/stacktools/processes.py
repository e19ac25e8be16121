"""Child processes on free loopback ports."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[3]

T = TypeVar("T")


def binary(name: str) -> Path:
    path = Path(os.environ.get("DOCKET_BIN_DIR", ROOT / "target/debug")) / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing. Run `make build`.")
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for(what: str, look: Callable[[], T | None], seconds: float = 180) -> T:
    """Returns the first true answer of `look`. The limit only turns a hang into an error."""
    deadline = time.monotonic() + seconds
    while not (answer := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.2)
    return answer


@contextlib.contextmanager
def server(
    command: Sequence[str | Path], port: int, log: Path, env: Mapping[str, str] | None = None
) -> Iterator[int]:
    """Runs a command that listens on `port`, and yields its process id.

    Afterwards, ends it and all that it started.
    """
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, env=env, stdout=output, stderr=output, start_new_session=True
        )

    def is_listening() -> bool:
        if process.poll() is not None:
            raise ChildProcessError(f"{command[0]} exited:\n{log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(f"{command[0]} to listen", is_listening)
        yield process.pid
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
