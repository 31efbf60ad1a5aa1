from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import gofish_env
from gofish_env import Game, GameBatch, Rules, choose, load_policy, read_observation
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import store_of
from gofish_env.go_fish.observations.sorted import ENCODING, rank_orders
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import games_seen
from tests.support import FIVE, NINE, A, K, Q, any_rules, played, position, seeds


def shown(game, seat):
    (observation,), (mask,) = find_encoding("sorted", None).observations(
        store_of(game), np.array([seat])
    )
    return observation, mask


def order_for(game, seat):
    return rank_orders(store_of(game), np.array([seat]))[0].tolist()


def test_held_ranks_come_first_with_a_sure_hit_before_the_rank_held_most():
    game = position("K 5 A A A", "K K 2 3 4", pond="9 8")
    game.ask(1, FIVE)  # A miss, and seat 0 draws a nine.
    game.ask(0, K)  # Seat 1 takes the king.
    assert order_for(game, 0)[:4] == [A, FIVE, NINE, K]  # The five is known, and the nine is not.
    assert order_for(game, 1)[0] == K
    game = position("Q 5 A A A", "5 K K K 4", "Q Q Q 6 7", pond="9 8")
    game.ask(2, FIVE)  # A miss, but now seat 1 knows where a five is.
    assert order_for(game, 1)[0] == FIVE


@given(any_rules(), seeds, st.integers(0, 40), st.randoms())
def test_renaming_the_ranks_changes_no_observation(rules, seed, asks, chance):
    game, names = played(rules, seed, asks), list(range(rules.num_ranks))
    chance.shuffle(names)
    twin = Game(rules, deck=[names[rank] for rank in game.deck])
    for event in game.history():
        if event.kind == "ask":
            twin.ask(event.target, names[event.rank])
    for seat in range(rules.num_players):
        np.testing.assert_equal(shown(game, seat), shown(twin, seat))
        assert (shown(game, seat)[0] <= find_encoding("sorted", None).upper_bounds(rules)).all()


@given(any_rules(), seeds, st.integers(0, 40))
def test_it_holds_the_facts_of_the_view_in_the_order_of_the_actions(rules, seed, asks):
    game = played(rules, seed, asks)
    assume(not game.over)
    view = game.view(game.current)
    observation, mask = shown(game, game.current)
    (order,), fields = (
        rank_orders(store_of(game)),
        read_observation(observation, rules, "sorted"),
    )
    np.testing.assert_allclose(fields["hand"], view.hand[order] / 3, atol=1e-6)
    np.testing.assert_allclose(
        fields["known"], (view.known / (view.known + 1))[:, order], atol=1e-6
    )
    possible = view.possible / (view.possible + 2)
    np.testing.assert_allclose(fields["possible"], possible[:, order], atol=1e-6)
    asks = {
        (
            (game.current + 1 + action // rules.num_ranks) % rules.num_players,
            order[action % rules.num_ranks],
        )
        for action in np.flatnonzero(mask)
    }
    assert asks == set(game.legal_asks())


def test_an_agent_that_always_takes_the_first_action_shows_no_favourite_rank():
    game, first = position("A 5 Q", "2 3 4"), load_policy(lambda *_: 0, observation="sorted")
    batch = GameBatch(game.rules, 900, seed=0, observation="sorted", keep_games=True)
    batch.reset(options={"deck": game.deck})
    batch.step(np.zeros(900, int))
    stepped = Counter(batch.game(row).history()[0].rank for row in range(900))
    called = Counter(choose(first, game, seed)[1] for seed in range(900))
    for ranks in stepped, called:
        assert ranks.keys() == {A, FIVE, Q} and min(ranks.values()) > 250


def test_tied_ranks_share_a_policys_stated_chances():
    class First(gofish_env.Policy):
        encoding = "sorted"

        def act(self, turns):
            return [0] * len(turns)

        def probabilities(self, turns):
            return np.eye(13)[[0]]

    game = position("A A 5 5 Q", "2 3 4 6 7")
    shown = First().probabilities(turns := turn_in(game, First(), 0))
    (chances,) = ENCODING.true_probabilities(games_seen(turns), shown)
    assert chances.tolist() == [0.5 * (rank in (A, FIVE)) for rank in range(13)]


def test_it_cannot_be_mistaken_for_the_tracked_observation():
    with pytest.raises(ValueError, match=r"a tracked observation .* is an array of 85 numbers"):
        read_observation(shown(Game(seed=0), 0)[0], Rules())
