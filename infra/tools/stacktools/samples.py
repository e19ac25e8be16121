"""The events in infra/events, made to refer to a file that the stand-in Slack really has."""

import base64
import hashlib
import json
from typing import Any

from stacktools.processes import ROOT
from stacktools.standins import Standins


def record_id(content: bytes) -> str:
    digits = base64.b32hexencode(hashlib.sha256(content).digest()[:10]).decode()
    alphabets = "0123456789ABCDEFGHIJKLMNOPQRSTUV", "0123456789abcdefghjkmnpqrstvwxyz"
    return "r" + digits.translate(str.maketrans(*alphabets))


def share_samples(standins: Standins, origin: str, bill: bytes) -> tuple[Any, dict[str, Any]]:
    """Returns the share and the events by name. The functions reach the stand-in at `origin`."""
    share = standins.share({"gas.pdf": bill})
    real = {
        "https://files.slack.com": origin,
        "F0SAMPLE": share["file_ids"][0],
        "1798000000.000100": share["ts"],
        "rSAMPLE": record_id(bill),
    }
    events = {}
    for path in sorted((ROOT / "infra/events").glob("*.json")):
        text = path.read_text()
        for placeholder, value in real.items():
            text = text.replace(placeholder, value)
        events[path.stem] = json.loads(text)
    return share, events
