"""A program written against a release gets the same results from this one."""

import json
import pkgutil

import pytest

from tests.seeded_play import run, trajectories
from tests.support import SAMPLES

RELEASED = json.loads((SAMPLES / "release-0.1.0.json").read_text())
TRAJECTORIES = trajectories()


@pytest.mark.parametrize("name", TRAJECTORIES)
def test_seeded_play_is_unchanged(name):
    assert run(TRAJECTORIES[name]) == RELEASED["trajectories"][name]


@pytest.mark.parametrize(
    "path",
    [
        "game.rules:Rules",
        "learn.sb3_policy:RankSharedPolicy",
        "envs.single:GoFishEnv",
        "envs.vector:GoFishVectorEnv",
        "envs.aec:env",
        "envs.aec:parallel_env",
        "cli.main:main",
    ],
)
def test_a_path_that_is_written_into_files_and_registries_still_imports(path):
    assert callable(pkgutil.resolve_name(f"gofish_env.{path}"))
