import os

import pytest


@pytest.fixture
def short_curves(monkeypatch):
    """A run's curve has few games a point, and an empty picture."""
    from gofish_env.learn import run

    def short(policy, opponent, players, games, seed, rules, evaluate=run.evaluate):
        return evaluate(policy, opponent, players, min(games, 2), seed, rules=rules)

    monkeypatch.setattr(run, "evaluate", short)
    for module in "recorder", "sweeps":
        monkeypatch.setattr(f"gofish_env.learn.{module}.plot_folders", lambda x, *_: x.touch())


@pytest.fixture
def no_export(monkeypatch):
    """A run's policy.onnx holds some random bytes, since exporting takes seconds."""
    monkeypatch.setattr("gofish_env.learn.modules.ModulePolicy.exported", lambda _: os.urandom(8))
