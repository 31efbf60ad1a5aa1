"""A game as one fixed-size record, whose public part is a record of its own."""

from enum import IntEnum
from typing import Protocol, TypeAlias

import numpy as np

from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Records, record_dtype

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


class RulesRecord(Protocol):
    max_asks: int
    num_players: int
    num_ranks: int
    deck_size: int
    cards_dealt: int
    book_size: int
    give_all: bool
    lucky_draw: bool
    refill_at_once: bool
    first_out: bool


class PublicRecord(Protocol):
    """All that every player knows."""

    rules: RulesRecord
    num_moves: int
    num_events: int
    current: int  # the seat to move
    over: bool
    truncated: bool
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


class GameRecord(Protocol):
    public: PublicRecord
    hands: Array  # [seat, rank]
    deck: Array  # [card]; the pond is the last `pond_size` cards
    stacked: bool  # the deck was given, so a deal leaves it unshuffled
    learner: int  # the seat being trained or scored; places are counted from it, to the left
    learners_seat: int  # in every deal; NOBODY draws one for each
    fresh_deals: int  # deals in a row in which the caller has not had a move yet
    called: int  # a bit for each seat whose policy has been called in this game
    refusals: int  # illegal asks in a row
    forfeiter: int
    controllers: Array  # [seat] who plays it: a number in the driver's roster
    learner_asks: int
    learner_hits: int
    deal_rng: Array  # [1] the stream that shuffles
    policy_rng: Array  # [seat] a stream for each seat's policy
    paid: Array  # [seat] reward handed out so far


RULES = record_dtype(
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

PUBLIC = record_dtype(
    ("rules", RULES),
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

GAME = record_dtype(
    ("public", PUBLIC),
    ("hands", "i1", _BY_SEAT_AND_RANK),
    ("deck", "i1", (FULL_DECK,)),
    ("stacked", "?"),
    ("learner", "i1"),
    ("learners_seat", "i1"),
    ("fresh_deals", "i2"),
    ("called", "i1"),
    ("refusals", "i1"),
    ("forfeiter", "i1"),
    ("controllers", "i2", _BY_SEAT),
    ("learner_asks", "i4"),
    ("learner_hits", "i4"),
    ("deal_rng", "u8", (1,)),
    ("policy_rng", "u8", _BY_SEAT),
    ("paid", "f8", _BY_SEAT),
)
Games: TypeAlias = Records[GameRecord]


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


@compiled
def left_of(public: PublicRecord, seat: int, places: int) -> int:
    """The seat `places` to the left, for places from 0 to the number of players."""
    players = public.rules.num_players
    return seat + places - (players if seat + places >= players else 0)


@compiled
def row_width(public: PublicRecord) -> int:
    """RANK_SLOTS, in a form that LLVM cannot fold: it vectorises a loop that it cannot unroll."""
    return RANK_SLOTS * (1 + (public.rules.num_ranks > RANK_SLOTS))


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
