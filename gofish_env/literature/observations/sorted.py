"""`"sorted"`: the facts of `"tracked"`, scaled, with sets and cards in an order that they decide.

A sort key holds every fact about its card or set, so those that tie look the same, and the
observation does not depend on their order. Only actions do, and for those a tie is broken at
random.
"""

from typing import Any

import numpy as np

from gofish_env.core.encoding import Encoding, Field, size_of
from gofish_env.core.state import left_of
from gofish_env.core.store import GameStore
from gofish_env.core.streams import Substream, below, next_bits, start_substream
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.actions import action_starts, card_to_name, write_mask
from gofish_env.literature.cards import cards_of, has
from gofish_env.literature.knowledge import located, open_to
from gofish_env.literature.observations import tracked
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.literature.state import NO_SET, GameRecord, Games

_TOTALS = "held", "ours_located", "ours", "theirs_located"
_NUM_TOTALS = len(_TOTALS)
_LARGEST = Rules(MAX_PLAYERS)
_DIGEST_BITS = 44
_SORTING = record_dtype(
    ("card_keys", "i8", (MAX_CARDS,)),
    ("set_keys", "i8", (MAX_SETS,)),
    ("totals", "i8", (_NUM_TOTALS, MAX_SETS)),
    ("sets", "i8", (MAX_SETS,)),  # [place] the set that is shown there
    ("cards", "i8", (MAX_CARDS,)),
    ("possible", "i8", (MAX_PLAYERS,)),
    ("rng", "u8", (2,)),  # for ties, and for digests
    ("fields", "f4", (size_of(tracked.layout(_LARGEST)),)),
    ("mask", "i1", (_LARGEST.num_actions,)),
)


def layout(rules: Rules) -> tuple[Field, ...]:
    totals = (Field(name, (rules.num_sets,), 1) for name in _TOTALS)
    return *(field._replace(high=1) for field in tracked.layout(rules)), *totals


@compiled_apart
def _sort(game: GameRecord, seat: int, sorting: Any) -> None:
    """Fill in the `fields` of "tracked", and the order of the `sets` and the `cards`."""
    public, possible = game.public, sorting.possible
    tracked.write_fields(game, seat, possible, sorting.fields)
    hand, placed, theirs = game.hands[seat], located(possible), open_to(possible, 1 - seat % 2)
    ours = public.in_play & ~theirs
    claiming = game.claiming if seat == public.current else NO_SET
    for set_ in range(public.rules.num_sets):
        cards, digest = cards_of(set_), 0
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            key = has(theirs & placed, card) << 2 | has(theirs, card) << 1 | has(~hand, card)
            key |= (set_ == claiming and card == card_to_name(game)) << 3
            rivals = holders = 0
            for places in range(1, public.rules.num_players):
                can_hold = has(possible[left_of(public, seat, places)], card)
                rivals, holders = rivals + can_hold, holders << 1 | can_hold
            key = (key << 3 | MAX_PLAYERS - 1 - rivals) << MAX_PLAYERS | holders
            key = key << 2 | has(public.shown, card) << 1 | has(public.may_hold[seat], card)
            named = game.named[card % SET_SIZE] if set_ == claiming else -1
            key = key << 4 | (
                1 + left_of(public, named, public.rules.num_players - seat) if named >= 0 else 0
            )
            sorting.card_keys[card] = key
            digest += _mixed(sorting.rng, key)
        askers = 1
        for places in range(public.rules.num_players):
            askers = askers << 1 | has(
                public.holds_one[left_of(public, seat, places)], set_ * SET_SIZE
            )
        totals = sorting.totals[:, set_]
        totals[0], totals[1] = count_bits(hand & cards), count_bits(ours & placed & cards)
        totals[2], totals[3] = count_bits(ours & cards), count_bits(theirs & placed & cards)
        may_ask = totals[0] > 0
        key = (
            (set_ == claiming) << 5
            | (totals[1] == SET_SIZE) << 4
            | (may_ask & (totals[3] > 0)) << 3
        )
        key |= (
            (may_ask & (totals[2] < SET_SIZE)) << 2
            | may_ask << 1
            | has(public.in_play, set_ * SET_SIZE)
        )
        key = (key << 3 | totals[2] + totals[3]) << 3 | totals[0]
        digest += _mixed(sorting.rng, -askers)
        sorting.set_keys[set_] = key << _DIGEST_BITS | digest & (1 << _DIGEST_BITS) - 1
    start_substream(sorting.rng, game, seat, Substream.TIES)
    _order(sorting.set_keys, 0, sorting.sets[: public.rules.num_sets], sorting.rng)
    for place in range(public.rules.num_sets):
        shown = sorting.cards[place * SET_SIZE : (place + 1) * SET_SIZE]
        _order(sorting.card_keys, sorting.sets[place] * SET_SIZE, shown, sorting.rng)


@compiled
def _mixed(rng: Array, key: int) -> int:
    """A hash. A sum of them stands for several keys, whatever their order."""
    rng[1] = key
    return int(next_bits(rng, 1) >> np.uint64(64 - _DIGEST_BITS))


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
    for place in range(2 * seats + 3):
        count = fields[at + place]
        out[at + place] = count / (count + rules.hand_size) if place < seats else count
    out[at + seats] /= rules.num_sets
    out[at + seats + 1] /= rules.num_sets
    out[at + 2 * seats + 2] /= tracked.ASK_STEPS
    at += 2 * seats + 3
    for total in range(_NUM_TOTALS):
        for place in range(len(sets)):
            out[at + total * len(sets) + place] = sorting.totals[total, sets[place]] / SET_SIZE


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
def _write_orders(games: Games, seats: Array, orders: Array, looks: Array) -> None:
    sorting = local_record(_SORTING)
    for row in range(len(games)):
        _sort(games[row], seats[row], sorting)
        for place in range(orders.shape[1]):
            orders[row, place] = card = sorting.cards[place]
            looks[row, card] = sorting.set_keys[card // SET_SIZE] ^ _mixed(
                sorting.rng, sorting.card_keys[card]
            )


def card_orders(store: GameStore, seats: Array) -> tuple[Array, Array]:
    """[game, place] the card that is shown there, and [game, card] equal for cards that tie."""
    orders, looks = np.empty((2, len(store), store.rules.num_cards), np.int64)
    _write_orders(store.games, seats.astype(np.int64), orders, looks)
    return orders, looks


def _by_action(rules: Rules, by_card: Array, by_set: Array) -> Array:
    """[game, action]: each action's number, with these numbers for its card or its set."""
    claims, holders, _ = action_starts(rules)
    actions = np.tile(np.arange(rules.num_actions), (len(by_card), 1))
    actions[:, :claims] = actions[:, :claims] // rules.num_cards * rules.num_cards + np.tile(
        by_card, rules.team_size
    )
    actions[:, claims:holders] = claims + by_set
    return actions


def _true_actions(store: GameStore) -> Array:
    """[game, shown action]"""
    orders, _ = card_orders(store, store.games["public"]["current"])
    return _by_action(store.rules, orders, orders[:, ::SET_SIZE] // SET_SIZE)


class _Sorted(Encoding):
    reorders = True

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray(_true_actions(store)[np.arange(len(store)), actions])

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        return np.asarray((_true_actions(store) == actions[:, None]).argmax(axis=1))

    def true_probabilities(self, store: GameStore, shown: Array) -> Array:
        """Actions that tie share their probabilities equally."""
        _, looks = card_orders(store, store.games["public"]["current"])
        sets = looks.reshape(len(store), -1, SET_SIZE).max(axis=2)
        first_alike = ((keys[..., None] == keys[:, None]).argmax(axis=2) for keys in (looks, sets))
        kinds = _by_action(store.rules, *first_alike)
        tied = kinds[..., None] == kinds[:, None]
        true = np.take_along_axis(shown, _true_actions(store).argsort(axis=1), axis=1)
        return np.asarray((tied * true[:, None]).sum(axis=2) / tied.sum(axis=2))


ENCODING = _Sorted("literature", "sorted", layout, write, _write_sorted_mask)
