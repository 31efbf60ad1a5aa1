import logging

import pytest

from gofish_env.web import services
from tests.web.browsing import Visitors, chromium
from tests.web.support import running


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("tables")) as site:
        yield site


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visitors(browser, site):
    visitors = Visitors(browser, site.url)
    yield visitors
    visitors.close()
    assert visitors.faults == []


@pytest.fixture
def stacked(monkeypatch):
    def deal(game):
        monkeypatch.setattr(services, "new_game", lambda rules, seed: game.copy())

    return deal


@pytest.fixture(autouse=True)
def no_traceback_in_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("uvicorn"), "propagate", True)
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info]
