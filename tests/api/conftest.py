"""Every test that takes `site` or `api` runs twice: on SQLite, and on the stack in MiniStack."""

import contextlib

import pytest

from sites import Deployment, Server
from stacktools.standins import run_standins


@pytest.fixture(scope="session", params=[Server, Deployment], ids=["sqlite", "ministack"])
def site(request, tmp_path_factory):
    with run_standins() as standins, contextlib.ExitStack() as closing:
        yield request.param(standins, tmp_path_factory.mktemp("site"), closing)


@pytest.fixture(scope="session")
def api(site):
    return site.client(name="suite")
