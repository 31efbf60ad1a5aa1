"""A short form of each recipe in training/."""

import re
import sys

import pytest

from tests.support import ROOT, python

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "command",
    [
        "sb3_maskable_ppo.py --steps 20000",
        "sb3_maskable_ppo.py --steps 20000 --env gym",
        "torch_self_play.py --steps 50000",
        "rllib_multi_agent.py --steps 8000",
        "tianshou_dqn.py --steps 20000",
        "torchrl_ppo.py --steps 5000",
    ],
)
def test_a_recipe_learns_to_beat_random(command):
    executable = ROOT / ".venv-rllib/bin/python" if "rllib" in command else sys.executable
    printed = python(*command.split(), cwd=ROOT / "training", executable=executable)
    assert float(re.search(r"against random: win share \S+ \(([\d.]+)%", printed)[1]) > 25


def test_the_champions_recipe_runs(tmp_path):
    printed = python("training/champion.py", "--steps", 40_000, "--out", tmp_path / "run")
    assert "against memory" in printed and (tmp_path / "run" / "policy.npz").is_file()
