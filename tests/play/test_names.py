"""Names as people write them, and as they type them in an ask."""

import pytest

from gofish_env.go_fish.text.ask_parser import parse_ask, parse_seat
from gofish_env.text.names import checked_name, checked_names
from tests.support import SEVEN, TWO, J

FAMILY = ["Sam", "Mary-Jane", "O'Neil", "Grandpa Joe", "Mr. T", "Sam2"]


@pytest.mark.parametrize(
    "name",
    [*FAMILY, "O\u2019Neil", "\u2018Ofa", "Jo\u2013Ann", "Mia 🐱", "Mum & Dad", "アン・リー"],
)
def test_a_name_is_kept_as_it_was_written(name):
    assert checked_name(" " + name.replace(" ", "\N{NO-BREAK SPACE} ")) == name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("\u3164", r"U\+3164"),
        ("Ann\u2800", r"U\+2800"),
        ("Al\u202e", r"U\+202E"),
        ("Bob (memory)", r"character \("),
        ("\u201cAl\u201d", "character \u201c"),
        ("42", "needs a letter"),
        ("", "needs a letter"),
        ("A" * 21, "up to 20"),
    ],
)
def test_a_refused_name_is_told_why(name, cause):
    with pytest.raises(ValueError, match=cause):
        checked_name(name)


@pytest.mark.parametrize("twin", ["mr t", "MrT", "Mr. T\u200d", "Mr. T\ufe0f"])
def test_two_people_cannot_have_names_that_read_the_same(twin):
    with pytest.raises(ValueError, match="of their own"):
        checked_names(["Mr. T", twin])


@pytest.mark.parametrize(
    ("line", "ask"),
    [
        ("Mary-Jane, any jacks?", (1, J)),
        ("mary jane 7", (1, SEVEN)),
        ("oneil 2", (2, TWO)),
        ("Grandpa Joe's sevens", (3, SEVEN)),
        ("mr t J", (4, J)),
        ("Sam2 7", (5, SEVEN)),
        ("sam2 2", (5, TWO)),
        ("Sam 2", (0, TWO)),
    ],
)
def test_a_name_of_several_words_or_with_a_digit_can_be_asked(line, ask):
    mover = (ask[0] + 1) % 6
    assert parse_ask(line, FAMILY, mover, set(range(6)) - {mover}) == ask


@pytest.mark.parametrize("name", ["Jo\u2013Ann", "Jo\u2018Ann"])
@pytest.mark.parametrize("typed", ["Jo-Ann", "Jo'Ann", "Jo\u2013Ann"])
def test_a_name_with_a_phones_punctuation_can_be_asked(name, typed):
    assert parse_ask(f"{typed} 7", ["Sam", name, "Kim"], 0, {1, 2}) == (1, SEVEN)


def test_a_name_alone_answers_whom():
    assert [parse_seat(name, FAMILY) for name in FAMILY] == list(range(6))
