"""Books that an earlier Docket wrote still open. Never regenerate a released format's file."""

import base64
import json
from pathlib import Path

from stacktools import snapshot

FORMAT_1 = Path(__file__).with_name("format-1.json")


def test_items_of_format_1_are_read_verified_and_added_to(office):
    stack = office.stack
    snapshot.load(stack, FORMAT_1)
    assert {item["format"]["N"] for item in stack.items()} == {"1"}

    stack.docket("verify")
    [filed] = map(json.loads, stack.docket("list", "--json").stdout.splitlines())
    assert (filed["vendor"], filed["number"]) == ("Acme Gas Ltd", "INV-00001")

    [path] = stack.files("filed/")
    same_bytes = base64.b64decode(json.loads(FORMAT_1.read_text())["files"][path])
    assert "already" in office.reply_to(office.upload("again.pdf", same_bytes))["shown"].lower()
    stack.docket("void", filed["record"])
    stack.drain()
    assert (len(stack.files("filed/")), len(stack.files("voided/"))) == (0, 2)
    stack.docket("verify")
