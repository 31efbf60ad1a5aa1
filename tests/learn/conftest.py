import pytest


@pytest.fixture
def short_curves(monkeypatch):
    monkeypatch.setattr("gofish_env.learn.run.CURVE_GAMES", 20)
