import copy
import pickle

import numpy as np
import pytest

from gofish_env import Game, IllegalAskError, Rules
from gofish_env.go_fish.events import Event
from tests.support import FIVE, TWO, A, K, hand, played, position, ranks


def test_a_deck_is_dealt_one_card_at_a_time_from_seat_0():
    game = Game(Rules(num_ranks=3, hand_size=2), deck=ranks("A 2 A 3 A A 2 2 2 3 3 3"))
    assert (hand(game, 0), hand(game, 1), game.pond_size) == ("A A", "2 3", 8)


def test_without_a_pond_early_seats_get_the_odd_cards():
    game = Game(Rules.preset("authors", 5), deck=list(range(13)) * 4)
    assert game.hands.sum(axis=1).tolist() == [11, 11, 10, 10, 10]


def test_a_hit_takes_all_of_the_rank_and_keeps_the_turn():
    game = position("A 2 3", "A A K")
    assert game.ask(1, A) == [Event("ask", 0, A, 1, 2)]
    assert (hand(game, 0), hand(game, 1), game.current) == ("A A A 2 3", "K", 0)


def test_give_one_hands_over_a_single_card():
    game = position("A 2 3", "A A K", give="one")
    game.ask(1, A)
    assert (hand(game, 0), hand(game, 1)) == ("A A 2 3", "A K")


def test_a_missed_draw_is_secret_and_passes_the_turn():
    game = position("A 2", "K K", pond="5")
    assert game.ask(1, A) == [Event("ask", 0, A, 1, 0), Event("draw", 0, count=1)]
    assert game.current == 1
    assert [game.history(seat)[-1].rank for seat in (0, 1, None)] == [FIVE, None, None]


def test_a_catch_is_shown_and_keeps_the_turn():
    game = position("A 2", "K K", pond="A")
    assert (game.ask(1, A)[1], game.current) == (Event("catch", 0, A, count=1), 0)


def test_without_lucky_draw_a_catch_is_secret_and_earns_nothing():
    game = position("A 2", "K K", pond="A", lucky_draw=False)
    assert (game.ask(1, A)[1], game.current) == (Event("draw", 0, count=1), 1)


def test_a_book_in_the_deal_goes_down_and_is_not_replaced():
    game = position("A A A A 2", "3 4 5 6 7")
    assert (hand(game, 0), game.books.tolist(), game.pond_size) == ("2", [1, 0], 42)


def test_in_pairs_three_are_a_pair_and_a_spare_and_four_are_two_pairs():
    game = position("A A A 2 3", "K K K K 4", book_size=2)
    assert (hand(game, 0), hand(game, 1), game.books.tolist()) == ("A 2 3", "4", [1, 2])


def test_a_catch_that_completes_a_book_earns_another_turn():
    game = position("A A A 2", "K K Q Q", pond="A")
    game.ask(1, A)
    assert (game.books.tolist(), game.current) == ([1, 0], 0)


def test_catching_the_last_pond_card_earns_another_turn():
    game = position("A A 2", "A 3 3", "A 3 3", pond="2 2 2", num_ranks=3)
    for _ in range(3):
        game.ask(1, TWO)
    assert (game.pond_size, game.current) == (0, 0)


def test_a_missed_draw_that_completes_a_book_ends_the_turn():
    game = position("A A A 2", "K K Q Q", pond="A")
    assert game.ask(1, TWO)[1:] == [Event("draw", 0, count=1), Event("book", 0, A, count=4)]
    assert game.current == 1


def test_empty_hands_refill_from_the_asker_round_to_the_left():
    game = position("A A", "K Q", "A A", pond="5 6")
    assert [event.kind for event in game.ask(2, A)] == ["ask", "book", "refill", "refill"]
    assert (hand(game, 0), hand(game, 2), game.current) == ("5", "6", 0)


def test_a_mover_with_nobody_to_ask_passes():
    game = position("A 2", "A A", pond="5", refill="on_turn")
    assert [event.kind for event in game.ask(1, A)] == ["ask", "pass", "refill"]
    assert (hand(game, 1), game.current) == ("5", 1)


def test_first_out_ends_before_any_refill():
    game = position("A A", "K Q", "A A", end="first_out")
    game.ask(2, A)
    assert (game.over, game.winners, game.pond_size) == (True, (0,), 46)


def test_a_pond_that_never_existed_cannot_run_out():
    assert not Game(Rules(4, pond=False, end="first_out"), seed=0).over
    assert not Game(Rules(4, hand_size=13, end="first_out"), seed=0).over


def test_a_game_can_end_in_the_deal_with_a_shared_win():
    game = position("A A", "K K", book_size=2, end="first_out")
    assert (game.over, game.winners, game.legal_asks()) == (True, (0, 1), [])


def test_a_game_that_reaches_max_asks_is_cut_off_with_no_winner():
    game = played(Rules(max_asks=5))
    assert (game.over, game.truncated, game.winners) == (True, True, ())


@pytest.mark.parametrize(
    ("target", "rank", "reason"),
    [
        (1, K, "holds no kings"),
        (0, A, "cannot ask itself"),
        (2, A, "has no cards"),
        (3, A, "target seat must be"),
        (-1, A, "target seat must be"),
        (1, 13, "rank must be"),
        (1, 0.0, "rank must be"),
        (True, A, "target seat must be"),
    ],
)
def test_an_illegal_ask_is_refused_with_its_reason_and_changes_nothing(target, rank, reason):
    game = position("A 2", "K Q", "A A", refill="on_turn")
    game.ask(2, A)
    before = pickle.dumps(game)
    with pytest.raises(IllegalAskError, match=reason):
        game.ask(target, rank)
    assert pickle.dumps(game) == before


@pytest.mark.parametrize("duplicate", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_plays_on_alone(duplicate):
    game = played(Rules(3), asks=10)
    twin, before = duplicate(game), game.history()
    twin.ask(*twin.legal_asks()[0])
    assert game.history() == before != twin.history()


def test_every_card_is_equally_likely_in_every_place():
    decks = np.array([Game(Rules(num_ranks=3, hand_size=2), seed=s).deck for s in range(3000)])
    assert np.abs((decks[..., None] == np.arange(3)).mean(axis=0) - 1 / 3).max() < 0.03


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Rules.preset("stadard"), "unknown rules 'stadard'; choose from standard, quick"),
        (lambda: Rules.preset("quick", hands=3), "unknown rules option 'hands'"),
        (lambda: Rules.preset("authors"), "two players without a pond is no game"),
        (lambda: Rules(num_ranks=3, hand_size=6), "two players without a pond is no game"),
        (lambda: Rules(num_ranks=3), "12 cards cannot cover 2 hands of 7"),
        (lambda: Rules(7), "num_players must be a whole number from 2 to 6, not 7"),
        (lambda: Rules("2"), "num_players"),
        (lambda: Rules(book_size=3), "book_size must be 4 or 2"),
        (lambda: Rules(pond="no"), "pond must be True or False"),
        (lambda: Rules(give="some"), "choose from all, one"),
        (lambda: Rules(max_asks=10**5000), "max_asks"),
        (lambda: Game(deck=[0] * 52), "rank 0 has 52"),
        (lambda: Game(deck=[0, 1]), "each of the 52 cards, not of 2"),
        (lambda: Game(deck=[256] * 52), "the rank of card 0"),
        (lambda: Game(deck="AKQ"), "the deck must be a list"),
        (lambda: Game(seed=-1), "seed must be"),
        (lambda: Game().view(2), "seat must be"),
    ],
)
def test_bad_options_name_their_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_presets_deal_as_documented():
    deals = {"standard": "77555", "quick": "75555", "play_to_end": "75555", "pairs": "77777"}
    for name, sizes in deals.items():
        assert "".join(str(Rules.preset(name, n).hand_size) for n in range(2, 7)) == sizes
