"""A position from one hand and the public events."""

from dataclasses import replace

import numpy as np
import pytest

from gofish_env import choose
from gofish_env.literature import Event, Rules, rebuild
from tests.literature.support import CLUB, TABLES, dealt, observe, playing

HAND = list(range(0, 48, 6))  # the lowest card of each set


def hand_of(game, seat):
    return np.flatnonzero(game.hands[seat])


@pytest.mark.parametrize("rules", [*TABLES, CLUB, Rules(show_wrong_claims=False)], ids=str)
def test_the_seat_cannot_tell_the_rebuilt_game_from_the_true_one(rules):
    for number, game in enumerate(playing(rules, 5, blunders=0.2)):
        if game.current != game.turn or game.view(game.current).claiming is not None:
            continue
        seat = game.current if number % 2 else number // 2 % rules.num_players
        again = rebuild(rules, seat, hand_of(game, seat), game.history())
        assert again.view(seat) == game.view(seat) and again.history() == game.history()
        for encoding in "summary", "history":
            np.testing.assert_equal(observe(again, seat, encoding), observe(game, seat, encoding))
        if seat == game.current and not game.over and number % 5 == 0:
            assert choose("belief", again, 0) == choose("belief", game, 0)


def ask(seat, target, card, hit=False):
    return Event("ask", seat, target, card, hit)


def claim(seat, named, hit, **more):
    return Event("claim", seat, hit=hit, set=0, named=tuple(map(int, named)), **more)


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ([ask(1, 0, 1)], "it is seat 0's turn"),
        ([ask(0, 2, 1)], "only an opponent"),
        ([ask(0, 1, 0)], "seat 0 must hold card 0"),
        ([ask(0, 1, 1), ask(1, 0, 6)], "seat 0 must hold card 6"),
        ([ask(0, 1, 1), ask(1, 2, 2), ask(2, 1, 1, True)], "seat 1 cannot hold card 1"),
        ([ask(0, 1, 1), ask(1, 0, 2), ask(0, 1, 1), ask(1, 0, 2), ask(0, 1, 1)], "is idle"),
        ([ask(0, 1, 48)], "its card must be a whole number from 0 to 47"),
        ([Event("hand_over", 0, 2)], "only after a claim"),
        ([Event("pass", 0, 2)], "kind"),
        ([claim(0, "022221", True)], "cannot name an opponent"),
        ([claim(0, "022222", False)], "its holders must be six seats"),
        ([claim(0, "022222", True, scorer=1)], "team 1 does not score it"),
        ([claim(0, "022222", True), ask(0, 1, 1)], "has been claimed already"),
        # Seat 1 has asked for a low club, so it has one.
        ([ask(0, 1, 1), ask(1, 0, 2), claim(0, "022222", True)], "no deal of the cards fits"),
    ],
)
def test_an_impossible_history_names_its_first_impossible_event(events, reason):
    with pytest.raises(ValueError, match=rf"event {len(events) - 1} \(from 0\).*{reason}"):
        rebuild("literature", 0, HAND, [*events, ask(5, 4, 47)])


def test_an_event_that_only_a_count_of_the_cards_rules_out_is_found():
    """Five others each ask for a low club, and so hold one. Seat 0 cannot have two of the six."""
    events = [ask(0, 1, 7), ask(1, 2, 1), ask(2, 3, 2), ask(3, 4, 3), ask(4, 5, 4), ask(5, 0, 3)]
    rebuild("literature", 0, HAND, events)
    with pytest.raises(ValueError, match=r"event 5 .* no deal"):
        rebuild("literature", 0, [5, *HAND[:-1]], events)


def test_a_hidden_claim_must_have_been_wrong():
    game = dealt("000042", show_wrong_claims=False)
    (wrong,) = game.claim(0, [0, 0, 0, 0, 2, 4])
    assert rebuild(game.rules, 0, hand_of(game, 0), [wrong]).history() == [wrong]
    for change, reason in (
        ({"hand_sizes": ()}, "needs the hand_sizes"),
        ({"hand_sizes": (8, 8, 8, 8, 8, 8)}, "takes 0 cards"),
        ({"named": (2,) * 6, "hand_sizes": (8, 8, 2, 8, 8, 8)}, "no deal"),
    ):
        with pytest.raises(ValueError, match=f"event 0 .*{reason}"):
            rebuild(game.rules, 0, hand_of(game, 0), [replace(wrong, **change)])


@pytest.mark.parametrize(
    ("hand", "reason"), [(HAND, "seat 0 holds card 1"), ([1, 2, *HAND], "has 9 cards, not 10")]
)
def test_the_hand_must_be_the_present_one(hand, reason):
    with pytest.raises(ValueError, match=reason):
        rebuild("literature", 0, hand, [ask(0, 1, 1, True)])


def test_no_advice_comes_from_a_made_up_hand():
    hand, miss = [0, 1, 2, 10, 11, 20, 21, 30, 40], Event("ask", 0, target=1, card=3, hit=False)
    game = rebuild("club", 0, hand, [miss])
    with pytest.raises(ValueError, match="seat 1 is to move, but only seat 0's hand is known"):
        choose("belief", game)
    game.offer(0)
    assert choose("belief", game) == ("decline",)
