"""Workers play each policy as it is now, and end with their caller."""

import importlib
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest

from gofish_env import evaluate

pytestmark = pytest.mark.slow

AGENT = """
import os, threading
import numpy as np
SIGN, HOME, LOCK = np.array([{sign}]), os.getpid(), threading.Lock

def play(observation, mask):
    return np.where(mask, SIGN * observation[:13], -99).argmax()

def elsewhere(observation, mask):
    assert os.getpid() != HOME
    return play(observation, mask)
"""


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_agent.py").write_text(AGENT.format(sign=1))
    yield importlib.import_module("my_agent")
    del sys.modules["my_agent"]


def margin(policy, workers=1):
    return evaluate(policy, games=80, workers=workers).book_margin


def test_workers_see_changed_weights_and_reloaded_code(agent):
    with warnings.catch_warnings(action="error", category=UserWarning):
        first = margin(agent.elsewhere, 2)
        assert first == margin(agent.play)
        agent.SIGN[0] = -1
        assert margin(agent.elsewhere, 2) == margin(agent.play) != first
        assert margin(lambda *turn: agent.elsewhere(*turn), 2) == margin(agent.play)
        Path(agent.__file__).write_text(AGENT.format(sign=0))
        assert margin(agent.elsewhere, 2) == margin(agent.play)  # edited, but not yet reloaded
        second = margin(agent.play)
        importlib.reload(agent)
        assert margin(agent.elsewhere, 2) == margin(agent.play) not in (first, second)


def test_workers_see_the_callers_folder_and_environment(tmp_path, monkeypatch):
    def configured(observation, mask):
        sign = int(Path(os.environ["SIGN_FILE"]).read_text())
        return (mask * (99 + sign * observation[:13])).argmax()

    margins = []
    for name in "1", "-1":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("SIGN_FILE", f"sign{name}")
        Path(f"sign{name}").write_text(name)
        margins.append(margin(configured, 2))
        assert margins[-1] == margin(configured)
    assert margins[0] != margins[1]


def test_a_policy_that_cannot_be_sent_is_played_here_with_a_warning(agent):
    agent.SIGN[0], lock = -1, agent.LOCK()

    def locked(*turn):
        with lock:
            return agent.play(*turn)

    def importing(*turn):
        import my_agent

        return my_agent.play(*turn)

    for policy in locked, importing:
        with pytest.warns(UserWarning, match="played in this process alone"):
            assert margin(policy, 2) == margin(agent.play)


def test_a_dead_worker_gets_one_line(tmp_path):
    # In a new process, as joblib can take minutes to notice a death in a pool that it reuses.
    (tmp_path / "crashing.py").write_text("import os\ndef play(*turn):\n    os._exit(3)\n")
    command = [sys.executable, "-m", "gofish_env", "eval", "crashing:play", "--workers", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("error: a worker process died")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_the_workers_end_with_a_tournament_that_is_stopped(tmp_path, name, code):
    (tmp_path / "slow.py").write_text(
        "import os, pathlib, time\n"
        "def play(*turn):\n"
        "    os.getppid = lambda parent=os.getppid(): parent  # as on Windows\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    time.sleep(100)\n"
    )
    start = "from gofish_env.cli.main import main; main()"
    line = [sys.executable, "-c", start, "tournament", "slow:play", "memory", "--workers", "2"]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as command:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        finally:
            command.send_signal(getattr(signal, name))
        err = command.communicate(timeout=60)[1]
    wait_for(lambda: not any(is_running(file.stem) for file in tmp_path.glob("*.pid")))
    assert command.returncode == code and "Traceback" not in err
    assert ("Stopped. It was playing slow:play against memory" in err) == (name == "SIGTERM")
