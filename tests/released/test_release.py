"""A program written against a release gets the same results from this one."""

import json
import pkgutil

import pytest

from tests.released.behaviour import interface, run, trajectories
from tests.support import SAMPLES

RELEASED = json.loads((SAMPLES / "release-0.1.0.json").read_text())
# These stood for options that are now spelt out.
OPEN_ENDED = [["args", "VAR_POSITIONAL", "required"], ["options", "VAR_KEYWORD", "required"]]
TRAJECTORIES = trajectories()


@pytest.mark.parametrize("name", RELEASED["trajectories"])
def test_seeded_play_is_unchanged(name):
    assert run(TRAJECTORIES[name]) == RELEASED["trajectories"][name]


def test_every_name_argument_and_flag_is_still_offered():
    today = interface()
    for name, released in RELEASED["interface"].items():
        assert name in today
        positional = [each for each in released if each[1] == "POSITIONAL_OR_KEYWORD"]
        assert today[name][: len(positional)] == positional, name
        assert [each for each in released if each not in today[name] + OPEN_ENDED] == [], name
        added = [each for each in today[name] if each not in released]
        assert all(default != "required" or "VAR" in kind for _, kind, default in added), name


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
