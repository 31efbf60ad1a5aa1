"""`"sorted"`: the facts of `"tracked"`, scaled, with the ranks in an order that they alone decide.

The sort key holds every fact about a rank, so ranks that tie look the same, and the observation
does not depend on how they are ordered. Only actions do, and for those a tie is broken at random.
"""

from typing import Any

import numpy as np

from gofish_env.engine.encoding import Encoding, Field, split_fields
from gofish_env.engine.state import left_of
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import Substream, below, start_substream
from gofish_env.go_fish.actions import write_asks
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, SUITS, Rules
from gofish_env.go_fish.state import RANK_SLOTS, GameRecord, Games, row_width
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype

# By count, the number shown. Where small counts matter most, they are kept far apart.
_COUNTS = np.arange(FULL_DECK + 1, dtype=np.float32)
_HELD, _IN_PLAY, _BOOKS, _POND = _COUNTS / 3, _COUNTS / SUITS, _COUNTS / 26, _COUNTS / FULL_DECK
_KNOWN, _POSSIBLE, _SIZE = (_COUNTS / (_COUNTS + half) for half in (1, 2, 8))

_TIE_BITS = 4
_PADDING_KEY = -1  # It sorts last, and has every bit set, so `|` turns any key into it.
_TIES_BY_RANK = np.arange(RANK_SLOTS, dtype=np.int8)
_ONES_THEN_ZEROS = np.repeat(np.array([1, 0], np.int8), MAX_RANKS)  # A slice is a sorted hand.
_SORTING = record_dtype(
    *((name, "i8", (RANK_SLOTS,)) for name in ("keys", "places")),
    ("order", "i1", (RANK_SLOTS,)),
    ("rng", "u8", (1,)),
)


def layout(rules: Rules) -> tuple[Field, ...]:
    seats, ranks = rules.num_players, rules.num_ranks
    return (
        Field("hand", (ranks,), _HELD[rules.book_size - 1]),
        Field("in_play", (ranks,), 1),
        Field("hand_sizes", (seats,), 1),
        Field("books", (seats,), 1),
        Field("pond_size", (), 1),
        Field("known", (seats, ranks), 1),
        Field("possible", (seats, ranks), 1),
    )


@compiled
def _key(game: GameRecord, seat: int, rank: int) -> int:
    """Larger keys go first. The lowest bits are left clear, for breaking ties."""
    public = game.public
    by_seat = known_elsewhere = possible_elsewhere = 0
    for places in range(1, MAX_PLAYERS):  # With a fixed count, all ranks are keyed at once.
        seated = places < public.rules.num_players
        other = left_of(public, seat, places * seated)
        known, possible = public.known[other, rank] * seated, public.possible[other, rank] * seated
        by_seat = by_seat << 8 | known << 6 | possible
        known_elsewhere |= known
        possible_elsewhere |= possible
    held = game.hands[seat, rank]
    # Each line adds a fact, shifted by its width in bits. Earlier facts count for more.
    key = (held > 0) << 1 | (known_elsewhere > 0)
    key = key << 2 | held
    key = key << 2 | public.known[seat, rank]
    key = key << 1 | (possible_elsewhere > 0)
    key = key << 3 | public.in_play[rank]
    key = key << 40 | by_seat
    key = key << 6 | public.possible[seat, rank]
    return int(key << _TIE_BITS)


@compiled
def _sort(game: GameRecord, seat: int, sorting: Any, ties: Array) -> None:
    """Fill `order`, by counting the larger keys. `ties` gives each rank a number of its own."""
    public, keys, places = game.public, sorting.keys, sorting.places
    ranks = public.rules.num_ranks
    for rank in range(row_width(public)):
        keys[rank] = _key(game, seat, rank) | ties[rank] | (0 if rank < ranks else _PADDING_KEY)
    for rank in range(row_width(public)):
        larger = 0
        for other in range(MAX_RANKS):
            larger += keys[other] > keys[rank]
        places[rank] = larger
    for rank in range(ranks):
        sorting.order[places[rank]] = rank


@compiled
def write(game: GameRecord, log: Array, seat: int, out: Array) -> None:
    public, sorting = game.public, local_record(_SORTING)
    seats, ranks = public.rules.num_players, public.rules.num_ranks
    _sort(game, seat, sorting, _TIES_BY_RANK)
    order = sorting.order[:ranks]
    _write_in_order(out, game.hands[seat], order, _HELD)
    _write_in_order(out[ranks:], public.in_play, order, _IN_PLAY)
    by_seat = out[2 * ranks :]  # the hand sizes, the books and the pond
    known = by_seat[2 * seats + 1 :]
    possible = known[seats * ranks :]
    by_seat[2 * seats] = _POND[public.pond_size]
    for places in range(seats):
        other = left_of(public, seat, places)
        by_seat[places] = _SIZE[public.hand_sizes[other]]
        by_seat[seats + places] = _BOOKS[public.books[other]]
        _write_in_order(known[places * ranks :], public.known[other], order, _KNOWN)
        _write_in_order(possible[places * ranks :], public.possible[other], order, _POSSIBLE)


@compiled
def _write_in_order(out: Array, counts: Array, order: Array, scale: Array) -> None:
    if len(order) == MAX_RANKS:  # A fixed count lets LLVM unroll the usual case.
        for place in range(MAX_RANKS):
            out[place] = scale[counts[order[place]]]
    else:
        for place in range(len(order)):
            out[place] = scale[counts[order[place]]]


@compiled
def _write_sorted_mask(game: GameRecord, seat: int, mask: Array) -> None:
    """The ranks that the seat holds come first."""
    held = 0
    for rank in range(RANK_SLOTS):
        held += game.hands[seat, rank] > 0
    write_asks(game.public, _ONES_THEN_ZEROS[MAX_RANKS - held :], seat, mask)


@kernel
def _write_orders(games: Games, seats: Array, orders: Array) -> None:
    sorting = local_record(_SORTING)
    for row in range(len(games)):
        game, ties = games[row], sorting.order
        start_substream(sorting.rng, game, seats[row], Substream.TIES)
        for rank in range(orders.shape[1]):  # a Fisher-Yates shuffle
            place = below(sorting.rng, 0, rank + 1)
            ties[rank] = ties[place]
            ties[place] = rank
        _sort(game, seats[row], sorting, ties)
        for place in range(orders.shape[1]):
            orders[row, place] = sorting.order[place]


def rank_orders(store: GameStore, seats: Array | None = None) -> Array:
    """[game, place]: the rank that a seat, or the mover, is shown there."""
    seats = store.games["public"]["current"] if seats is None else seats
    orders = np.empty((len(store), store.rules.num_ranks), np.int8)
    _write_orders(store.games, seats.astype(np.int64), orders)
    return orders


def _renumbered(actions: Array, ranks: Array) -> Array:
    places = actions % ranks.shape[1]
    return np.asarray(actions - places + ranks[np.arange(len(ranks)), places])


class _Sorted(Encoding):
    reorders = True
    orders = staticmethod(rank_orders)

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        return _renumbered(actions, rank_orders(store))

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        return _renumbered(actions, rank_orders(store).argsort(axis=1))

    def true_probabilities(self, store: GameStore, shown: Array) -> Array:
        """Ranks that tie share their probabilities equally."""
        rules, movers = store.rules, store.games["public"]["current"]
        fields = split_fields(self.observations(store, movers)[0], self.layout(rules))
        rows = fields["hand"][:, None], fields["in_play"][:, None]
        facts = np.hstack([*rows, fields["known"], fields["possible"]])  # [game, fact, rank]
        tied = (facts[..., None] == facts[:, :, None]).all(axis=1)  # [game, rank, rank]
        shared = shown.reshape(len(store), -1, rules.num_ranks) @ (tied / tied.sum(1)[:, None])
        places = rank_orders(store).argsort(axis=1)[:, None]
        return np.take_along_axis(shared, places, axis=2).reshape(shown.shape)


ENCODING = _Sorted("go_fish", "sorted", layout, write, _write_sorted_mask)
