import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofish_env.go_fish.text.ask_parser import parse_ask
from gofish_env.text.typed import UnclearMoveError
from tests.support import SEVEN, SIX, TEN, THREE, TWO, A, J, K, Q

NAMES = ["You", "Bob", "Carol", "Jack"]


def duel(line):
    return parse_ask(line, NAMES[:2], 0, {1})


def crowd(line):
    return parse_ask(line, NAMES, 0, {1, 2, 3})


@pytest.mark.parametrize(
    ("rank", "lines"),
    [
        (SEVEN, ["7", "7s", "7's", "sevens", " SEVEN ", "Do you have a 7?", "bob 7", "1 7"]),
        (A, ["a", "A", "aces", "As", "got an ace?", "Bob, A"]),
        (TWO, ["2", "twos", "deuces", "have you got a two"]),
        (SIX, ["sixes"]),
        (TEN, ["10", "10s", "tens"]),
        (J, ["Bob, any jacks?", "j", "Js"]),
        (Q, ["q", "**Player 1, queens**"]),
    ],
)
def test_with_one_opponent_a_rank_is_enough(rank, lines):
    assert {duel(line) for line in lines} == {(1, rank)}


@pytest.mark.parametrize(
    ("line", "ask"),
    [
        ("2 Q", (2, Q)),
        ("q 2", (2, Q)),
        ("2q", (2, Q)),
        ("2 2", (2, TWO)),
        ("2 3s", (2, THREE)),
        ("player 2, 3", (2, THREE)),
        ("p3 2", (3, TWO)),
        ("CAROL, have you a king?", (2, K)),
        ("Bob's sevens", (1, SEVEN)),
        ("Jack, any kings?", (3, K)),
        ("Jack, jacks", (3, J)),
        ("bob jack", (1, J)),
    ],
)
def test_a_player_is_named_or_numbered(line, ask):
    assert crowd(line) == ask


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("sevens", "Ask whom for sevens: Bob or Carol or Jack?"),
        ("2 3", 'Do you mean "Carol, threes" or "Jack, twos"?'),
        ("bob 7 8", "Name one player and one rank"),
        ("bob carol 7", "Name one player and one rank"),
        ("", "Name one player and one rank"),
        ("0 K", "cannot ask yourself"),
        ("player 9 K", "no seat or rank 9"),
        ("bob 11", "no seat or rank 11"),
    ],
)
def test_a_line_that_could_mean_two_things_or_none_gets_a_question(line, question):
    with pytest.raises(UnclearMoveError) as caught:
        crowd(line)
    assert question in str(caught.value)


@given(st.text() | st.text("0123aqs ,bo²٣", max_size=6))
def test_any_text_is_an_ask_or_a_question(line):
    with contextlib.suppress(UnclearMoveError):
        target, rank = crowd(line)
        assert target in (1, 2, 3) and rank in range(13)
