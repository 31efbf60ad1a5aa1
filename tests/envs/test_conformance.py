"""The libraries' own checkers, with every warning an error."""

import gymnasium as gym
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import (
    api_test,
    parallel_api_test,
    render_test,
    seed_test,
)

import gofish_env
from tests.support import TABLES

pytestmark = pytest.mark.filterwarnings("error")
OPTIONS = [{"rules": preset, "num_players": players} for preset, players in TABLES]
OPTIONS += [
    {"num_players": players, "observation": observation, "reward": "books", "on_illegal": policy}
    for players, policy in [(2, "refuse"), (6, "random")]
    for observation in ("recent", "sorted", "history", "history:16", "summary")
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_pettingzoo_accepts_every_table(options):
    api_test(gofish_env.env(**options))
    seed_test(lambda: gofish_env.raw_env(**options))
    parallel_api_test(gofish_env.parallel_env(**options))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_gymnasium_accepts_every_table(options):
    check_env(gym.make("gofish_env:GoFish-v0", **options).unwrapped)


def test_pettingzoos_render_test_passes():
    render_test(gofish_env.env)


@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_pettingzoos_registry_makes_it(kind):
    assert len(pettingzoo.make(kind, "gofish_env/gofish-v0", num_players=5).possible_agents) == 5
