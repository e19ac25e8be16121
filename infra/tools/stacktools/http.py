"""A small HTTP client for loopback. A refusal is a response, not an exception."""

import json
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_WITHOUT_PROXIES = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Response:
    status: int
    #: Names are in lower case.
    headers: dict[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


def request(
    method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None
) -> Response:
    outgoing = urllib.request.Request(url, body or None, dict(headers or {}), method=method)
    try:
        answer = _WITHOUT_PROXIES.open(outgoing, timeout=120)
    except urllib.error.HTTPError as refusal:
        answer = refusal
    with answer:
        names = {name.lower(): value for name, value in answer.headers.items()}
        return Response(answer.status, names, answer.read())
