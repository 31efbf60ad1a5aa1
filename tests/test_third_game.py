"""A game with only the required part runs in PettingZoo, the arena and the trainer."""

import pytest
from pettingzoo.test import api_test

import gofish_env
from gofish_env.registry import GAMES
from tests.support import ROOT

pytestmark = pytest.mark.slow  # A game outside the package is compiled afresh.


@pytest.fixture(scope="module", autouse=True)
def tricks():
    from tests import tricks

    yield tricks
    del GAMES["tricks"]


def thrifty(observation, mask):
    """It takes a trick with the lowest card that does, and otherwise plays its lowest."""
    led, cards = gofish_env.read_observation(observation, "tricks")["led"], mask.nonzero()[0]
    return min(cards, key=lambda card: (card < led.argmax(), card))


def test_pettingzoo_accepts_it():
    api_test(gofish_env.env(rules="tricks,hand_size=3"), num_cycles=50)


def test_the_arena_tells_a_good_policy_from_random_play():
    assert gofish_env.evaluate("random", "random", rules="tricks", games=2000).interval[0] < 0.5
    assert gofish_env.evaluate(thrifty, "random", rules="tricks", games=2000).interval[0] > 0.55


def test_the_trainer_learns_it():
    policy = gofish_env.learn.train(rules="tricks", steps=300_000, quiet=True)
    assert gofish_env.evaluate(policy, "random", games=2000).interval[0] > 0.58


def test_what_needs_an_optional_part_says_so():
    with pytest.raises(ValueError, match="this needs a wording, and the game 'tricks' has none"):
        gofish_env.env(rules="tricks", render_mode="ansi")


def test_the_architecture_page_links_it_and_it_is_short():
    assert "tests/tricks.py" in (ROOT / "docs/architecture.md").read_text()
    assert len((ROOT / "tests/tricks.py").read_text().splitlines()) < 150
