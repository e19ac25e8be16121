"""MiniStack on a free loopback port, with IAM enforced."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from stacktools.processes import free_port, server

REGION = "us-east-1"


@dataclass(frozen=True)
class Call:
    """One IAM check on a function's role. A transaction makes one for each of its items."""

    function: str
    action: str
    resource: str
    allowed: bool


class Emulator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._session = boto3.Session("test", "test", region_name=REGION)
        self._clients: dict[str, Any] = {}

    @property
    def aws_variables(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "SAM_CLI_TELEMETRY": "0",
        }

    @property
    def environment(self) -> dict[str, str]:
        """For child processes. Nothing in it can lead to a real account."""
        own = ("AWS_", "DOCKET_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        return inherited | self.aws_variables

    def client(self, service: str) -> Any:
        if service not in self._clients:
            config = Config(read_timeout=330, retries={"total_max_attempts": 1})
            client = self._session.client(service, endpoint_url=self.url, config=config)
            self._clients[service] = client
        return self._clients[service]

    def calls(self) -> list[Call]:
        lines = (self.folder / "calls.jsonl").read_text().splitlines()
        return [Call(**json.loads(line)) for line in lines]

    @contextlib.contextmanager
    def holding(self, pattern: str) -> Iterator[Callable[[], bool]]:
        """Stops the emulator at the first call like `s3:PutObject */filed/*`, until the block ends.

        Yields a function that says whether that call has come.
        """
        hold, held = self.folder / "hold", self.folder / "held"
        held.unlink(missing_ok=True)
        hold.write_text(pattern)
        try:
            yield held.exists
        finally:
            hold.unlink()


@contextlib.contextmanager
def run_emulator(folder: Path) -> Iterator[Emulator]:
    emulator = Emulator(folder)
    # Functions inherit this environment, which is how they find the emulator.
    env = emulator.environment | {
        "AUTH": "true",
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(emulator.port),
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        # Given an engine, MiniStack removes the containers of other MiniStacks as it starts.
        "DOCKER_HOST": f"unix://{folder}/no-engine",
        "TMPDIR": str(folder),
        "EMULATOR_FOLDER": str(folder),
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    command = [sys.executable, "-m", "stacktools.observed"]
    with server(command, emulator.port, folder / "ministack.log", env):
        yield emulator
