"""An observation, recast in compiled code as what the rank-shared network reads.

Small counts go in as thresholds (more than 0, more than 1, ...), which train far better than their
values do. Seats are counted from the observer, which is seat 0.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from gofish_env.go_fish.observations import summary
from gofish_env.go_fish.rules import MAX_PLAYERS, SUITS
from gofish_env.go_fish.state import RANK_SLOTS
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.nets.features import maximum, put

FITTING_ROUNDS = 4
_TINY = np.float32(1e-6)
_NUM_HABITS = len(summary.HABITS)
# The observation's fields by seat and rank, in their order. The last two are in "summary" alone,
# where each is followed by the plane that says how long ago it was.
_KNOWN, _POSSIBLE, _ASKED, _PASSED_OVER = 0, 1, 2, 4


class Layout(Protocol):
    """The table and the encoding, which decide where each field of an observation is."""

    players: int
    ranks: int
    book_size: int
    first_out: bool
    recent: bool
    summary: bool
    belief: bool
    size: int  # of an observation
    widths: Annotated[Array, "i8", 4]  # how many features an ask, rank, opponent and table have


class Deduced(Protocol):
    """What is worked out once for an observation, and read by several features."""

    elsewhere: Annotated[Array, "f4", RANK_SLOTS]  # cards that opponents are known to hold
    unseen: Annotated[Array, "f4", RANK_SLOTS]  # cards that the observer cannot place
    scale: Annotated[Array, "f4", RANK_SLOTS]  # scratch for the fitting
    share: Annotated[Array, "f4", MAX_PLAYERS, RANK_SLOTS]  # of the unseen; row 0 is the pond's
    hit: Annotated[Array, "f4", MAX_PLAYERS, RANK_SLOTS]  # an ask's chance; row 0 has the best
    unknown: Annotated[Array, "f4", MAX_PLAYERS]  # cards in the hand that are not publicly known


FEATURE_LAYOUT, _DEDUCED = dtype_of(Layout), dtype_of(Deduced)


@kernel
def write_features(layout_at: int, obs: Array, out: Array, starts: Array, game: int) -> int:
    """`starts` says where the batch's asks, ranks, opponents and tables begin in `out`."""
    layout: Layout = array_at(layout_at, 1, FEATURE_LAYOUT)[0]
    opponents, ranks, widths = layout.players - 1, layout.ranks, layout.widths
    deduced = local_record(_DEDUCED)
    if not layout.recent:
        _count_cards(layout, obs, deduced)
    if layout.belief:
        _place_unseen_cards(layout, obs, deduced)
    for rank in range(ranks):
        row = out[starts[1] + (game * ranks + rank) * widths[1] :]
        _write_rank(layout, obs, deduced, rank, row)
    for seat in range(1, layout.players):
        opponent = game * opponents + seat - 1
        _write_opponent(layout, obs, deduced, seat, out[starts[2] + opponent * widths[2] :])
        for rank in range(ranks):
            row = out[starts[0] + (opponent * ranks + rank) * widths[0] :]
            _write_ask(layout, obs, deduced, seat, rank, row)
    _write_table(layout, obs, deduced, out[starts[3] + game * widths[3] :])
    return 0


@compiled
def _write_ask(
    layout: Layout, obs: Array, deduced: Deduced, seat: int, rank: int, row: Array
) -> None:
    if layout.recent:
        _put_recent(layout, obs, seat, rank, row, 0)
        return
    possible = _plane(layout, obs, _POSSIBLE, seat, rank)
    at = _put_above(row, 0, _plane(layout, obs, _KNOWN, seat, rank), (0, 1, 2))
    at = _put_above(row, at, possible, (0, 1))
    at = put(row, at, (possible / maximum(deduced.unknown[seat], 1.0), possible / 8))
    if layout.belief:
        hit, expected = deduced.hit[seat, rank], deduced.share[seat, rank] * deduced.unseen[rank]
        at = put(row, at, (hit, expected, hit - deduced.hit[0, rank], hit * (obs[rank] > 0)))
    if layout.summary:
        _put_asking(layout, obs, seat, rank, row, at)


@compiled
def _write_rank(layout: Layout, obs: Array, deduced: Deduced, rank: int, row: Array) -> None:
    held = obs[rank]
    at = _put_above(row, 0, held, (0, 1, 2))
    row[at] = held == layout.book_size - 1
    at = _put_above(row, at + 1, obs[layout.ranks + rank], (0, 2))
    if layout.recent:
        _put_recent(layout, obs, 0, rank, row, at)
        return
    known, possible = _plane(layout, obs, _KNOWN, 0, rank), _plane(layout, obs, _POSSIBLE, 0, rank)
    at = _put_above(row, at, known, (0, 1, 2))
    at = put(row, at, (1.0 * (held > known), possible / maximum(deduced.unknown[0], 1.0)))
    at = _put_above(row, at, possible, (0, 1, 3))
    at = _put_above(row, at, deduced.unseen[rank], (0, 1, 2))
    at = _put_above(row, at, deduced.elsewhere[rank], (0, 1, 2))
    if layout.belief:
        in_pond = deduced.share[0, rank] * deduced.unseen[rank]
        row[at] = deduced.hit[0, rank]
        at = put(row, at + 1, (in_pond / 2, 4 * in_pond / maximum(_pond(layout, obs), 1.0)))
    if layout.summary:
        _put_asking(layout, obs, 0, rank, row, at)


@compiled
def _write_opponent(layout: Layout, obs: Array, deduced: Deduced, seat: int, row: Array) -> None:
    size = _hand_size(layout, obs, seat)
    row[0] = size / 8
    at = _put_above(row, 1, size, (0, 1, 2))
    lead = _books(layout, obs, seat) - _books(layout, obs, 0)
    at = put(row, at, (lead / 4, 1.0 * (seat == 1), 1.0 * (seat == layout.players - 1), seat / 5))
    if not layout.recent:
        at = put(row, at, (deduced.unknown[seat] / 8, 1.0 * (deduced.unknown[seat] > 0)))
    if layout.summary:
        _put_habits(layout, obs, seat, row, at)


@compiled
def _write_table(layout: Layout, obs: Array, deduced: Deduced, row: Array) -> None:
    pond, size, books = _pond(layout, obs), _hand_size(layout, obs, 0), _books(layout, obs, 0)
    cards_left = most_books = unknown = best_hit = 0.0
    for rank in range(layout.ranks):
        cards_left += obs[layout.ranks + rank]
        if layout.belief:
            best_hit = maximum(deduced.hit[0, rank] * (obs[rank] > 0), best_hit)
    for seat in range(1, layout.players):
        most_books = maximum(_books(layout, obs, seat), most_books)
        unknown += 0.0 if layout.recent else deduced.unknown[seat]
    books_left, lead = cards_left / layout.book_size, books - most_books
    # Who is to move when the pond runs dry often takes all the books that are left.
    at = 0
    for remainder in range(2):
        matches = 1.0 * (np.int64(pond) % layout.players == remainder)
        at = put(row, at, (matches * (pond <= 6), matches * (pond <= 14), matches))
    row[at] = pond / 32
    at = _put_above(row, at + 1, pond, (0, 1, 2, 3, 5, 7, 11, 15, 23))
    row[at] = size / 8
    at = _put_above(row, at + 1, size, (1, 2))
    at = put(row, at, (books_left / 13, lead / 4, lead / (books_left + 1), books / 8))
    duel, pairs = 1.0 * (layout.players == 2), 1.0 * (layout.book_size == 2)
    at = put(row, at, (1 / (layout.players - 1), duel, pairs, 1.0 * layout.first_out))
    if not layout.recent:
        at = put(row, at, (deduced.unknown[0] / 8, unknown / 16))
    if layout.belief:
        row[at] = best_hit
        at += 1
    if layout.summary:
        _put_habits(layout, obs, 0, row, at)


@compiled
def _put_recent(layout: Layout, obs: Array, seat: int, rank: int, row: Array, at: int) -> None:
    for plane in range(4):  # asked, denied, gave and took
        at = _put_above(row, at, _plane(layout, obs, plane, seat, rank), (0, 1))


@compiled
def _put_asking(layout: Layout, obs: Array, seat: int, rank: int, row: Array, at: int) -> None:
    for plane in _ASKED, _PASSED_OVER:
        at = _put_above(row, at, _plane(layout, obs, plane, seat, rank), (0, 1))
        since = _plane(layout, obs, plane + 1, seat, rank)
        at = put(row, at, (1.0 * (since == 1), (since > 0) * 4 / (since + 3)))


@compiled
def _put_habits(layout: Layout, obs: Array, seat: int, row: Array, at: int) -> None:
    habits = obs[layout.size - _NUM_HABITS * layout.players + seat :]
    row[at] = habits[0] / (habits[0] + 8)
    for habit in range(1, _NUM_HABITS):
        row[at + habit] = habits[habit * layout.players] / (habits[0] + 1)


@compiled
def _count_cards(layout: Layout, obs: Array, deduced: Deduced) -> None:
    for rank in range(layout.ranks):
        deduced.elsewhere[rank] = -_plane(layout, obs, _KNOWN, 0, rank)
    for seat in range(layout.players):
        unknown = _hand_size(layout, obs, seat)
        for rank in range(layout.ranks):
            unknown -= _plane(layout, obs, _KNOWN, seat, rank)
            deduced.elsewhere[rank] += _plane(layout, obs, _KNOWN, seat, rank)
        deduced.unknown[seat] = unknown
    for rank in range(RANK_SLOTS):
        deduced.unseen[rank] = 0
    for rank in range(layout.ranks):
        deduced.unseen[rank] = obs[layout.ranks + rank] - obs[rank] - deduced.elsewhere[rank]


@compiled
def _place_unseen_cards(layout: Layout, obs: Array, deduced: Deduced) -> None:
    """Estimate where a given unseen card of each rank is, by iterative proportional fitting."""
    share, scale, pond = deduced.share, deduced.scale, _pond(layout, obs)
    for seat in range(layout.players):
        for rank in range(RANK_SLOTS):
            share[seat, rank] = 0
        for rank in range(layout.ranks):
            share[seat, rank] = _plane(layout, obs, _POSSIBLE, seat, rank) if seat else pond
    for _ in range(FITTING_ROUNDS):
        _total_by_rank(layout, share, scale)
        for rank in range(RANK_SLOTS):
            scale[rank] = deduced.unseen[rank] / scale[rank]
        for seat in range(layout.players):
            total = _TINY
            for rank in range(RANK_SLOTS):
                share[seat, rank] *= scale[rank]
                total += share[seat, rank]
            factor = (deduced.unknown[seat] if seat else pond) / total
            for rank in range(RANK_SLOTS):
                share[seat, rank] *= factor
    _total_by_rank(layout, share, scale)
    for rank in range(RANK_SLOTS):
        share[0, rank], deduced.hit[0, rank] = 1, 0
    for seat in range(1, layout.players):
        for rank in range(layout.ranks):
            share[seat, rank] /= scale[rank]
            share[0, rank] -= share[seat, rank]
            # An ask misses if no card is known to be there, and each unseen one is somewhere else.
            miss = 1.0 * (_plane(layout, obs, _KNOWN, seat, rank) == 0)
            for card in range(SUITS):
                miss *= maximum(1 - share[seat, rank], 0.0) if card < deduced.unseen[rank] else 1.0
            deduced.hit[seat, rank] = 1 - miss
            deduced.hit[0, rank] = maximum(deduced.hit[0, rank], 1 - miss)


@compiled
def _total_by_rank(layout: Layout, share: Array, totals: Array) -> None:
    for rank in range(RANK_SLOTS):
        totals[rank] = _TINY
    for seat in range(layout.players):
        for rank in range(RANK_SLOTS):
            totals[rank] += share[seat, rank]


# The fields of an observation, after `hand` (obs[rank]) and `in_play` (obs[ranks + rank]).


@compiled
def _hand_size(layout: Layout, obs: Array, seat: int) -> Any:
    return obs[2 * layout.ranks + seat]


@compiled
def _books(layout: Layout, obs: Array, seat: int) -> Any:
    return obs[2 * layout.ranks + layout.players + seat]


@compiled
def _pond(layout: Layout, obs: Array) -> Any:
    return obs[2 * layout.ranks + 3 * layout.players]


@compiled
def _plane(layout: Layout, obs: Array, plane: int, seat: int, rank: int) -> Any:
    planes = 2 * layout.ranks + 3 * layout.players + 1
    return obs[planes + (plane * layout.players + seat) * layout.ranks + rank]


@compiled
def _put_above(row: Array, at: int, count: float, levels: tuple[int, ...]) -> int:
    """Write whether the count is above each level, and return where those features end."""
    for place in range(len(levels)):
        row[at + place] = count > levels[place]
    return at + len(levels)
