import numpy as np
import pytest

from gofish_env import arena_game, evaluate
from tests.arena.test_evaluation import unruly
from tests.support import some_legal


def test_only_the_game_that_is_returned_is_played():
    calls = []

    def counting(observation, mask):
        calls.append(1)
        return some_legal(observation, mask)

    events = arena_game(counting, deal=700, seat=1).game.history()
    assert len(calls) == sum((event.kind, event.seat) == ("ask", 1) for event in events) > 0


@pytest.mark.parametrize("policy", [some_legal, unruly, "champion"])
def test_the_games_are_the_matchs_own_even_if_a_policy_uses_global_generators(policy):
    result = evaluate(policy, games=8)
    games = [
        (s, arena_game(policy, games=8, deal=d, seat=s).game) for d in range(4) for s in (0, 1)
    ]
    assert result.table_asks == sum(e.kind == "ask" for _, g in games for e in g.history())
    assert result.book_margin.mean == np.mean([g.books[s] - g.books[1 - s] for s, g in games])
