"""Prepares events for `sam local invoke`. It needs only Python's standard library.

    python3 infra/tools/sign_event.py infra/events/slack-upload.json

prints the event, signed now with DOCKET_SLACK_SIGNING_SECRET. An API request gets DOCKET_API_KEY.
"""

import base64
import hmac
import json
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def authorise(event: Any, variables: Mapping[str, str]) -> Any:
    """Slack's signatures last five minutes, so a stored event cannot carry one."""
    path = event.get("rawPath", "")
    if path.startswith("/slack/"):
        body = event["body"].encode()
        body = base64.b64decode(body) if event["isBase64Encoded"] else body
        secret, now = variables["DOCKET_SLACK_SIGNING_SECRET"].strip(), str(int(time.time()))
        digest = hmac.digest(secret.encode(), b"v0:" + now.encode() + b":" + body, "sha256")
        added = {"x-slack-request-timestamp": now, "x-slack-signature": f"v0={digest.hex()}"}
    elif path.startswith("/v1/"):
        added = {"authorization": f"Bearer {variables['DOCKET_API_KEY'].strip()}"}
    else:
        return event
    return event | {"headers": event["headers"] | added}


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        print(json.dumps(authorise(json.loads(Path(sys.argv[1]).read_bytes()), os.environ)))
    except (OSError, ValueError) as error:
        sys.exit(f"{sys.argv[1]} is not a readable JSON event: {error}")
    except KeyError as missing:
        sys.exit(f"{missing} is missing. `make local` prints a file that sets the variables.")


if __name__ == "__main__":
    main()
