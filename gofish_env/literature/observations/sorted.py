"""`"sorted"`: the facts of `"tracked"`, scaled, with sets and cards in an order that they decide.

A sort key holds every fact about its card or set, so those that tie look the same, and the
observation does not depend on their order. Only actions do, so ties are broken at random.
"""

from typing import Any

import numpy as np

from gofish_env.engine.encoding import Encoding, Field, size_of
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import Substream, below, next_bits, start_substream
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.actions import action_starts, card_to_name, write_mask
from gofish_env.literature.cards import cards_of, has
from gofish_env.literature.knowledge import located, open_to
from gofish_env.literature.observations import tracked
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.literature.state import GameRecord, Games

_TOTALS = 4
_DIGEST_BITS = 44
_SORTING = record_dtype(
    *((name, "i8", (MAX_CARDS,)) for name in ("card_keys", "set_keys", "cards", "sets")),
    ("totals", "i8", (MAX_SETS, _TOTALS)),
    ("possible", "i8", (MAX_PLAYERS,)),
    ("rng", "u8", (1,)),
    ("fields", "f4", (size_of(tracked.layout(Rules(MAX_PLAYERS))),)),
    ("mask", "i1", (Rules(MAX_PLAYERS).num_actions,)),
)


def layout(rules: Rules) -> tuple[Field, ...]:
    fields = tracked.layout(rules)
    scaled = (field if field.name == "idle_asks" else field._replace(high=1) for field in fields)
    return *scaled, Field("totals", (rules.num_sets, _TOTALS), 1)


@compiled_apart
def _sort(game: GameRecord, seat: int, sorting: Any) -> None:
    """Fill in the `fields` of "tracked", and which of the `sets` and `cards` each place shows."""
    rules, fields, hand = game.public.rules, sorting.fields, game.hands[seat]
    tracked.write_fields(game, seat, sorting.possible, fields)
    seats, num_sets = rules.num_players, rules.num_sets
    by_set = fields[(seats + 3) * rules.num_cards :]
    named = by_set[(seats + 2) * num_sets :]
    placed, theirs = located(sorting.possible), open_to(sorting.possible, 1 - seat % 2)
    for set_ in range(num_sets):
        is_claiming = by_set[(seats + 1) * num_sets + set_] > 0
        digest = _mixed(sorting.rng, ~_with_column(0, by_set, set_, num_sets, seats + 2))
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            key = (is_claiming and card == card_to_name(game)) << 1 | has(theirs, card)
            key = (key << 1 | has(theirs & placed, card)) << 1 | has(~placed, card)
            key = _with_column(key, fields, card, rules.num_cards, seats + 3)
            key = _with_column(key, named, card % SET_SIZE, SET_SIZE, rules.team_size * is_claiming)
            sorting.card_keys[card] = key
            digest += _mixed(sorting.rng, key)
        cards, totals = cards_of(set_) & game.public.in_play, sorting.totals[set_]
        totals[0], totals[1] = count_bits(cards & hand), count_bits(cards & ~theirs & placed)
        totals[2], totals[3] = count_bits(cards & ~theirs), count_bits(cards & theirs & placed)
        key = (is_claiming << 1 | (totals[1] == SET_SIZE)) << 1 | (totals[0] > 0)
        key = (key << 1 | (totals[3] > 0)) << 1 | (cards & theirs > 0)
        key = (key << 3 | totals[2] + totals[3]) << 3 | totals[0]
        sorting.set_keys[set_] = key << _DIGEST_BITS | digest & (1 << _DIGEST_BITS) - 1
    start_substream(sorting.rng, game, seat, Substream.TIES)
    _order(sorting.set_keys, 0, sorting.sets[:num_sets], sorting.rng)
    for place in range(num_sets):
        shown = sorting.cards[place * SET_SIZE : (place + 1) * SET_SIZE]
        _order(sorting.card_keys, sorting.sets[place] * SET_SIZE, shown, sorting.rng)


@compiled
def _with_column(key: int, table: Array, column: int, width: int, rows: int) -> int:
    """The key, and after it a bit for each row of a table."""
    for row in range(rows):
        key = key << 1 | (table[row * width + column] > 0)
    return key


@compiled
def _mixed(rng: Array, key: int) -> int:
    """A hash. A sum of them stands for several keys, whatever their order."""
    rng[0] = key
    return int(next_bits(rng, 0) >> np.uint64(64 - _DIGEST_BITS))


@compiled
def _order(keys: Array, first: int, order: Array, rng: Array) -> None:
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
    at = _write_rows(out, fields, 0, seats + 3, sorting.cards[: rules.num_cards])
    at = _write_rows(out, fields, at, seats + 2, sets)
    for place in range(SET_SIZE):
        sorting.cards[place] %= SET_SIZE
    at = _write_rows(out, fields, at, rules.team_size, sorting.cards[:SET_SIZE])
    for mover in range(at, at + seats):
        out[mover], size = fields[mover], fields[mover + seats]
        out[mover + seats] = size / (size + rules.hand_size)
    at += 2 * seats
    out[at], out[at + 1] = fields[at] / rules.num_sets, fields[at + 1] / rules.num_sets
    out[at + 2] = fields[at + 2] / (1 if tracked.is_limited(game.public) else tracked.ASK_STEPS)
    for place in range(len(sets) * _TOTALS):
        out[at + 3 + place] = sorting.totals[sets[place // _TOTALS], place % _TOTALS] / SET_SIZE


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
    reorders = True
    orders = staticmethod(card_orders)

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray(_true_actions(store)[np.arange(len(store)), actions])

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray((_true_actions(store) == actions[:, None]).argmax(axis=1))

    def true_probabilities(self, store: GameStore, shown: Array) -> Array:
        return np.take_along_axis(shown, _true_actions(store).argsort(axis=1), axis=1)


ENCODING = _Sorted("literature", "sorted", layout, write, _write_sorted_mask)
