"""A bot's name stands for that bot in whichever game it is asked to play."""

import pytest

from gofish_env import Policy, PolicyError, Pool, evaluate, load_policy, tournament

NEWEST = {"standard": "champion-v1", "literature": "champion-v1"}


class Wrapped(Policy):
    encoding = "summary"

    def __init__(self):
        self.inner = load_policy("champion")

    def act(self, turns):
        return turns.sample(self.inner.probabilities(turns))


@pytest.mark.parametrize("rules", NEWEST)
def test_bare_champion_is_the_newest_and_results_record_its_version(rules):
    bare, versioned = (
        evaluate(name, Pool([name, "memory"]), rules=rules, games=4)
        for name in ("champion", NEWEST[rules])
    )
    assert bare == versioned
    assert (bare.policy, bare.against) == (NEWEST[rules], f"pool({NEWEST[rules]}, memory)")
    assert load_policy("champion", rules=rules).name == NEWEST[rules]


@pytest.mark.parametrize("rules", NEWEST)
def test_a_policy_that_is_built_on_a_name_gets_the_bot_of_the_game(rules):
    assert evaluate(Wrapped(), "random", rules=rules, games=10).hit_rate > 0.3


def test_a_function_that_returns_a_name_gives_every_seat_the_bot_of_the_game():
    made, named = (
        evaluate(each, "memory", rules="literature", games=4)
        for each in (lambda: "belief", "belief")
    )
    assert (made.asks, made.hits) == (named.asks, named.hits)


def test_a_bot_that_was_loaded_for_one_game_is_refused_in_the_other():
    with pytest.raises(PolicyError, match="memory plays Literature"):
        evaluate(load_policy("memory", rules="literature"), rules="standard")


def test_renaming_a_bot_leaves_the_next_one_its_name():
    load_policy("memory", rules="standard").name = "mine"
    assert load_policy("memory", rules="standard").name == "memory"


def test_a_tournament_refuses_one_bot_under_two_names():
    with pytest.raises(ValueError, match="two policies are called 'champion-v1'"):
        tournament(["champion", "champion-v1"], games=10)
