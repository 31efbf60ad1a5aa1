import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gofish_env import read_observation
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import store_of
from gofish_env.go_fish.observations.summary import HABITS
from tests.support import FIVE, TWO, A, K, any_rules, played, position, seeds


def observed(game, seat, name="summary"):
    return find_encoding(name, None).observations(store_of(game), np.array([seat]))[0][0]


def test_it_counts_how_each_player_has_been_asking():
    game = position("5 A K", "K 2 3", pond="9 5 8 7 6")
    game.ask(1, FIVE)  # Seat 0 shows fives, and seat 1 then draws one.
    game.ask(0, TWO)  # Seat 1 passes over fives.
    game.ask(1, A)  # Seat 0 passes over twos.
    game.ask(0, FIVE)  # A sure hit, taken late. It passes over aces.
    game.ask(0, FIVE)  # A repeat, and a sure miss. It passes over aces again.
    seen = read_observation(observed(game, 1), game.rules, "summary")
    assert seen["asked"][0, [TWO, FIVE, K]].tolist() == [1, 2, 0]
    assert seen["since_asked"][0, [TWO, FIVE, K]].tolist() == [3, 1, 0]
    assert seen["passed_over"][0, [A, FIVE, K]].tolist() == [2, 1, 0]
    assert seen["since_passed_over"][0, [A, FIVE, K]].tolist() == [1, 3, 0]
    assert [seen[name][0] for name in HABITS] == [3, 0, 1, 1, 1, 2]
    assert [seen[name][1] for name in HABITS] == [2, 0, 0, 0, 0, 2]


@given(any_rules(), seeds, st.integers(0, 200))
def test_it_starts_with_the_tracked_observation_and_stays_in_bounds(rules, seed, asks):
    game = played(rules, seed, asks)
    whole, tracked = observed(game, 1), observed(game, 1, "tracked")
    np.testing.assert_equal(whole[: len(tracked)], tracked)
    assert (whole >= 0).all() and (
        whole <= find_encoding("summary", None).upper_bounds(rules)
    ).all()
