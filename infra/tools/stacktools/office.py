"""A stack that is connected to a stand-in Slack."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stacktools.emulator import run_emulator
from stacktools.http import Response
from stacktools.processes import wait_for
from stacktools.stack import Stack, deploy_in_place
from stacktools.standins import Standins, run_standins


@dataclass(frozen=True)
class Office:
    stack: Stack
    standins: Standins

    @classmethod
    def open(cls, stack: Stack, standins: Standins) -> "Office":
        """Makes a newly deployed stack ready for bills."""
        stack.stop_schedule()
        stack.allow_plain_http()
        office = cls(stack, standins)
        office.store_slack_secrets()
        return office

    def store_slack_secrets(self) -> None:
        self.stack.put_secret("slack-signing-secret", self.standins.settings["signing_secret"])
        self.stack.put_secret("slack-bot-token", self.standins.settings["bot_token"])

    def deliver(self, signed: Mapping[str, Any]) -> Response:
        """Sends one of the stand-in's signed requests to the function URL."""
        body = signed["body"].encode()
        return self.stack.request("POST", signed["path"], body, signed["headers"])

    def upload(self, name: str, data: bytes) -> Any:
        """Drops a file in the channel, and returns once Docket has acknowledged it."""
        share = self.standins.share({name: data})
        answer = self.deliver(share["request"])
        if answer.status != 200:
            raise RuntimeError(f"The ingress answered {answer.status}: {answer.body!r}")
        return share

    def reply_to(self, share: Mapping[str, Any]) -> Any:
        """Waits until all work is done, and returns the thread's one reply."""
        wait_for("a reply", lambda: self.standins.replies(share))
        self.stack.drain()
        [reply] = self.standins.replies(share)
        return reply


@contextlib.contextmanager
def run_office(name: str, variables: Mapping[str, str] | None = None) -> Iterator[Office]:
    """template.yaml, on an emulator and with a stand-in Slack of its own."""
    with (
        TemporaryDirectory() as folder,
        run_emulator(Path(folder)) as emulator,
        run_standins() as standins,
    ):
        parameters = {"SlackApiUrl": standins.settings["api_url"]}
        yield Office.open(deploy_in_place(emulator, name, parameters, variables), standins)
