"""Reading an ask as people type it: "7s", "Bob, any jacks?", "2 Q"."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gofish_env.go_fish.cards import PLURALS, SINGULARS, SYMBOLS
from gofish_env.text.names import name_key
from gofish_env.text.typed import UnclearMoveError, name_pattern, plain

RANK_WORDS = {
    word.lower(): rank
    for rank, symbol in enumerate(SYMBOLS)
    for word in (symbol, f"{symbol}s", SINGULARS[rank], PLURALS[rank])
} | {"deuce": 1, "deuces": 1, "sixs": 5}
_NUMBERS = {word: number for number, word in enumerate(("zero", "one", *SINGULARS[1:5]))}
_ALSO_PLAIN_ENGLISH = ("a", "as", "one", "you")


class _Word(NamedTuple):
    """What one word could stand for."""

    rank: int | None
    seat: int | None
    may_be_filler: bool  # It is also plain English, so a reading need not use it.


def parse_ask(
    line: str, names: Sequence[str], mover: int, targets: Collection[int]
) -> tuple[int, int]:
    """The (target, rank) that the line means. `targets` are the seats that have cards.

    Every reading that accounts for all the ranks, numbers and names in the line is tried. Whether
    the mover holds the rank plays no part, so a slip is refused and not turned into another ask.
    """
    words = _words(line, names)
    named_seats = {seat for seat in range(len(names)) if any(word.seat == seat for word in words)}
    readings = set()
    for rank in {word.rank for word in words if word.rank is not None}:
        seats = [seat for seat in named_seats - {mover} if _can_mean(words, seat, rank)]
        if not seats and _can_mean(words, None, rank):  # A rank alone may be asked of anyone.
            seats = list(targets)
        readings |= {(seat, rank) for seat in seats}
    if len(readings) == 1:
        return readings.pop()
    if not readings:
        raise UnclearMoveError(_why_unclear(words, names, mover, min(targets)))
    if len(ranks := {rank for _, rank in readings}) == 1:
        whom = " or ".join(names[seat] for seat, _ in sorted(readings))
        raise UnclearMoveError(f"Ask whom for {PLURALS[min(ranks)]}: {whom}?", min(ranks))
    options = " or ".join(f'"{names[seat]}, {PLURALS[rank]}"' for seat, rank in sorted(readings))
    raise UnclearMoveError(f"Do you mean {options}?")


def parse_seat(line: str, names: Sequence[str]) -> int | None:
    """The seat that a line names, if that is all it does."""
    words = _words(line, names)
    return words[0].seat if len(words) == 1 and words[0].seat in range(len(names)) else None


def _words(line: str, names: Sequence[str]) -> list[_Word]:
    seat_by_name = {name_key(name): seat for seat, name in enumerate(names)}
    any_name = "|".join(sorted(map(name_pattern, names), key=len, reverse=True))
    token_pattern = (
        rf"\b(?:{any_name})s?(?!\w)"  # a whole name, even one such as "Mr. T" or "Sam2"
        r"|p(?=\d)|\d+(?:s\b)?|[^\W\d_]+"  # the "p" of "p2", a number as in "7s", or any word
    )
    tokens = [name_key(token) for token in re.findall(token_pattern, plain(line))]
    words: list[_Word] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        number = int(token[:3]) if token.isdecimal() else _NUMBERS.get(token)
        if before in ("player", "seat", "p") and number is not None:
            words.append(_Word(None, number, False))
        elif token == "a" and after in RANK_WORDS and not (after.isdecimal() and not before):
            continue  # "have you a 7" is no ask for aces, but "A 2" may be
        else:
            seat = seat_by_name.get(token, seat_by_name.get(token.removesuffix("s"), number))
            if seat is not None or token in RANK_WORDS:
                words.append(_Word(RANK_WORDS.get(token), seat, token in _ALSO_PLAIN_ENGLISH))
    return words


def _can_mean(words: Sequence[_Word], seat: int | None, rank: int) -> bool:
    """Whether one word is the rank, another is the seat if any, and no word says otherwise."""
    for_rank = {place for place, word in enumerate(words) if word.rank == rank}
    for_seat = {place for place, word in enumerate(words) if seat is not None and word.seat == seat}
    used = for_rank | for_seat
    rest_is_filler = all(place in used or word.may_be_filler for place, word in enumerate(words))
    return rest_is_filler and len(used) >= (1 if seat is None else 2)  # "2" cannot be both.


def _why_unclear(words: Sequence[_Word], names: Sequence[str], mover: int, other: int) -> str:
    example = f'Name one player and one rank, as in "{names[other]}, sevens".'
    for word in words:
        if word.rank is None and not word.may_be_filler and word.seat == mover:
            return f"You cannot ask yourself. {example}"
        if word.rank is None and word.seat not in range(len(names)):
            return f"There is no seat or rank {word.seat}. {example}"
    return example
