"""A short form of each recipe in training/."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT, python

slow, extras = pytest.mark.slow, pytest.mark.extras


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("sb3_maskable_ppo.py --steps 20000", marks=slow),
        pytest.param("sb3_maskable_ppo.py --steps 20000 --env gym", marks=slow),
        pytest.param("rllib_multi_agent.py --steps 8000", marks=extras),
        pytest.param("tianshou_dqn.py --steps 20000", marks=extras),
        pytest.param("torchrl_ppo.py --steps 5000", marks=extras),
    ],
)
def test_a_recipe_learns_to_beat_random(command):
    executable = ROOT / ".venv-rllib/bin/python" if "rllib" in command else sys.executable
    printed = python(*command.split(), cwd=ROOT / "training", executable=executable)
    assert lowest_share(printed, "random") > 25


def lowest_share(printed, opponents):
    return float(re.search(rf"against {opponents}: win share \S+ \(([\d.]+)%", printed)[1])


@slow
def test_the_search_recipe_beats_random_in_a_tournament():
    printed = python("training/determinised_search.py", "--games", 20, "--worlds", 8)
    assert lowest_share(printed, "random") > 25 and "Search against memory" in printed


@extras
def test_the_cloning_recipe_learns_to_beat_memory():
    assert lowest_share(python("training/clone_champion.py", "--steps", 50_000), "memory") > 25


@slow
def test_the_champions_recipe_runs(tmp_path):
    printed = python("training/champion.py", "--scale", 0.0005, "--out", tmp_path)
    assert "against memory" in printed and (tmp_path / "round-3" / "policy.npz").is_file()


@slow
def test_the_recipe_of_literatures_bots_runs(tmp_path):
    printed = python("training/literature_champion.py", "--scale", 1e-5, "--out", tmp_path)
    assert printed.count("against belief") == 5 and (tmp_path / "champion/policy.npz").is_file()


@extras
def test_openenvs_own_client_plays_the_served_text_environment():
    executable = ROOT / ".venv-openenv/bin/python"
    command = [executable, "training/openenv_server.py", "--port", "0", "--prompt", "notes"]
    asks_for_web = os.environ | {"ENABLE_WEB_INTERFACE": "true"}
    with subprocess.Popen(
        command, cwd=ROOT, env=asks_for_web, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            address = next(filter(None, found))[0]
            printed = python("tests/openenv_client.py", address, executable=executable)
        finally:
            server.terminate()
    assert len(re.findall(r"finished with -?1.0 \['episode_id', 'step_count'\]", printed)) == 2
    assert printed.endswith("web 404\ndocs 404\nredoc 404\n")
