import pytest


@pytest.fixture
def short_curves(monkeypatch):
    """A run's curve has few games a point, and an empty picture."""
    from gofish_env.learn import run

    def short(policy, opponent, players, games, seed, rules, evaluate=run.evaluate):
        return evaluate(policy, opponent, players, min(games, 8), seed, rules=rules)

    monkeypatch.setattr(run, "evaluate", short)
    monkeypatch.setattr("gofish_env.learn.recorder.plot_folders", lambda path, *_: path.touch())
