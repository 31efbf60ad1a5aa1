import json
from textwrap import dedent

import pytest

from gofish_env.arena.result_files import from_json
from gofish_env.policies.process import Process
from tests.contest.agents import HEAD


@pytest.fixture
def enter(tmp_path):
    def write(**sources):
        for name, source in sources.items():
            (tmp_path / "class" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "class" / name / "agent.py").write_text(HEAD + dedent(source))

    return write


@pytest.fixture
def contest(gofish):
    def run(flags=""):
        code, out, err = gofish(f"contest class --games 10 --json - --workers 2 {flags}")
        assert code == 0, err
        saved = json.loads(out)
        standings = {each["name"]: each for each in saved["standings"]}
        return standings, saved["tournament"] and from_json(saved["tournament"])

    return run


@pytest.fixture
def requests(monkeypatch):
    """All that is sent to any entry: (its process, the request)."""
    sent, ask = [], Process.ask
    monkeypatch.setattr(Process, "ask", lambda *given: sent.append(given[:2]) or ask(*given))
    return sent
