"""`make local`: everything that `sam local invoke` and `sam local start-api` need."""

import contextlib
import json
import shlex
import shutil
import signal
import sys
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stacktools.containers import network_with_ports
from stacktools.emulator import run_emulator
from stacktools.office import Office
from stacktools.processes import ROOT, binary
from stacktools.sam import SAM, deploy, write_local_project
from stacktools.samples import share_samples
from stacktools.standins import run_standins


@dataclass(frozen=True)
class Local:
    #: What points SAM CLI, the signer and `docket --stack` at these services.
    variables: dict[str, str]
    events: dict[str, Any]
    #: The message in the stand-in Slack that the events are about.
    share: Any


@contextlib.contextmanager
def prepare(office: Office, folder: Path, bill: bytes) -> Iterator[Local]:
    """Hands the stack's queue over to functions that run in containers."""
    stack, standins = office.stack, office.standins
    stack.stop_polling()
    aws_port, slack_port = stack.emulator.port, urllib.parse.urlsplit(standins.url).port or 80
    with network_with_ports([aws_port, slack_port]) as network:
        slack = f"http://{network.host}:{slack_port}"
        inside = {
            "AWS_ENDPOINT_URL": f"http://{network.host}:{aws_port}",
            "DOCKET_SLACK_API_URL": f"{slack}/api",
        }
        write_local_project(stack, folder, inside)
        share, events = share_samples(standins, slack, bill)
        variables = stack.emulator.aws_variables | {
            "SAM_TEMPLATE_FILE": str(folder / "template.json"),
            "SAM_DOCKER_NETWORK": network.name,
            "DOCKET_SLACK_SIGNING_SECRET": standins.settings["signing_secret"],
            "DOCKET_API_KEY": stack.docket("keys", "create", "local").stdout.strip(),
        }
        yield Local(variables, events, share)


INSTRUCTIONS = """
Ready. In another terminal, from {folder}:

  . ./env
  sign events/slack-upload.json | sam local invoke Ingress --event -
  sam local invoke Worker --event events/job-uploads.json
  docket --stack local list
  curl {standins}/_control/slack/state     # the reply, under "posts"
  sam local start-api                      # the ingress, on port 3000

Ctrl-C stops the services and forgets their data.
"""


def main() -> None:
    folder = ROOT / ".aws-sam/local"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "events").mkdir(parents=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with run_emulator(folder) as emulator, run_standins() as standins:
        print("Deploying to MiniStack...", flush=True)
        stack = deploy(emulator, "local", {"SlackApiUrl": standins.settings["api_url"]})
        office = Office.open(stack, standins)
        with prepare(office, folder, standins.bill(0)) as local:
            for name, event in local.events.items():
                (folder / f"events/{name}.json").write_text(json.dumps(event, indent=2))
            (folder / "env").write_text(_shell_setup(local))
            print(INSTRUCTIONS.format(folder=folder, standins=standins.url), flush=True)
            signal.pause()


def _shell_setup(local: Local) -> str:
    signer = shlex.join([sys.executable, str(ROOT / "infra/tools/sign_event.py")])
    folders = shlex.quote(f"{Path(SAM).parent}:{binary('docket').parent}")
    lines = [
        "unset AWS_PROFILE AWS_SESSION_TOKEN",
        *[f"export {name}={shlex.quote(value)}" for name, value in local.variables.items()],
        f'export PATH={folders}:"$PATH"',
        f'sign() {{ {signer} "$@"; }}',
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
