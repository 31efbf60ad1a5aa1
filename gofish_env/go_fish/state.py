"""A game as one fixed-size record, whose public part is a record of its own."""

from enum import IntEnum
from typing import Annotated, Any, Protocol, TypeAlias

from gofish_env.engine.state import BasePublic, BaseRecord, rules_dtype
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Int8, Records, dtype_of

RANK_SLOTS = 16  # Thirteen ranks, padded so that a row fills one vector register.
RECENT_EVENTS = 64
NO_RANK = -1

BySeatAndRank: TypeAlias = Annotated[Array, "i1", MAX_PLAYERS, RANK_SLOTS]


class EventKind(IntEnum):
    ASK = 0
    CATCH = 1
    DRAW = 2
    REFILL = 3
    BOOK = 4
    PASS = 5


class PublicRecord(BasePublic, Protocol):
    """All that every player knows."""

    rules: Annotated[Any, rules_dtype(Rules)]
    pond_size: Int8
    books_left: Int8
    hand_sizes: Annotated[Array, "i1", MAX_PLAYERS]
    books: Annotated[Array, "i1", MAX_PLAYERS]
    in_play: Annotated[Array, "i1", RANK_SLOTS]  # cards that are in no book
    bookers: Annotated[Array, "i1", MAX_RANKS, 2]  # who laid down its books, the last one first
    known: BySeatAndRank  # These three are explained in knowledge.py.
    possible: BySeatAndRank
    window: BySeatAndRank
    moved_at: Annotated[Array, "i4", MAX_PLAYERS]  # the number of the event of its latest ask
    events: Annotated[Array, "u2", RECENT_EVENTS]  # a ring of the latest entries of the log


class GameRecord(BaseRecord, Protocol):
    public: PublicRecord
    hands: BySeatAndRank
    deck: Annotated[Array, "i1", FULL_DECK]  # The pond is the last `pond_size` cards.


GAME = dtype_of(GameRecord, seats=MAX_PLAYERS)
Games: TypeAlias = Records[GameRecord]


@compiled
def row_width(public: PublicRecord) -> int:
    """RANK_SLOTS, in a form that LLVM cannot fold: it vectorises a loop that it cannot unroll."""
    return RANK_SLOTS * (1 + bool(public.rules.num_ranks > RANK_SLOTS))
