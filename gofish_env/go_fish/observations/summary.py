"""`"summary"`: `"tracked"`, and what only the history shows: how each player has been asking.

A player has *shown* a rank from when it asks for it until it gives it away or lays it down. It has
*denied* a rank from when it is known to have none until its next secret draw.
"""

from typing import Any

from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.state import left_of
from gofish_env.go_fish.log import read_entry
from gofish_env.go_fish.observations import tracked
from gofish_env.go_fish.rules import MAX_PLAYERS, Rules
from gofish_env.go_fish.state import RANK_SLOTS, EventKind, GameRecord, PublicRecord, row_width
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype

MOST_BY_RANK, MOST_ASKS = 16, 100  # Counts stop here.
BY_RANK = ("asked", "since_asked", "passed_over", "since_passed_over")
HABITS = ("asks", "prompt_hits", "late_hits", "sure_misses", "repeats", "new_ranks")
_ASKED, _SINCE_ASKED, _PASSED_OVER, _SINCE_PASSED_OVER = range(len(BY_RANK))
_ASKS, _PROMPT_HITS, _LATE_HITS, _SURE_MISSES, _REPEATS, _NEW_RANKS = range(len(HABITS))
_NUM_PLANES, _NUM_HABITS = len(BY_RANK), len(HABITS)

_TALLY = record_dtype(
    ("planes", "i4", (MAX_PLAYERS, _NUM_PLANES, RANK_SLOTS)),
    ("habits", "i4", (MAX_PLAYERS, _NUM_HABITS)),
    ("shown", "i4", (MAX_PLAYERS,)),  # a bit for each rank
    ("denied", "i4", (MAX_PLAYERS,)),
    ("passed", "i4", (MAX_PLAYERS,)),  # the ranks that its last ask passed over
)


def layout(rules: Rules) -> tuple[Field, ...]:
    plane = rules.num_players, rules.num_ranks
    return (
        *tracked.layout(rules),
        *(Field(name, plane, MOST_BY_RANK) for name in BY_RANK),
        *(Field(name, plane[:1], MOST_ASKS) for name in HABITS),
    )


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public, tally = game.public, local_record(_TALLY)
    seats, ranks = public.rules.num_players, public.rules.num_ranks
    tracked.write(game, log, viewer, out)
    _tally_up(public, log, tally)
    at = len(out) - seats * (_NUM_PLANES * ranks + _NUM_HABITS)
    for plane in range(_NUM_PLANES):
        for places in range(seats):
            counts = tally.planes[left_of(public, viewer, places), plane]
            for rank in range(ranks):
                out[at + rank] = counts[rank] if counts[rank] < MOST_BY_RANK else MOST_BY_RANK
            at += ranks
    for habit in range(_NUM_HABITS):
        for places in range(seats):
            out[at + habit * seats + places] = tally.habits[left_of(public, viewer, places), habit]


@compiled
def _tally_up(public: PublicRecord, log: Array, tally: Any) -> None:
    for seat in range(public.rules.num_players):
        tally.shown[seat] = tally.denied[seat] = tally.passed[seat] = 0
        for habit in range(_NUM_HABITS):
            tally.habits[seat, habit] = 0
        for plane in range(_NUM_PLANES):
            for rank in range(RANK_SLOTS):
                tally.planes[seat, plane, rank] = 0
    for number in range(public.num_events):
        kind, seat, rank, target, count = read_entry(log[number])
        if kind == EventKind.ASK:
            _count_habits(tally, seat, target, rank)
            _count_by_rank(public, tally, seat, rank)
            tally.shown[seat] |= 1 << rank
            tally.denied[seat] &= ~(1 << rank)
            tally.shown[target] &= ~(1 << rank)
            tally.denied[target] |= (public.rules.give_all or not count) << rank
        elif kind == EventKind.BOOK:
            tally.shown[seat] &= ~(1 << rank)
        elif kind == EventKind.DRAW or kind == EventKind.REFILL:
            tally.denied[seat] = 0


@compiled
def _count_habits(tally: Any, seat: int, target: int, rank: int) -> None:
    habits = tally.habits[seat]
    if habits[_ASKS] < MOST_ASKS:
        sure_hit, late = tally.shown[target] >> rank & 1, tally.passed[seat] >> rank & 1
        habits[_ASKS] += 1
        habits[_PROMPT_HITS] += sure_hit & ~late
        habits[_LATE_HITS] += sure_hit & late
        habits[_SURE_MISSES] += tally.denied[target] >> rank & 1
        habits[_REPEATS] += tally.planes[seat, _SINCE_ASKED, rank] == 1
        habits[_NEW_RANKS] += ~tally.shown[seat] >> rank & 1


@compiled
def _count_by_rank(public: PublicRecord, tally: Any, seat: int, asked: int) -> None:
    """An ask passes over every other rank that another player has shown."""
    passed, planes = 0, tally.planes[seat]
    for other in range(public.rules.num_players):
        passed |= tally.shown[other] if other != seat else 0
    passed &= ~(1 << asked)
    tally.passed[seat] = passed
    for rank in range(row_width(public)):
        over, since = passed >> rank & 1, planes[_SINCE_PASSED_OVER, rank]
        planes[_PASSED_OVER, rank] += over
        planes[_SINCE_PASSED_OVER, rank] = 1 if over else since + (since > 0)
        planes[_SINCE_ASKED, rank] += planes[_SINCE_ASKED, rank] > 0
    planes[_ASKED, asked] += 1
    planes[_SINCE_ASKED, asked] = 1


class _Summary(Encoding):
    needs_log = True


ENCODING = _Summary("go_fish", "summary", layout, write)
