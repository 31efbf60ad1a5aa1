import numpy as np
import pytest

from gofish_env import PolicyError, Worlds, choose, evaluate, load_policy
from gofish_env.literature import Game, Rules
from gofish_env.literature.bots.search import SearchBot
from tests.literature.support import CLUB, dealt, playing


@pytest.mark.parametrize("rules", [Rules(4), CLUB], ids=str)
def test_it_plays_whole_games_that_repeat_with_their_seed(rules):
    first, second = (evaluate("search:4", "memory", rules=rules, games=2) for _ in range(2))
    assert first.asks == second.asks > 20 and not first.illegal_asks and not first.cut_off


def test_its_move_owes_nothing_to_the_hidden_cards():
    for game in list(map(Game.copy, playing(Rules(), 0)))[:40:8]:
        (twin,) = Worlds.sample(game, 1, seed=1)
        assert twin.owners != game.owners
        assert choose("search:12", twin, seed=0) == choose("search:12", game, seed=0)


def test_it_overrules_a_network_that_would_rather_claim_on_a_wild_guess():
    game = dealt("100003", "111222", "333444")
    game.ask(3, 5)  # Seat 0 now has every low club but the 2, which anyone may have.
    stated = np.zeros((1, 160))
    stated[0, [144, 0]] = 0.6, 0.4  # the claim, and an ask for the 2
    network = load_policy("champion-v1", rules="literature")
    own = network.probabilities
    network.probabilities = lambda turns: stated if turns.action_mask[0, 144] else own(turns)
    assert choose(SearchBot("search", network, 100), game, seed=0) == ("ask", 1, 0)


@pytest.mark.parametrize("name", ["search:0", "search:many", "search:100001"])
def test_a_budget_that_is_out_of_range_is_refused(name):
    with pytest.raises((PolicyError, ValueError), match="search's budget"):
        load_policy(name, rules="literature")
