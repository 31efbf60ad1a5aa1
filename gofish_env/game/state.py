"""A game as one fixed-size record. The public part is a record of its own, the table.

Policies are given the table and one hand, so they cannot read what the table does not hold.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gofish_env.game.compiling import compiled
from gofish_env.game.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, Rules

# Numba gives records and their fields no static type; these names say which one is meant.
GameRecord: TypeAlias = Any
PublicRecord: TypeAlias = Any
Array: TypeAlias = NDArray[Any]

RANK_SLOTS = 16  # Thirteen ranks, padded so that a row fills one vector register.
RECENT_EVENTS = 64
NOBODY = -1
NO_RANK = -1


class EventKind(IntEnum):
    ASK = 0
    CATCH = 1
    DRAW = 2
    REFILL = 3
    BOOK = 4
    PASS = 5


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


RULES = _record(
    ("max_asks", "i4"),
    ("num_players", "i1"),
    ("num_ranks", "i1"),
    ("deck_size", "i1"),
    ("cards_dealt", "i1"),
    ("book_size", "i1"),
    ("give_all", "?"),
    ("lucky_draw", "?"),
    ("refill_at_once", "?"),
    ("first_out", "?"),
)

_BY_SEAT = (MAX_PLAYERS,)
_BY_SEAT_AND_RANK = (MAX_PLAYERS, RANK_SLOTS)

PUBLIC = _record(
    ("rules", RULES),
    ("num_asks", "i4"),
    ("num_events", "i4"),
    ("current", "i1"),
    ("over", "?"),
    ("truncated", "?"),
    ("pond_size", "i1"),
    ("books_left", "i1"),
    ("hand_sizes", "i1", _BY_SEAT),
    ("books", "i1", _BY_SEAT),
    ("in_play", "i1", (RANK_SLOTS,)),  # cards of each rank that are in no book
    ("bookers", "i1", (MAX_RANKS, 2)),  # who laid down each rank's books, the last one first
    ("known", "i1", _BY_SEAT_AND_RANK),  # these three are explained in knowledge.py
    ("possible", "i1", _BY_SEAT_AND_RANK),
    ("window", "i1", _BY_SEAT_AND_RANK),
    ("moved_at", "i4", _BY_SEAT),  # the number of each seat's latest ask event
    ("events", "i1", (RECENT_EVENTS, 5)),  # a ring of (kind, seat, rank, target, count)
)

GAME = _record(
    ("public", PUBLIC),
    ("hands", "i1", _BY_SEAT_AND_RANK),
    ("deck", "i1", (FULL_DECK,)),  # the pond is the last `pond_size` cards of the deck
    ("stacked", "?"),  # the deck was given, so a deal leaves it unshuffled
    ("learner", "i1"),  # the seat being trained or scored, where the others are opponents
    ("called", "i1", _BY_SEAT),  # each seat's policy has been called in this game
    ("deals", "i2"),  # deals tried in search of one that the learner gets to play
    ("page", "i1"),  # which page of the log this game writes on
    ("refusals", "i1"),  # illegal asks in a row
    ("forfeiter", "i1"),
    ("learner_asks", "i4"),
    ("learner_hits", "i4"),
    ("deal_rng", "u8", (1,)),
    ("policy_rng", "u8", _BY_SEAT),  # one stream for each seat's policy
    ("paid", "f8", _BY_SEAT),  # reward handed out so far
)


def blank_games(rules: Rules, count: int) -> Array:
    """Records that carry the rules, and are yet to be seeded and dealt."""
    games = np.zeros(count, GAME)
    games["public"]["rules"] = (
        rules.max_asks,
        rules.num_players,
        rules.num_ranks,
        rules.deck_size,
        rules.cards_dealt,
        rules.book_size,
        rules.give == "all",
        rules.lucky_draw,
        rules.refill == "immediate",
        rules.end == "first_out",
    )
    return games


def clone(records: Array) -> Array:
    """A copy made as plain bytes, which NumPy does far faster than field by field."""
    return records.view(np.uint8).copy().view(records.dtype)


@compiled
def left_of(public: PublicRecord, seat: int, places: int) -> int:
    """The seat `places` to the left, for places from 0 to the number of players."""
    players: int = public.rules.num_players
    return seat + places - (players if seat + places >= players else 0)


@compiled
def row_width(public: PublicRecord) -> int:
    """RANK_SLOTS, in a form that LLVM cannot fold: it vectorises a loop that it cannot unroll."""
    return RANK_SLOTS * (1 + int(public.rules.num_ranks > RANK_SLOTS))


@compiled
def announce(
    public: PublicRecord, kind: int, seat: int, rank: int, target: int, count: int
) -> None:
    event = public.events[public.num_events % RECENT_EVENTS]
    event[0], event[1], event[2], event[3], event[4] = kind, seat, rank, target, count
    public.num_events += 1
