"""What users of Gymnasium and PettingZoo expect of any environment."""

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

import gofish_env
from gofish_env import Rules
from tests.support import some_legal

MAKERS = [lambda: gym.make("GoFish-v0"), lambda: gym.make_vec("GoFish-v0", 3)]


@pytest.mark.parametrize("make", MAKERS)
def test_np_random_follows_the_seed(make):
    env = make()
    env.reset(seed=7)
    assert env.np_random_seed == 7
    assert env.np_random.random() == np.random.default_rng(7).random()


@pytest.mark.parametrize("make", MAKERS)
def test_np_random_seed_repeats_a_game_that_was_given_no_seed(make):
    env = make()
    first = env.reset()
    np.testing.assert_equal(make().reset(seed=env.np_random_seed), first)


def test_call_and_get_attr_answer_for_each_game():
    envs = gym.make_vec("GoFish-v0", 3, num_players=4, render_mode="ansi")
    _, info = envs.reset(seed=0)
    np.testing.assert_equal(np.stack(envs.call("action_masks")), info["action_mask"])
    assert envs.call("render") == envs.render()
    assert envs.get_attr("rules") == (Rules(4),) * 3
    assert envs.get_attr("action_space") == (envs.single_action_space,) * 3
    with pytest.raises(AttributeError, match="not 'gravity'"):
        envs.get_attr("gravity")


def test_a_spec_with_rules_survives_json():
    rules = Rules(3, num_ranks=7, give="one")
    spec = EnvSpec.from_json(gym.make("GoFish-v0", rules=rules).spec.to_json())
    assert gym.make(spec).unwrapped.rules == gym.make_vec(spec, 2).rules == rules


def test_max_cycles_gives_the_turn_based_form_that_many_steps_for_each_seat():
    env = pettingzoo.make("aec", "gofish_env/gofish-v0", max_cycles=4, num_players=3)
    for _ in range(2):
        env.reset(seed=0)
        for _ in range(12):
            assert not any(env.truncations.values())
            env.step(some_legal(*env.last()[0].values()))
        assert all(env.truncations.values()) and env.game.truncated
        assert not any(env.terminations.values())


def test_max_cycles_gives_the_parallel_form_that_many_steps():
    env = gofish_env.parallel_env(3, max_cycles=4)
    env.reset(seed=0)
    cut_off = [all(env.step(dict.fromkeys(env.agents, 0))[3].values()) for _ in range(4)]
    assert cut_off == [False, False, False, True] and not env.agents
