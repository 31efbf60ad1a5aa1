"""A game as one fixed-size record, whose public part is a record of its own."""

from enum import IntEnum
from typing import Protocol, TypeAlias

from gofish_env.core.state import BasePublic, BaseRecord, game_record, rules_dtype
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Records, record_dtype

RANK_SLOTS = 16  # Thirteen ranks, padded so that a row fills one vector register.
RECENT_EVENTS = 64
NO_RANK = -1


class EventKind(IntEnum):
    ASK = 0
    CATCH = 1
    DRAW = 2
    REFILL = 3
    BOOK = 4
    PASS = 5


class PublicRecord(BasePublic, Protocol):
    """All that every player knows."""

    pond_size: int
    books_left: int
    hand_sizes: Array  # [seat]
    books: Array  # [seat]
    in_play: Array  # [rank] cards that are in no book
    bookers: Array  # [rank, 2] who laid down each rank's books, the last one first
    known: Array  # [seat, rank]; these three are explained in knowledge.py
    possible: Array
    window: Array
    moved_at: Array  # [seat] the number of the event that was its latest ask
    events: Array  # [RECENT_EVENTS, 5] a ring of (kind, seat, rank, target, count)


class GameRecord(BaseRecord, Protocol):
    public: PublicRecord
    hands: Array  # [seat, rank]
    deck: Array  # [card]; the pond is the last `pond_size` cards


_BY_SEAT = (MAX_PLAYERS,)
_BY_SEAT_AND_RANK = (MAX_PLAYERS, RANK_SLOTS)

PUBLIC = record_dtype(
    ("rules", rules_dtype(Rules)),
    ("num_moves", "i4"),
    ("num_events", "i4"),
    ("current", "i1"),
    ("over", "?"),
    ("truncated", "?"),
    ("pond_size", "i1"),
    ("books_left", "i1"),
    ("hand_sizes", "i1", _BY_SEAT),
    ("books", "i1", _BY_SEAT),
    ("in_play", "i1", (RANK_SLOTS,)),
    ("bookers", "i1", (MAX_RANKS, 2)),
    ("known", "i1", _BY_SEAT_AND_RANK),
    ("possible", "i1", _BY_SEAT_AND_RANK),
    ("window", "i1", _BY_SEAT_AND_RANK),
    ("moved_at", "i4", _BY_SEAT),
    ("events", "i1", (RECENT_EVENTS, 5)),
)

GAME = game_record(
    PUBLIC, ("hands", "i1", _BY_SEAT_AND_RANK), ("deck", "i1", (FULL_DECK,)), max_seats=MAX_PLAYERS
)
Games: TypeAlias = Records[GameRecord]


@compiled
def row_width(public: PublicRecord) -> int:
    """RANK_SLOTS, in a form that LLVM cannot fold: it vectorises a loop that it cannot unroll."""
    return RANK_SLOTS * (1 + bool(public.rules.num_ranks > RANK_SLOTS))


@compiled
def ring_slot(number: int) -> int:
    """An event's row in `events`. The mask is a remainder that needs no test of the sign."""
    return number & (RECENT_EVENTS - 1)


@compiled
def announce(
    public: PublicRecord, kind: int, seat: int, rank: int, target: int, count: int
) -> None:
    event = public.events[ring_slot(public.num_events)]
    event[0], event[1], event[2], event[3], event[4] = kind, seat, rank, target, count
    public.num_events += 1
