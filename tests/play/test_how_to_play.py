"""The rules and the end of a game, in words."""

import pytest

from gofish_env import Rules
from gofish_env.go_fish.text.how_to_play import explain, why_it_ended
from tests.support import A, played, position

NAMES = ["Ann", "Raj"]


@pytest.mark.parametrize(
    "rules",
    [Rules.preset("authors", 3), Rules(3, pond=False, end="first_out"), Rules(4, hand_size=13)],
)
def test_rules_with_no_pond_never_speak_of_one(rules):
    words = " ".join(explain(rules))
    assert "All the cards are dealt." in words and "pond" not in words and "draw" not in words


def test_the_rules_say_how_many_cards_are_dealt_and_that_a_win_can_be_shared():
    words = " ".join(explain(Rules(4)))
    assert "dealt 5 cards" in words and "share the win" in words


def test_each_ending_has_its_reason():
    out = position("A 2", "A A", end="first_out")
    dry = position("A A 2 2 3", "2 2 3 3 3", pond="A", num_ranks=3, end="first_out")
    for game, asks in (out, [(1, A)]), (dry, [(1, A), (1, A)]):
        for ask in asks:
            game.ask(*ask)
    assert why_it_ended(out, NAMES) == "Raj ran out of cards."
    assert why_it_ended(dry, NAMES) == "The pond ran out."
    assert why_it_ended(played(Rules()), NAMES) == "Every book is down."
    assert why_it_ended(played(Rules(max_asks=3)), NAMES) == "It reached the limit of 3 asks."
