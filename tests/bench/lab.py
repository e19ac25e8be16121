"""What every benchmark works with."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from stacktools.emulator import run_emulator
from stacktools.office import Office
from stacktools.stack import deploy_in_place
from stacktools.standins import run_standins

PEERS = Path(__file__).parent / "peers"

#: For a program that needs no service. It leaves out the user's own model and books.
PLAIN = {"PATH": os.environ["PATH"], "DOCKET_OCR_MODELS": "none", "ORT_DISABLE_TELEMETRY": "1"}


@dataclass(frozen=True)
class Lab:
    scratch: Path
    #: Has the peers installed.
    python: Path
    lambda_emulator: Path
    ocr_models: Path
    corpus: Path | None


@contextlib.contextmanager
def fresh_office(ocr_models: Path | None = None) -> Iterator[Office]:
    """template.yaml on an emulator of its own."""
    with (
        TemporaryDirectory() as folder,
        run_emulator(Path(folder)) as emulator,
        run_standins() as standins,
    ):
        parameters = {"SlackApiUrl": standins.settings["api_url"]}
        variables = {"DOCKET_OCR_MODELS": str(ocr_models or "none")}
        yield Office.open(deploy_in_place(emulator, "bench", parameters, variables), standins)


def function_environment(office: Office) -> dict[str, str]:
    """Lets a program that is started by hand use the stack as its ingress does."""
    emulator, name = office.stack.emulator, office.stack.resources["Ingress"]
    function = emulator.client("lambda").get_function_configuration(FunctionName=name)
    variables: dict[str, str] = function["Environment"]["Variables"]
    return PLAIN | variables | emulator.aws_variables
