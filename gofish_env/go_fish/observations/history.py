"""`"history"`: a row for each rank dealt to the seat, and then one for each event since.

If they do not fit, the oldest events are left out, and the hand that the seat held before the first
one kept takes the place of the deal. So the rows always add up to the hand that it holds now.
"""

from gofish_env.engine.encoding import Field
from gofish_env.engine.history import History
from gofish_env.engine.state import left_of
from gofish_env.go_fish.log import is_from_the_pond, read_entry
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.go_fish.state import RANK_SLOTS, EventKind, GameRecord
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype

ROWS, FEWEST_ROWS = 256, 16
# In the first column, 0 is padding, and an event is its `EventKind` plus 1.
DEALT, HELD = len(EventKind) + 1, len(EventKind) + 2
_HAND = record_dtype(("counts", "i1", (RANK_SLOTS,)))


def layout(rules: Rules) -> tuple[Field, ...]:
    return (
        Field("kind", (), HELD),
        Field("seat", (), rules.num_players),
        Field("rank", (), rules.num_ranks),
        Field("target", (), rules.num_players),
        # A saved model has only its bounds to tell its book size by, so pairs get a looser one.
        Field("count", (), SUITS + (rules.book_size != SUITS)),
        Field("new", (), 1),
    )


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public, rules = game.public, game.public.rules
    fits = _ranks_dealt(game, viewer) + public.num_events <= len(out)
    first = 0 if fits else public.num_events - (len(out) - rules.num_ranks)
    new_from = public.moved_at[viewer] if _has_asked(game, log, viewer) else -1
    hand = local_record(_HAND).counts
    top = _rewind(game, log, viewer, first, hand)
    row = 0
    for rank in range(rules.num_ranks):
        kind = DEALT if fits else HELD
        _write_row(out[row], kind, 1, rank + 1, 0, hand[rank], new_from < first)
        row += hand[rank] > 0
    for number in range(first, public.num_events):
        kind, seat, rank, target, count = read_entry(log[number])
        if is_from_the_pond(kind):
            rank = game.deck[top] if seat == viewer else rank
            top += 1
        mover = 1 + left_of(public, seat, rules.num_players - viewer)
        asked = 1 + left_of(public, target, rules.num_players - viewer) if target >= 0 else 0
        _write_row(out[row], kind + 1, mover, rank + 1, asked, count, number >= new_from)
        row += 1
    for padding in range(row, len(out)):
        _write_row(out[padding], 0, 0, 0, 0, 0, False)


@compiled
def _write_row(
    row: Array, kind: int, seat: int, rank: int, target: int, count: int, new: bool
) -> None:
    row[0], row[1], row[2], row[3], row[4], row[5] = kind, seat, rank, target, count, new


@compiled
def _ranks_dealt(game: GameRecord, seat: int) -> int:
    rules = game.public.rules
    ranks = 0  # a bit for each
    for card in range(seat, rules.cards_dealt, rules.num_players):
        ranks |= 1 << game.deck[card]
    return int(count_bits(ranks))


@compiled
def _has_asked(game: GameRecord, log: Array, seat: int) -> bool:
    kind, asker, _, _, _ = read_entry(log[game.public.moved_at[seat]])
    return game.public.num_events > 0 and kind == EventKind.ASK and asker == seat


@compiled
def _rewind(game: GameRecord, log: Array, viewer: int, first: int, hand: Array) -> int:
    """Fill in the viewer's hand before event `first`. Returns where the pond's top card was."""
    top: int = game.public.rules.deck_size - game.public.pond_size
    for rank in range(RANK_SLOTS):
        hand[rank] = game.hands[viewer, rank]
    for number in range(game.public.num_events - 1, first - 1, -1):
        kind, seat, rank, target, count = read_entry(log[number])
        if is_from_the_pond(kind):
            top -= 1
            if seat == viewer:
                hand[game.deck[top]] -= 1
        elif kind != EventKind.PASS:
            gave = (seat if kind == EventKind.BOOK else target) == viewer
            took = (kind == EventKind.ASK) & (seat == viewer)
            hand[rank] += count * gave - count * took
    return top


ENCODING = History("go_fish", layout, write, lambda rules: ROWS, FEWEST_ROWS)
