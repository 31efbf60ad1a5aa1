"""A game as one fixed-size record, whose public part is a record of its own."""

from typing import Protocol, TypeAlias

from gofish_env.core.state import BasePublic, BaseRecord, game_record, rules_dtype
from gofish_env.jit.records import Array, Records, record_dtype
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE, Rules

NO_SET = -1
CANCELLED = 2  # in place of the team that scores a set


class PublicRecord(BasePublic, Protocol):
    """All that every player knows."""

    num_asks: int
    idle_asks: int  # in a row: misses of a card that both players were known to lack
    hand_sizes: Array  # [seat]
    scores: Array  # [team | CANCELLED]
    in_play: int  # the cards of the sets that are unclaimed
    shown: int  # these three are explained in knowledge.py
    may_hold: Array
    holds_one: Array


class GameRecord(BaseRecord, Protocol):
    public: PublicRecord
    hands: Array  # [seat] cards
    deduced: Array  # [seat] the cards that it can hold, as far as the mover can tell
    dealt_to: Array  # [card] a seat
    claiming: int  # the set of a claim that the mover has begun, or NO_SET
    named: Array  # [place in that set] a seat, or NOBODY so far


_BY_SEAT = (MAX_PLAYERS,)

PUBLIC = record_dtype(
    ("rules", rules_dtype(Rules)),
    *((name, "i4") for name in ("num_moves", "num_events", "num_asks", "idle_asks")),
    ("current", "i1"),
    ("over", "?"),
    ("truncated", "?"),
    ("hand_sizes", "i1", _BY_SEAT),
    ("scores", "i1", (CANCELLED + 1,)),
    ("in_play", "i8"),
    ("shown", "i8"),
    ("may_hold", "i8", _BY_SEAT),
    ("holds_one", "i8", _BY_SEAT),
)

GAME = game_record(
    PUBLIC,
    ("hands", "i8", _BY_SEAT),
    ("deduced", "i8", _BY_SEAT),
    ("dealt_to", "i1", (MAX_CARDS,)),
    ("claiming", "i1"),
    ("named", "i1", (SET_SIZE,)),
    max_seats=MAX_PLAYERS,
)
Games: TypeAlias = Records[GameRecord]
