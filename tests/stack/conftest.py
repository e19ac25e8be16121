"""template.yaml on MiniStack with IAM enforced, running the real function binaries."""

import contextlib
import itertools
import signal

import pytest

from stacktools.emulator import run_emulator
from stacktools.office import Office
from stacktools.stack import deploy_in_place
from stacktools.standins import run_standins

_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    # So that a cancelled run still stops the emulator and its functions.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with run_emulator(tmp_path_factory.mktemp("ministack")) as emulator:
        yield emulator


@pytest.fixture
def standins():
    with run_standins() as standins:
        yield standins


@pytest.fixture
def open_office(emulator, standins):
    """Deploys a fresh stack. Keywords are template parameters; `secrets` go to Parameter Store."""

    def open_office(*, secrets=None, variables=None, connected=True, **parameters):
        parameters["SlackApiUrl"] = standins.settings["api_url"]
        variables = {"DOCKET_OCR_MODELS": "none"} | (variables or {})
        stack = deploy_in_place(emulator, f"books{next(_numbers)}", parameters, variables)
        closing.callback(stack.stop_polling)
        stack.stop_schedule()
        stack.allow_plain_http()
        office = Office(stack, standins)
        if connected:
            office.store_slack_secrets()
        for name, value in (secrets or {}).items():
            stack.put_secret(name, value)
        return office

    with contextlib.ExitStack() as closing:
        yield open_office


@pytest.fixture
def office(open_office):
    return open_office()
