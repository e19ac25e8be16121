"""What every benchmark works with."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from stacktools.office import Office, run_office

PEERS = Path(__file__).parent / "peers"

#: For a program that needs no service. It leaves out the user's own model and books.
PLAIN = {
    "PATH": os.environ["PATH"],
    "DOCKET_RATES_URL": "none",
    "DOCKET_OCR_MODELS": "none",
    "ORT_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Lab:
    scratch: Path
    #: Has the peers installed.
    python: Path
    lambda_emulator: Path
    ocr_models: Path
    corpus: Path | None
    #: In the larger of the books that are compared.
    records: int


def fresh_office(ocr_models: Path | None = None) -> contextlib.AbstractContextManager[Office]:
    return run_office("bench", {"DOCKET_OCR_MODELS": str(ocr_models or "none")})


def function_environment(office: Office) -> dict[str, str]:
    """Lets a program that is started by hand use the stack as its ingress does."""
    emulator, name = office.stack.emulator, office.stack.resources["Ingress"]
    function = emulator.client("lambda").get_function_configuration(FunctionName=name)
    variables: dict[str, str] = function["Environment"]["Variables"]
    return PLAIN | variables | emulator.aws_variables
