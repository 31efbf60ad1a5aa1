import logging

import pytest

from tests.web.support import running


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("tables")) as site:
        yield site


@pytest.fixture(autouse=True)
def no_traceback_in_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("uvicorn"), "propagate", True)
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info]
