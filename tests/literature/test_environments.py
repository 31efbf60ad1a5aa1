"""Literature in each environment."""

from functools import partial

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

import gofish_env
from gofish_env import GameBatch, IllegalAskError, play_out
from gofish_env.literature import Game, Rules
from tests.literature.support import dealt

pytestmark = pytest.mark.filterwarnings("error")
OPTIONS = [
    {"rules": "literature"},
    {"rules": "literature", "num_players": 4, "observation": "history:64", "reward": "sets"},
    {"rules": Rules(8, auto_claim=True), "observation": "sorted", "on_illegal": "random"},
    {"rules": "canadian_fish", "observation": "history"},
    {"rules": "club", "observation": "summary"},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_pettingzoo_accepts_it(options):
    api_test(gofish_env.env(**options))
    seed_test(lambda: gofish_env.env(**options))
    parallel_api_test(gofish_env.parallel_env(**options))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_gymnasium_accepts_it(options):
    check_env(gym.make("gofish_env:Literature-v1", **options).unwrapped)


def test_pettingzoos_render_test_passes():
    render_test(partial(gofish_env.env, rules="literature"))


def test_a_parallel_game_played_unmasked_warns_only_at_the_next_reset():
    envs = [gofish_env.parallel_env(rules="literature") for _ in range(2)]
    parallel_seed_test(iter(envs).__next__)
    with pytest.warns(gofish_env.IllegalAskWarning, match="ignoring the action mask"):
        envs[0].reset()


@pytest.mark.parametrize("observation", ["tracked", "sorted"])
def test_stable_baselines_accepts_it(observation):
    check_env = pytest.importorskip("stable_baselines3.common.env_checker").check_env
    check_env(gym.make("gofish_env:Literature-v1", observation=observation))


@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_pettingzoos_registry_makes_it(kind):
    env = pettingzoo.make(kind, "gofish_env/literature-v1", num_players=8)
    assert env.unwrapped.rules == Rules(8)


def test_a_team_shares_the_reward_for_a_set_once_its_last_holder_is_named():
    env = gofish_env.env(rules="literature", reward="sets")
    env.reset(options={"owners": dealt("000024").owners})
    env.step(144)  # Claim set 0,
    env.step(153)  # name the teammate two seats on,
    assert not any(env.rewards.values()) and env.agent_selection == "player_0"
    env.step(154)  # and then the one four seats on.
    assert list(env.rewards.values()) == [1, -1, 1, -1, 1, -1]


@pytest.mark.parametrize("leads", [True, False])
def test_both_teams_lose_a_game_that_reaches_the_cap(leads):
    env = gofish_env.env(rules=Rules(max_asks=1))
    env.reset(options={"owners": dealt("000000", "024024").owners})
    for action in [144, 7] if leads else [7]:
        env.step(action)
    assert env.game.scores == [leads, 0] and all(env.truncations.values())
    assert set(env.rewards.values()) == {-1}
    assert {info["win_share"] for info in env.infos.values()} == {0}


def test_a_game_in_an_environment_is_played_only_by_its_steps():
    env = gofish_env.env(rules="literature", on_illegal="raise")
    env.reset(seed=0)
    with pytest.raises(IllegalAskError, match="belongs to an environment"):
        env.game.claim(0, [0] * 6)
    with pytest.raises(IllegalAskError, match="named only in a claim"):
        env.step(152)


def test_partners_and_opponents_take_their_own_seats():
    def win_share(partners, opponents):
        envs = gym.make_vec("gofish_env:Literature-v1", 32, partners=partners, opponents=opponents)
        _, info = envs.reset(seed=0)
        rewards = []
        while len(rewards) < 100:
            _, reward, ended, _, info = envs.step(info["action_mask"].argmax(axis=1))
            rewards.extend(reward[ended])
        return (np.mean(rewards) + 1) / 2

    assert win_share("belief", "random") > 0.7 > 0.1 > win_share("random", "belief")


@pytest.mark.parametrize("observation", ["tracked", "sorted", "history"])
def test_a_batch_plays_a_bots_choices_within_its_space(observation):
    batch = GameBatch("literature", 16, 0, observation=observation, on_illegal="raise")
    space = gym.make("gofish_env:Literature-v1", observation=observation).observation_space
    step, ended = batch.reset(), 0
    for _ in range(200):
        actions = batch.choose("belief")
        assert step.action_mask[np.arange(16), actions].all()
        step = batch.step(actions)
        assert (step.observation >= 0).all() and (step.observation <= space.high).all()
        assert not step.rewards.sum(axis=1).any()
        ended += step.terminated.sum()
    assert ended >= 16


def test_play_out_finishes_resampled_games():
    worlds = [Game(seed=1).resample(0, seed) for seed in range(50)]
    sets = play_out(worlds, ["memory", "random"] * 3)
    assert sets.shape == (50, 2) and sets.sum(axis=1).max() == 8 and sets[:, 0].mean() > 6
