"""An observation, recast in compiled code as what the rank-shared network reads.

Small counts go in as thresholds (more than 0, more than 1, ...), which train far better than their
values do.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from gofish_env.go_fish.observations import summary
from gofish_env.go_fish.rules import MAX_PLAYERS
from gofish_env.go_fish.state import RANK_SLOTS
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array, dtype_of, record_dtype
from gofish_env.nets.features import maximum, put

FITTING_ROUNDS = 4
_TINY = np.float32(1e-6)
_NUM_HABITS = len(summary.HABITS)


class FeatureLayout(Protocol):
    """How to read one encoding's observations of one table."""

    players: int
    ranks: int
    book_size: int
    first_out: bool
    recent: bool
    summary: bool
    belief: bool
    size: int  # of an observation
    widths: Annotated[Array, "i8", 4]  # how many features an ask, rank, opponent and table have


FEATURE_LAYOUT = dtype_of(FeatureLayout)

# What is worked out once for a game. Row 0 of `share` is the pond's, and of `hit` the best.
_DEDUCED = record_dtype(
    *((name, "f4", (RANK_SLOTS,)) for name in ("elsewhere", "unseen", "scale")),
    *((name, "f4", (MAX_PLAYERS, RANK_SLOTS)) for name in ("share", "hit")),
    ("unknown", "f4", (MAX_PLAYERS,)),
)


@kernel
def write_features(layout_at: int, seen: Array, out: Array, starts: Array, game: int) -> int:
    layout: FeatureLayout = array_at(layout_at, 1, FEATURE_LAYOUT)[0]
    opponents, ranks, widths = layout.players - 1, layout.ranks, layout.widths
    deduced = local_record(_DEDUCED)
    if not layout.recent:
        _count_cards(layout, seen, deduced)
    if layout.belief:
        _place_unseen_cards(layout, seen, deduced)
    for rank in range(ranks):
        _write_rank(
            layout, seen, deduced, rank, out[starts[1] + (game * ranks + rank) * widths[1] :]
        )
    for seat in range(1, layout.players):
        token = game * opponents + seat - 1
        _write_opponent(layout, seen, deduced, seat, out[starts[2] + token * widths[2] :])
        for rank in range(ranks):
            row = out[starts[0] + (token * ranks + rank) * widths[0] :]
            _write_ask(layout, seen, deduced, seat, rank, row)
    _write_table(layout, seen, deduced, out[starts[3] + game * widths[3] :])
    return 0


@compiled
def _write_ask(
    layout: FeatureLayout, seen: Array, deduced: Any, seat: int, rank: int, row: Array
) -> None:
    if layout.recent:
        _put_recent(layout, seen, seat, rank, row, 0)
        return
    possible = _plane(layout, seen, 1, seat, rank)
    at = _put_above(row, 0, _plane(layout, seen, 0, seat, rank), (0, 1, 2))
    at = _put_above(row, at, possible, (0, 1))
    at = put(row, at, (possible / maximum(deduced.unknown[seat], 1.0), possible / 8))
    if layout.belief:
        hit, expected = deduced.hit[seat, rank], deduced.share[seat, rank] * deduced.unseen[rank]
        at = put(row, at, (hit, expected, hit - deduced.hit[0, rank], hit * (seen[rank] > 0)))
    if layout.summary:
        _put_asking(layout, seen, seat, rank, row, at)


@compiled
def _write_rank(layout: FeatureLayout, seen: Array, deduced: Any, rank: int, row: Array) -> None:
    held = seen[rank]
    at = _put_above(row, 0, held, (0, 1, 2))
    row[at] = held == layout.book_size - 1
    at = _put_above(row, at + 1, seen[layout.ranks + rank], (0, 2))
    if layout.recent:
        _put_recent(layout, seen, 0, rank, row, at)
        return
    known, possible = _plane(layout, seen, 0, 0, rank), _plane(layout, seen, 1, 0, rank)
    at = _put_above(row, at, known, (0, 1, 2))
    at = put(row, at, (1.0 * (held > known), possible / maximum(deduced.unknown[0], 1.0)))
    at = _put_above(row, at, possible, (0, 1, 3))
    at = _put_above(row, at, deduced.unseen[rank], (0, 1, 2))
    at = _put_above(row, at, deduced.elsewhere[rank], (0, 1, 2))
    if layout.belief:
        in_pond = deduced.share[0, rank] * deduced.unseen[rank]
        row[at] = deduced.hit[0, rank]
        at = put(row, at + 1, (in_pond / 2, 4 * in_pond / maximum(_pond(layout, seen), 1.0)))
    if layout.summary:
        _put_asking(layout, seen, 0, rank, row, at)


@compiled
def _write_opponent(
    layout: FeatureLayout, seen: Array, deduced: Any, seat: int, row: Array
) -> None:
    size = _size(layout, seen, seat)
    row[0] = size / 8
    at = _put_above(row, 1, size, (0, 1, 2))
    lead = _books(layout, seen, seat) - _books(layout, seen, 0)
    at = put(row, at, (lead / 4, 1.0 * (seat == 1), 1.0 * (seat == layout.players - 1), seat / 5))
    if not layout.recent:
        at = put(row, at, (deduced.unknown[seat] / 8, 1.0 * (deduced.unknown[seat] > 0)))
    if layout.summary:
        _put_habits(layout, seen, seat, row, at)


@compiled
def _write_table(layout: FeatureLayout, seen: Array, deduced: Any, row: Array) -> None:
    pond, size, books = _pond(layout, seen), _size(layout, seen, 0), _books(layout, seen, 0)
    left, most, unknown, best = 0.0, 0.0, 0.0, 0.0
    for rank in range(layout.ranks):
        left += seen[layout.ranks + rank]
        best = maximum(deduced.hit[0, rank] * (seen[rank] > 0), best) if layout.belief else 0.0
    for seat in range(1, layout.players):
        most = maximum(_books(layout, seen, seat), most)
        unknown += 0.0 if layout.recent else deduced.unknown[seat]
    left, lead, at = left / layout.book_size, books - most, 0
    # Who is to move when the pond runs dry often takes all the books that are left.
    for remainder in range(2):
        lap = 1.0 * (np.int64(pond) % layout.players == remainder)
        at = put(row, at, (lap * (pond <= 6), lap * (pond <= 14), lap, pond / 32)) - 1
    at = _put_above(row, at + 1, pond, (0, 1, 2, 3, 5, 7, 11, 15, 23))
    row[at] = size / 8
    at = _put_above(row, at + 1, size, (1, 2))
    at = put(row, at, (left / 13, lead / 4, lead / (left + 1), books / 8))
    duel, pairs = 1.0 * (layout.players == 2), 1.0 * (layout.book_size == 2)
    at = put(row, at, (1 / (layout.players - 1), duel, pairs, 1.0 * layout.first_out))
    if not layout.recent:
        at = put(row, at, (deduced.unknown[0] / 8, unknown / 16))
    if layout.belief:
        row[at] = best
    if layout.summary:
        _put_habits(layout, seen, 0, row, at + layout.belief)


@compiled
def _put_recent(
    layout: FeatureLayout, seen: Array, seat: int, rank: int, row: Array, at: int
) -> None:
    for plane in range(4):
        at = _put_above(row, at, _plane(layout, seen, plane, seat, rank), (0, 1))


@compiled
def _put_asking(
    layout: FeatureLayout, seen: Array, seat: int, rank: int, row: Array, at: int
) -> None:
    for plane in range(2, 6, 2):  # asked, and passed over
        at = _put_above(row, at, _plane(layout, seen, plane, seat, rank), (0, 1))
        since = _plane(layout, seen, plane + 1, seat, rank)
        at = put(row, at, (1.0 * (since == 1), (since > 0) * 4 / (since + 3)))


@compiled
def _put_habits(layout: FeatureLayout, seen: Array, seat: int, row: Array, at: int) -> None:
    habits = seen[layout.size - _NUM_HABITS * layout.players + seat :]
    row[at] = habits[0] / (habits[0] + 8)
    for habit in range(1, _NUM_HABITS):
        row[at + habit] = habits[habit * layout.players] / (habits[0] + 1)


@compiled
def _count_cards(layout: FeatureLayout, seen: Array, deduced: Any) -> None:
    for rank in range(layout.ranks):
        deduced.elsewhere[rank] = -_plane(layout, seen, 0, 0, rank)
    for seat in range(layout.players):
        unknown = _size(layout, seen, seat)
        for rank in range(layout.ranks):
            unknown -= _plane(layout, seen, 0, seat, rank)
            deduced.elsewhere[rank] += _plane(layout, seen, 0, seat, rank)
        deduced.unknown[seat] = unknown
    for rank in range(RANK_SLOTS):
        deduced.unseen[rank] = 0
    for rank in range(layout.ranks):
        deduced.unseen[rank] = seen[layout.ranks + rank] - seen[rank] - deduced.elsewhere[rank]


@compiled
def _place_unseen_cards(layout: FeatureLayout, seen: Array, deduced: Any) -> None:
    """Estimate where a given unseen card of each rank is, by iterative proportional fitting."""
    share, scale, pond = deduced.share, deduced.scale, _pond(layout, seen)
    for seat in range(layout.players):
        for rank in range(RANK_SLOTS):
            share[seat, rank] = 0
        for rank in range(layout.ranks):
            share[seat, rank] = _plane(layout, seen, 1, seat, rank) if seat else pond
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
            miss, each = 1.0 * (_plane(layout, seen, 0, seat, rank) == 0), 1 - share[seat, rank]
            for card in range(4):
                miss *= maximum(each, 0.0) if card < deduced.unseen[rank] else 1.0
            deduced.hit[seat, rank] = 1 - miss
            deduced.hit[0, rank] = maximum(deduced.hit[0, rank], 1 - miss)


@compiled
def _total_by_rank(layout: FeatureLayout, share: Array, totals: Array) -> None:
    for rank in range(RANK_SLOTS):
        totals[rank] = _TINY
    for seat in range(layout.players):
        for rank in range(RANK_SLOTS):
            totals[rank] += share[seat, rank]


# The fields of an observation, which starts with `hand` and `in_play`.


@compiled
def _size(layout: FeatureLayout, seen: Array, seat: int) -> Any:
    return seen[2 * layout.ranks + seat]


@compiled
def _books(layout: FeatureLayout, seen: Array, seat: int) -> Any:
    return seen[2 * layout.ranks + layout.players + seat]


@compiled
def _pond(layout: FeatureLayout, seen: Array) -> Any:
    return seen[2 * layout.ranks + 3 * layout.players]


@compiled
def _plane(layout: FeatureLayout, seen: Array, plane: int, seat: int, rank: int) -> Any:
    """Of the fields by seat and rank, in their order: `known` is 0, and `possible` 1."""
    planes = 2 * layout.ranks + 3 * layout.players + 1
    return seen[planes + (plane * layout.players + seat) * layout.ranks + rank]


@compiled
def _put_above(row: Array, at: int, count: float, levels: tuple[int, ...]) -> int:
    for place in range(len(levels)):
        row[at + place] = count > levels[place]
    return at + len(levels)
