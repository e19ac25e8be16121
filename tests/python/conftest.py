"""Fixtures for tests of the real `docket` binary. The classes are in `office.py`."""

import pytest

from office import Docket, Slack, StandIns
from stand_in_google import Google


@pytest.fixture
def standins():
    with StandIns() as running:
        yield running


@pytest.fixture
def slack(standins):
    return Slack(standins)


@pytest.fixture
def google(standins, tmp_path):
    return Google(standins, tmp_path)


@pytest.fixture
def docket(tmp_path):
    """The command, on fresh books, with none of this shell's settings."""
    with Docket(tmp_path) as command:
        yield command


@pytest.fixture
def server(docket, slack):
    """`docket serve`, connected to the stand-in Slack."""
    docket.env.update(slack.env)
    return docket.serve()
