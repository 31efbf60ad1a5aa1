import inspect
from functools import partial

import gymnasium as gym
import pettingzoo
import pytest

import gofish_env
from gofish_env import Rules

MAKERS = [
    gofish_env.env,
    gofish_env.parallel_env,
    gofish_env.GameBatch,
    lambda **options: gym.make("GoFish-v0", **options),
    lambda **options: gym.make_vec("GoFish-v0", 2, **options),
]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("obsevation", r"unknown option 'obsevation' \(did you mean 'observation'\?\)"),
        ("num_player", "did you mean 'num_players'"),
        ("hand_size", r"pass rules=Rules\(hand_size=...\)"),
    ],
)
def test_a_misspelt_option_is_named_with_the_nearest_match(make, option, message):
    with pytest.raises(TypeError, match=message) as caught:
        make(**{option: 3})
    assert "__init__" not in str(caught.value)


def test_an_option_of_another_environment_is_refused():
    with pytest.raises(TypeError, match="this environment has no option 'threads'"):
        gofish_env.env(threads=2)


def test_help_shows_each_option_with_its_default_and_meaning():
    assert inspect.signature(gofish_env.GameBatch).parameters["reward"].default == "win"
    assert "threads: Threads to step on." in gofish_env.GameBatch.__init__.__doc__


def test_a_seed_or_a_command_lines_reward_gets_the_way_to_give_it():
    with pytest.raises(TypeError, match=r"in reset\(seed=...\)\.$"):
        gofish_env.env(seed=5)
    with pytest.raises(ValueError, match="give weights as a dict"):
        gofish_env.env(reward="win=0.5,books=0.5")


@pytest.mark.parametrize(
    ("name", "text", "rules"), [("GoFish", "v1", "literature"), ("Literature", "v0", Rules())]
)
def test_an_id_refuses_the_other_games_rules(name, text, rules):
    for make in (
        partial(gym.make, f"{name}-v0"),
        partial(gym.make_vec, f"{name}-v0", 2),
        partial(gym.make, f"{name}Text-{text}"),
        partial(pettingzoo.make, "aec", f"gofish_env/{name.lower()}-v0"),
        partial(pettingzoo.make, "parallel", f"gofish_env/{name.lower()}-v0"),
    ):
        with pytest.raises(ValueError, match="use the other game's ID"):
            make(rules=rules)
