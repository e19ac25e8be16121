"""Books that an earlier Docket wrote still open. Never regenerate a released format's file."""

import base64
import json
from pathlib import Path

import pytest

from stacktools import snapshot

HERE = Path(__file__).parent


@pytest.mark.parametrize("number", ["1", "2"])
def test_items_of_each_format_are_read_verified_and_added_to(office, number):
    stack, fixture = office.stack, HERE / f"format-{number}.json"
    snapshot.load(stack, fixture)
    assert {item["format"]["N"] for item in stack.items()} == {number}

    stack.docket("verify")
    [filed] = map(json.loads, stack.docket("list", "--json").stdout.splitlines())
    assert (filed["vendor"], filed["number"]) == ("Acme Gas Ltd", "INV-00001")

    [path] = stack.files("filed/")
    same_bytes = base64.b64decode(json.loads(fixture.read_text())["files"][path])
    assert "already" in office.reply_to(office.upload("again.pdf", same_bytes))["shown"].lower()
    stack.docket("void", filed["record"])
    stack.drain()
    assert (len(stack.files("filed/")), len(stack.files("voided/"))) == (0, 2)
    stack.docket("verify")


def test_the_sweep_upgrades_format_1_and_its_work_in_flight_is_finished(office):
    """Two bills had been read, and were waiting for a Sheet that the stack no longer has."""
    stack = office.stack
    snapshot.load(stack, HERE / "format-1-in-flight.json")

    stack.sweep()
    stack.docket("retry", "--all")
    stack.drain()

    listed = [json.loads(it) for it in stack.docket("list", "--all", "--json").stdout.splitlines()]
    assert [line["outcome"] for line in listed] == ["filed", "filed"]
    assert stack.docket("list", "--status", "open", "--json").stdout == ""
    assert json.loads(stack.docket("verify", "--json").stdout)["findings"] == []
