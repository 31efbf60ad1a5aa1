"""The beginner's bot."""

import numpy as np
import pytest

from gofish_env import evaluate, load_policy
from gofish_env.literature.actions import to_action
from gofish_env.literature.bots.forgetful import ASKS_IN_MIND
from gofish_env.policies.single_move import turn_in
from tests.literature.support import dealt


@pytest.mark.parametrize("rules", ["literature", "literature,8 players", "club"])
def test_it_is_between_random_and_memory_and_its_games_end(rules):
    above, below = (
        evaluate("forgetful", each, rules=rules, games=20) for each in ("random", "memory")
    )
    assert above.win_share > 0.6 > 0.4 > below.win_share
    assert not (above.illegal_asks or above.cut_off or below.cut_off)


@pytest.mark.parametrize(("asks_since", "remembers"), [(2, True), (ASKS_IN_MIND + 2, False)])
def test_it_takes_back_a_card_only_if_it_went_lately(asks_since, remembers):
    game = dealt("001345", "012222", max_idle_asks=None)
    game.ask(1, 8)
    game.ask(0, 0)  # Seat 1 takes the 2 of clubs.
    for _ in range(asks_since // 2):
        game.ask(0, 8)
        game.ask(1, 8)
    game.ask(0, 8)
    bot = load_policy("forgetful", rules=game.rules)
    (chances,) = bot.probabilities(turn_in(game, bot, seed=0))
    assert np.isclose(chances[to_action(game.rules, 0, "ask", 1, 0)], 1) == remembers
