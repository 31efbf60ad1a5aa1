"""`"sorted"`: the facts of `"tracked"`, scaled, with sets and cards in an order that they decide.

A sort key holds every fact about its card or set, so those that tie look the same, and the
observation does not depend on their order. Only actions do, so ties are broken at random.
"""

from typing import Annotated, Protocol

import numpy as np

from gofish_env.engine.encoding import Encoding, Field, size_of
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import Substream, below, next_bits, start_substream
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.actions import action_starts, card_to_name, write_mask
from gofish_env.literature.cards import cards_of, has
from gofish_env.literature.knowledge import located, open_to
from gofish_env.literature.observations import tracked
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.literature.state import GameRecord, Games

_TOTALS = 4
_IN_HAND, _LOCATED_OURS, _SURELY_OURS, _LOCATED_THEIRS = range(_TOTALS)
# Beside a row for each seat, "tracked" has this many rows by card, and then this many by set.
_MORE_CARD_ROWS, _MORE_SET_ROWS = 3, 2
_HASH_BITS = 44
_LARGEST = Rules(MAX_PLAYERS)


class Sorting(Protocol):
    fields: Annotated[Array, "f4", size_of(tracked.layout(_LARGEST))]  # those of "tracked"
    mask: Annotated[Array, "i1", _LARGEST.num_actions]  # before it is sorted
    possible: Annotated[Array, "i8", MAX_PLAYERS]  # the seat's deduction
    totals: Annotated[Array, "i8", MAX_SETS, _TOTALS]
    card_keys: Annotated[Array, "i8", MAX_CARDS]
    set_keys: Annotated[Array, "i8", MAX_SETS]
    cards: Annotated[Array, "i8", MAX_CARDS]  # by place, the one that is shown there
    sets: Annotated[Array, "i8", MAX_SETS]
    rng: Annotated[Array, "u8", 1]


_SORTING = dtype_of(Sorting)


def layout(rules: Rules) -> tuple[Field, ...]:
    fields = tracked.layout(rules)
    scaled = (field if field.name == "idle_asks" else field._replace(high=1) for field in fields)
    return *scaled, Field("totals", (rules.num_sets, _TOTALS), 1)


@compiled_apart
def _sort(game: GameRecord, seat: int, sorting: Sorting) -> None:
    """Fill in all but the mask."""
    num_sets = game.public.rules.num_sets
    tracked.write_fields(game, seat, sorting.possible, sorting.fields)
    for set_ in range(num_sets):
        is_claiming = seat == game.public.current and set_ == game.claiming
        facts_hash = _write_card_keys(game, seat, set_, is_claiming, sorting)
        priority = _set_priority(game, seat, set_, is_claiming, sorting)
        sorting.set_keys[set_] = priority << _HASH_BITS | facts_hash & (1 << _HASH_BITS) - 1
    start_substream(sorting.rng, game, seat, Substream.TIES)
    _argsort(sorting.set_keys, 0, sorting.sets[:num_sets], sorting.rng)
    for place in range(num_sets):
        shown = sorting.cards[place * SET_SIZE : (place + 1) * SET_SIZE]
        _argsort(sorting.card_keys, sorting.sets[place] * SET_SIZE, shown, sorting.rng)


@compiled
def _write_card_keys(
    game: GameRecord, seat: int, set_: int, is_claiming: bool, sorting: Sorting
) -> int:
    """A key's first bits matter most. Returns a hash of every fact about the set and its cards."""
    rules, by_card = game.public.rules, sorting.fields
    card_rows, set_rows = rules.num_players + _MORE_CARD_ROWS, rules.num_players + _MORE_SET_ROWS
    # "tracked" has rows with a column for each card, then rows by set, then the holders named.
    by_set = by_card[card_rows * rules.num_cards :]
    named, named_rows = by_set[set_rows * rules.num_sets :], rules.team_size * is_claiming
    is_located, may_be_theirs = located(sorting.possible), open_to(sorting.possible, 1 - seat % 2)
    # The bits are flipped, so that the set's own key is unlike any card's.
    facts_hash = _hash(sorting.rng, ~_with_column(0, by_set, set_, rules.num_sets, set_rows))
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        key = int(is_claiming and card == card_to_name(game))
        key = key << 1 | has(may_be_theirs, card)
        key = key << 1 | has(may_be_theirs & is_located, card)
        key = key << 1 | has(~is_located, card)
        key = _with_column(key, by_card, card, rules.num_cards, card_rows)
        key = _with_column(key, named, card % SET_SIZE, SET_SIZE, named_rows)
        sorting.card_keys[card] = key
        facts_hash += _hash(sorting.rng, key)
    return facts_hash


@compiled
def _set_priority(
    game: GameRecord, seat: int, set_: int, is_claiming: bool, sorting: Sorting
) -> int:
    """The first bits of a set's key. It also writes the set's totals."""
    cards, totals = cards_of(set_) & game.public.in_play, sorting.totals[set_]
    is_located, may_be_theirs = located(sorting.possible), open_to(sorting.possible, 1 - seat % 2)
    totals[_IN_HAND] = count_bits(cards & game.hands[seat])
    totals[_LOCATED_OURS] = count_bits(cards & ~may_be_theirs & is_located)
    totals[_SURELY_OURS] = count_bits(cards & ~may_be_theirs)
    totals[_LOCATED_THEIRS] = count_bits(cards & may_be_theirs & is_located)
    key = int(is_claiming)
    key = key << 1 | (totals[_LOCATED_OURS] == SET_SIZE)  # It can be proved.
    key = key << 1 | (totals[_IN_HAND] > 0)
    key = key << 1 | (totals[_LOCATED_THEIRS] > 0)  # An ask is sure to hit,
    key = key << 1 | (cards & may_be_theirs > 0)  # or may.
    key = key << 3 | totals[_SURELY_OURS] + totals[_LOCATED_THEIRS]
    return int(key << 3 | totals[_IN_HAND])


@compiled
def _with_column(key: int, table: Array, column: int, width: int, rows: int) -> int:
    """The key, and after it a bit for each row of a table."""
    for row in range(rows):
        key = key << 1 | (table[row * width + column] > 0)
    return key


@compiled
def _hash(rng: Array, key: int) -> int:
    """A sum of these stands for several keys, whatever their order."""
    rng[0] = key
    return int(next_bits(rng, 0) >> np.uint64(64 - _HASH_BITS))


@compiled
def _argsort(keys: Array, first: int, order: Array, rng: Array) -> None:
    """Sort the numbers from `first` on, by falling keys. They are shuffled first, to break ties."""
    for count in range(len(order)):
        place = below(rng, 0, count + 1)
        order[count] = order[place]
        order[place] = first + count
    for count in range(1, len(order)):
        for place in range(count, 0, -1):
            if keys[order[place]] <= keys[order[place - 1]]:
                break
            order[place], order[place - 1] = order[place - 1], order[place]


@compiled
def write(game: GameRecord, log: Array, seat: int, out: Array) -> None:
    rules, sorting = game.public.rules, local_record(_SORTING)
    _sort(game, seat, sorting)
    fields, seats, sets = sorting.fields, rules.num_players, sorting.sets[: rules.num_sets]
    at = _write_rows(out, fields, 0, seats + _MORE_CARD_ROWS, sorting.cards[: rules.num_cards])
    at = _write_rows(out, fields, at, seats + _MORE_SET_ROWS, sets)
    for place in range(SET_SIZE):
        sorting.cards[place] %= SET_SIZE
    at = _write_rows(out, fields, at, rules.team_size, sorting.cards[:SET_SIZE])
    # The rest keep their order: the mover, the hand sizes, the scores, and one count of asks.
    for place in range(at, at + seats):
        out[place], hand_size = fields[place], fields[place + seats]
        out[place + seats] = hand_size / (hand_size + rules.hand_size)
    at += 2 * seats
    out[at], out[at + 1] = fields[at] / rules.num_sets, fields[at + 1] / rules.num_sets
    out[at + 2] = fields[at + 2] / (1 if tracked.is_limited(game.public) else tracked.ASK_STEPS)
    at += 3  # The totals follow.
    for place in range(len(sets) * _TOTALS):
        out[at + place] = sorting.totals[sets[place // _TOTALS], place % _TOTALS] / SET_SIZE


@compiled
def _write_sorted_mask(game: GameRecord, seat: int, mask: Array) -> None:
    rules, sorting = game.public.rules, local_record(_SORTING)
    _sort(game, seat, sorting)
    write_mask(game, seat, sorting.mask)
    at = _write_rows(mask, sorting.mask, 0, rules.team_size, sorting.cards[: rules.num_cards])
    at = _write_rows(mask, sorting.mask, at, 1, sorting.sets[: rules.num_sets])
    for action in range(at, rules.num_actions):
        mask[action] = sorting.mask[action]


@compiled
def _write_rows(out: Array, source: Array, at: int, rows: int, order: Array) -> int:
    """Copy rows from `at` on, with their columns in this order. Returns the place after them."""
    for _ in range(rows):
        for place in range(len(order)):
            out[at + place] = source[at + order[place]]
        at += len(order)
    return at


@kernel
def _write_orders(games: Games, seats: Array, orders: Array) -> None:
    sorting = local_record(_SORTING)
    for row in range(len(games)):
        _sort(games[row], seats[row], sorting)
        for place in range(orders.shape[1]):
            orders[row, place] = sorting.cards[place]


def card_orders(store: GameStore, seats: Array) -> Array:
    """[game, place]: the card that the seat is shown there."""
    orders = np.empty((len(store), store.rules.num_cards), np.int64)
    _write_orders(store.games, seats.astype(np.int64), orders)
    return orders


def _true_actions(store: GameStore) -> Array:
    """[game, shown action], for the movers."""
    rules, cards = store.rules, card_orders(store, store.games["public"]["current"])
    claims, holders, _ = action_starts(rules)
    asks = (cards + first for first in range(0, claims, rules.num_cards))
    others = np.tile(np.arange(holders, rules.num_actions), (len(store), 1))
    return np.hstack([*asks, claims + cards[:, ::SET_SIZE] // SET_SIZE, others])


class _Sorted(Encoding):
    reorders, has_exact_probabilities = True, False
    orders = staticmethod(card_orders)

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray(_true_actions(store)[np.arange(len(store)), actions])

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray((_true_actions(store) == actions[:, None]).argmax(axis=1))

    def true_probabilities(self, store: GameStore, shown: Array) -> Array:
        return np.take_along_axis(shown, _true_actions(store).argsort(axis=1), axis=1)


ENCODING = _Sorted("literature", "sorted", layout, write, _write_sorted_mask)
