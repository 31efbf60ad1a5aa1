"""A short form of each recipe in training/."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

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
@pytest.mark.parametrize(
    ("recipe", "tag", "sign"),
    [("mappo.py", "train/explained_variance", 1), ("belief_head.py", "loss/belief", -1)],
)
def test_a_methods_head_learns_and_its_agent_is_saved_as_a_bot(recipe, tag, sign, tmp_path):
    printed = python(f"training/{recipe}", "--steps", 33_000, "--curve-games", 2, "--out", tmp_path)
    first, *_, last = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars(tag)
    assert sign * (last.value - first.value) > 0.05
    assert "against belief" in printed and (tmp_path / "policy.npz").is_file()


@extras
def test_torchrls_mappo_keeps_a_team_that_beats_belief():
    assert lowest_share(python("training/torchrl_mappo.py", "--steps", 2000), "belief") > 50


@slow
def test_the_fine_tuned_champion_stays_near_its_start():
    printed = python("training/kl_fine_tune.py", "--steps", 30_000)
    assert lowest_share(printed, "memory") > 52 and lowest_share(printed, "champion-v1") > 46


@pytest.mark.parametrize("recipe", ["mappo", "belief_head", "kl_fine_tune", "torchrl_mappo"])
def test_a_method_fits_on_one_screen(recipe):
    assert len((ROOT / "training" / f"{recipe}.py").read_text().splitlines()) < 60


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
    printed = python("training/literature_ladder.py", "--scale", 1e-5, "--out", tmp_path)
    assert printed.count("against belief") == 5 and (tmp_path / "champion/policy.npz").is_file()


@slow
def test_the_recipes_of_literatures_champion_and_its_belief_run(tmp_path):
    printed = python("training/literature_champion.py", "--scale", 1e-6, "--out", tmp_path)
    assert "against champion-v0" in printed and (tmp_path / "league/policy.npz").is_file()
    out = tmp_path / "belief.npz"
    python("training/literature_belief.py", "--positions", 1, "--out", out)
    in_package = ROOT / "gofish_env/literature/learned_belief.constants.npz"
    with np.load(out) as fitted, np.load(in_package) as shipped:
        assert {k: v.shape for k, v in fitted.items()} == {k: v.shape for k, v in shipped.items()}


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
