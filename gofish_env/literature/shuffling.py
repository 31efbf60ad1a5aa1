"""From one deal that fits a seat's knowledge to another, by Metropolis's method.

Two or three cards at a time change holders. If the first deal was drawn in proportion to the
product of its cards' weights, so is the last. From any other, it soon comes near to that.
"""

from typing import Annotated, Protocol

import numpy as np

from gofish_env.engine.streams import next_bits
from gofish_env.jit.bits import lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.cards import whole_sets
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS
from gofish_env.literature.state import PublicRecord

_PICK = 10  # the random bits that pick one card


class _Unshown(Protocol):
    cards: Annotated[Array, "i8", MAX_CARDS]  # a list of those that may move
    hands: Annotated[Array, "i8", MAX_PLAYERS]


_UNSHOWN = dtype_of(_Unshown)


@compiled_apart
def shuffle(
    public: PublicRecord, unsure: int, weights: Array, rounds: int, holders: Array, rng: Array
) -> None:
    """Change the `holders` of the `unsure` cards, with `rounds` tries for each card.

    `weights[seat, card]` is 0 where the seat cannot hold the card.
    """
    unshown, count = local_record(_UNSHOWN), 0
    for seat in range(MAX_PLAYERS):
        unshown.hands[seat] = 0
    for card in range(public.rules.num_cards):
        if ~public.shown >> card & 1:
            unshown.hands[holders[card]] |= 1 << card
    while unsure:
        unshown.cards[count], unsure, count = lowest_bit(unsure), unsure & unsure - 1, count + 1
    for number in range(rounds * count):
        bits = np.int64(next_bits(rng, 0) >> np.uint64(1))
        first = unshown.cards[(bits & 2**_PICK - 1) * count >> _PICK]
        second = unshown.cards[(bits >> _PICK & 2**_PICK - 1) * count >> _PICK]
        third = unshown.cards[(bits >> 2 * _PICK & 2**_PICK - 1) * count >> _PICK]
        cards = first, second, third if number % 2 else second  # With a repeat, two cards swap.
        _try_passing(public, weights, cards, (bits >> 31) / 2**32, holders, unshown.hands)


@compiled
def _try_passing(
    public: PublicRecord,
    weights: Array,
    cards: tuple[int, int, int],
    luck: float,
    holders: Array,
    hands: Array,
) -> None:
    """Each card goes to the holder of the next, if that deal fits and its weight is enough."""
    before = holders[cards[0]], holders[cards[1]], holders[cards[2]]
    after = before[1], before[2], before[0]
    old = new = 1.0
    for place in range(3):
        old *= weights[before[place], cards[place]]
        new *= weights[after[place], cards[place]]
    if luck * old >= new:
        return
    _pass(hands, cards, before, after)
    emptied = 0
    for place in range(3):
        emptied |= public.holds_one[before[place]] & ~whole_sets(hands[before[place]])
    if emptied:
        _pass(hands, cards, after, before)
        return
    for place in range(3):
        holders[cards[place]] += after[place] - before[place]


@compiled
def _pass(
    hands: Array, cards: tuple[int, int, int], givers: tuple[int, ...], takers: tuple[int, ...]
) -> None:
    for place in range(3):
        hands[givers[place]] ^= 1 << cards[place]
        hands[takers[place]] ^= 1 << cards[place]
