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
    optional: bool


def parse_ask(
    line: str, names: Sequence[str], mover: int, targets: Collection[int]
) -> tuple[int, int]:
    """The (target, rank) that the line means. `targets` are the seats that have cards.

    Every reading that accounts for all the ranks, numbers and names in the line is tried. Whether
    the mover holds the rank plays no part, so a slip is refused and not turned into another ask.
    """
    words = _words(line, names)
    seats = {word.seat for word in words if word.seat in range(len(names))} - {mover}
    readings = set()
    for rank in {word.rank for word in words if word.rank is not None}:
        named = [seat for seat in seats if seat is not None and _explains(words, seat, rank)]
        if not named and _explains(words, None, rank):
            named = list(targets)
        readings |= {(seat, rank) for seat in named}
    if len(readings) == 1:
        return readings.pop()
    if not readings:
        raise UnclearMoveError(_what_is_missing(words, names, mover, min(targets)))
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
    by_name = {name_key(name): seat for seat, name in enumerate(names)}
    # A name is one token, even if it is several words, as "Mr. T" is, or ends in a digit.
    any_name = "|".join(sorted(map(name_pattern, names), key=len, reverse=True))
    token_pattern = rf"\b(?:{any_name})s?(?!\w)|p(?=\d)|\d+(?:s\b)?|[^\W\d_]+"
    tokens = [name_key(token) for token in re.findall(token_pattern, plain(line))]
    words: list[_Word] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        number = int(token[:3]) if token.isdecimal() else _NUMBERS.get(token)
        if before in ("player", "seat", "p") and number is not None:
            words.append(_Word(None, number, False))
        elif token == "a" and after in RANK_WORDS and not (after.isdecimal() and not before):
            continue  # "have you a 7" is no ask for aces, but "A 2" may be
        else:
            seat = by_name.get(token, by_name.get(token.removesuffix("s"), number))
            if seat is not None or token in RANK_WORDS:
                optional = token in _ALSO_PLAIN_ENGLISH
                words.append(_Word(RANK_WORDS.get(token), seat, optional))
    return words


def _explains(words: Sequence[_Word], seat: int | None, rank: int) -> bool:
    """Whether one word is the rank, another is the seat if any, and no word says otherwise."""
    for_rank = {place for place, word in enumerate(words) if word.rank == rank}
    for_seat = {place for place, word in enumerate(words) if seat is not None and word.seat == seat}
    used = for_rank | for_seat
    return len(used) > (seat is not None) and all(
        place in used or word.optional for place, word in enumerate(words)
    )


def _what_is_missing(words: Sequence[_Word], names: Sequence[str], mover: int, other: int) -> str:
    example = f'Name one player and one rank, as in "{names[other]}, sevens".'
    for word in words:
        if word.rank is None and not word.optional and word.seat == mover:
            return f"You cannot ask yourself. {example}"
        if word.rank is None and word.seat not in range(len(names)):
            return f"There is no seat or rank {word.seat}. {example}"
    return example
