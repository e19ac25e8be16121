"""Slack's own SDK accepts every kind of message and view that Docket sends.

They come from a snapshot that the Rust tests keep equal to what is sent.
"""

import copy
import json
from pathlib import Path

import pytest
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models import JsonObject
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View

SNAPSHOT = Path(__file__).parents[2] / "shared/slack-app/tests/it/snapshots/it__gallery__sent.snap"
SENT = dict(
    json.loads(line)
    for line in SNAPSHOT.read_text(encoding="utf-8").split("\n")
    if line.startswith("[")
)


def through_sdk(payload):
    """The payload as the SDK would send it. The SDK validates as it serialises."""
    payload = copy.deepcopy(payload)
    if "type" in payload:
        return View(**payload).to_dict()
    blocks = Block.parse_all(payload["blocks"])
    assert all(isinstance(block, JsonObject) for block in blocks), "an unknown kind of block"
    return {**payload, "blocks": [block.to_dict() for block in blocks]}


def test_the_snapshot_holds_replies_answers_and_views():
    assert {"filed", "near duplicate", "search", "digest", "form", "home"} <= SENT.keys()


@pytest.mark.parametrize("name", SENT)
def test_the_sdk_accepts_it_and_drops_nothing(name):
    assert through_sdk(SENT[name]) == SENT[name]


def test_the_sdk_would_notice_a_broken_limit():
    message, form = copy.deepcopy(SENT["filed"]), copy.deepcopy(SENT["form"])
    message["blocks"][1]["elements"][0]["value"] = "x" * 2001
    form["title"]["text"] = "x" * 25
    for payload in (message, form):
        with pytest.raises(SlackObjectFormationError):
            through_sdk(payload)
