"""The `standins` binary: Slack, Google and the models on one loopback port."""

import base64
import contextlib
import json
import subprocess
from collections.abc import Iterator, Mapping
from typing import Any

from stacktools.http import request
from stacktools.processes import binary


class Standins:
    def __init__(self, url: str) -> None:
        self.url = url
        self.settings = self.slack("settings")

    def slack(self, control: str, **order: object) -> Any:
        """One of the controls in tests/standins/src/slack/control.rs."""
        url = f"{self.url}/_control/slack/{control}"
        if control in ("settings", "state"):
            answer = request("GET", url)
        else:
            headers = {"content-type": "application/json"}
            answer = request("POST", url, json.dumps(order).encode(), headers)
        if answer.status != 200:
            raise RuntimeError(f"The stand-in Slack refused {control}: {answer.body!r}")
        return answer.json() if answer.body else None

    def bill(self, index: int) -> bytes:
        """A PDF invoice. No two share a number or a total."""
        return request("GET", f"{self.url}/_control/samples/{index}").body

    def share(self, files: Mapping[str, bytes], **order: object) -> Any:
        """Posts files in the channel. Delivering the event's `request` is up to the caller."""
        attached = [
            {"name": name, "base64": base64.b64encode(data).decode()}
            for name, data in files.items()
        ]
        return self.slack("share", files=attached, **order)

    def replies(self, share: Mapping[str, Any]) -> list[Any]:
        return [post for post in self.slack("state")["posts"] if post["thread_ts"] == share["ts"]]


@contextlib.contextmanager
def run_standins() -> Iterator[Standins]:
    with subprocess.Popen([binary("standins")], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Standins(process.stdout.readline().strip())
        finally:
            process.kill()
