import numpy as np
from hypothesis import given, settings

from gofish_env import Game, Rules, read_observation
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import store_of
from tests.support import FIVE, TWO, A, K, any_rules, position, random_play, seeds


@settings(max_examples=400)
@given(any_rules(), seeds)
def test_cards_are_conserved_and_what_the_table_knows_is_true(rules, seed):
    for game in random_play(Game(rules, seed=seed), seed):
        view, hands = game.view(0), game.hands
        pond = np.bincount(game.deck[rules.deck_size - game.pond_size :], minlength=rules.num_ranks)
        assert (hands.sum(axis=0) + pond == view.in_play).all()
        assert view.in_play.sum() + rules.book_size * game.books.sum() == rules.deck_size
        assert (view.hand_sizes == hands.sum(axis=1)).all()
        assert (view.known >= 0).all() and (view.known <= hands).all()
        assert (hands - view.known <= view.possible).all()
        window = store_of(game).games["public"][0]["window"][: rules.num_players, : rules.num_ranks]
        unknown = view.hand_sizes - view.known.sum(axis=1)
        assert (view.possible <= window).all() and (window <= unknown[:, None]).all()


def test_an_ask_shows_one_card_and_go_fish_rules_the_rank_out():
    game = position("A A 2", "K Q J", pond="5")
    game.ask(1, A)
    view = game.view(1)
    assert (view.known[1, A], view.known[0, A], view.possible[0, A]) == (1, 0, 0)
    assert view.possible[1, A] == 2  # The missed draw cannot be an ace.
    assert view.possible[1, FIVE] == 3


def test_a_secret_draw_opens_a_ruled_out_rank_again():
    game = position("A 2", "K Q", pond="5 6")
    game.ask(1, A)
    game.ask(0, K)
    assert game.view(0).possible[1, A] == 1


def test_an_ask_that_gives_the_newest_card_away_rules_it_out_for_other_ranks():
    game = position("A 2", "K Q", pond="A 7 2 8")
    game.ask(1, A)  # a catch
    game.ask(1, TWO)  # Seat 1 has now denied aces and twos.
    game.ask(0, K)  # It draws a two,
    game.ask(1, 6)
    assert game.view(0).possible[1, A] == 1
    game.ask(0, TWO)  # and asks with it, so that card is no ace.
    assert game.view(0).possible[1, A] == 0


def test_a_view_counts_seats_from_its_own():
    game = position("A 2", "K Q", "A A", refill="on_turn")
    game.ask(2, A)
    view = game.view(1)
    assert (view.hand_sizes.tolist(), view.to_move, view.known[2, A]) == ([2, 0, 4], 2, 3)


@given(any_rules(), seeds)
def test_the_tracked_observation_is_the_view_by_field_name(rules, seed):
    seat = seed % rules.num_players
    for game in random_play(Game(rules, seed=seed), seed):
        (observation,), _ = find_encoding("tracked", None).observations(
            store_of(game), np.array([seat])
        )
        fields, view = read_observation(observation, rules), game.view(seat)
        assert fields.pop("to_move").tolist() == [
            place == view.to_move for place in range(rules.num_players)
        ]
        for name, values in fields.items():
            assert np.array_equal(values, getattr(view, name)), name


def test_a_batch_of_observations_reads_by_field_name():
    assert read_observation(np.zeros((5, 143)), Rules(4))["known"].shape == (5, 4, 13)
