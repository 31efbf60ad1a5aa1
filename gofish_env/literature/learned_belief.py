"""The learned belief: where each hidden card probably is, given how the players have chosen.

A small network reads the clues to each seat's cards in each set, and gives a factor for each class
of card. Those multiply the `chances`, which are then fitted to the hand sizes again.
`training/literature_belief.py` trains it.
"""

import math
from pathlib import Path
from typing import Annotated, Protocol

import numpy as np

from gofish_env.jit.bits import count_bits, lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.lanes import LANES, load, padded, store
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.cards import cards_of, first_set, has, whole_sets
from gofish_env.literature.clues import (
    NUM_CARD_CLASSES,
    NUM_CLUES,
    Tally,
    card_class,
    write_clues,
)
from gofish_env.literature.knowledge import located
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS
from gofish_env.literature.state import GameRecord
from gofish_env.nets.machine import add, dense, relu

_WIDTH, _OUTPUTS = 32, padded(NUM_CARD_CLASSES)
_MOST_ROWS = MAX_PLAYERS * MAX_SETS
_FITTING_ROUNDS = 4
_TINY = 1e-12


def _layer(name: str) -> Array:
    """Flat, by [input, output], with its bias as one more row."""
    with np.load(Path(__file__).with_name("learned_belief.constants.npz")) as saved:
        rows = saved[name]
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % LANES))).ravel()


_FIRST, _SECOND, _LAST = map(_layer, ("first", "second", "last"))
_FROM_SET, _FROM_SEAT = map(_layer, ("from_set", "from_seat"))


class _Work(Protocol):
    """The network has a row for each seat and set in which the viewer is unsure of a card."""

    clues: Annotated[Array, "f4", _MOST_ROWS * NUM_CLUES]
    first: Annotated[Array, "f4", _MOST_ROWS * _WIDTH]
    second: Annotated[Array, "f4", _MOST_ROWS * _WIDTH]
    # The sums of `first` over each team in each set, and over each seat's sets.
    set_sums: Annotated[Array, "f4", MAX_SETS * 2 * _WIDTH]
    seat_sums: Annotated[Array, "f4", MAX_PLAYERS * _WIDTH]
    from_sets: Annotated[Array, "f4", MAX_SETS * _WIDTH]
    from_seats: Annotated[Array, "f4", MAX_PLAYERS * _WIDTH]
    log_factors: Annotated[Array, "f4", _MOST_ROWS * _OUTPUTS]
    seats: Annotated[Array, "i8", _MOST_ROWS]
    cards: Annotated[Array, "i8", _MOST_ROWS]
    weights: Annotated[Array, "f8", MAX_CARDS, MAX_PLAYERS]  # 0 for a card that is located
    room: Annotated[Array, "f8", MAX_PLAYERS]  # each hand's cards that are not
    totals: Annotated[Array, "f8", MAX_PLAYERS]
    factors: Annotated[Array, "f8", MAX_PLAYERS]


_WORK = dtype_of(_Work)


@compiled_apart
def infer(game: GameRecord, tally: Tally, viewer: int, possible: Array, held: Array) -> None:
    """Turn the viewer's `chances`, in `held[seat, card]`, into its learned belief."""
    public, work = game.public, local_record(_WORK)
    unsure, rows = public.in_play & ~located(possible), 0
    for seat in range(MAX_PLAYERS):
        work.room[seat] = public.hand_sizes[seat] - count_bits(possible[seat] & ~unsure)
        sets = whole_sets(possible[seat] & unsure)
        while sets:
            set_ = first_set(sets)
            write_clues(game, viewer, seat, set_, tally, held, work.clues[rows * NUM_CLUES :])
            work.seats[rows], work.cards[rows] = seat, possible[seat] & unsure & cards_of(set_)
            sets, rows = sets & ~cards_of(set_), rows + 1
    _forward(work, rows, viewer % 2)
    for card in range(MAX_CARDS):
        for seat in range(MAX_PLAYERS):
            work.weights[card, seat] = 0
    for row in range(rows):
        seat, cards = work.seats[row], work.cards[row]
        while cards:
            card, cards = lowest_bit(cards), cards & cards - 1
            log_factor = work.log_factors[row * _OUTPUTS + card_class(public, seat, card)]
            work.weights[card, seat] = held[seat, card] * math.exp(log_factor)
    _fit(work, unsure)
    for card in range(public.rules.num_cards):
        for seat in range(MAX_PLAYERS):
            is_unsure = has(unsure, card)
            held[seat, card] = work.weights[card, seat] if is_unsure else has(possible[seat], card)


@compiled
def _forward(work: _Work, rows: int, team: int) -> None:
    dense(work.clues, _FIRST, work.first, (rows, NUM_CLUES, _WIDTH))
    for at in range(len(work.set_sums)):
        work.set_sums[at] = 0
    for at in range(len(work.seat_sums)):
        work.seat_sums[at] = 0
    for row in range(rows):
        seat, set_ = work.seats[row], first_set(work.cards[row])
        first, of_seat = work.first[row * _WIDTH :], work.seat_sums[seat * _WIDTH :]
        of_team = work.set_sums[(2 * set_ + (seat % 2 == team)) * _WIDTH :]
        for at in range(0, _WIDTH, LANES):
            store(first, at, relu(load(first, at)))
            store(of_team, at, add(load(of_team, at), load(first, at)))
            store(of_seat, at, add(load(of_seat, at), load(first, at)))
    dense(work.first, _SECOND, work.second, (rows, _WIDTH, _WIDTH))
    dense(work.set_sums, _FROM_SET, work.from_sets, (MAX_SETS, 2 * _WIDTH, _WIDTH))
    dense(work.seat_sums, _FROM_SEAT, work.from_seats, (MAX_PLAYERS, _WIDTH, _WIDTH))
    for row in range(rows):
        second, from_seat = work.second[row * _WIDTH :], work.from_seats[work.seats[row] * _WIDTH :]
        from_set = work.from_sets[first_set(work.cards[row]) * _WIDTH :]
        for at in range(0, _WIDTH, LANES):
            context = add(load(from_set, at), load(from_seat, at))
            store(second, at, relu(add(load(second, at), context)))
    dense(work.second, _LAST, work.log_factors, (rows, _WIDTH, _OUTPUTS))


@compiled
def _fit(work: _Work, unsure: int) -> None:
    """Scale the weights in turn, so that each hand is full and each card is in one place."""
    for fitted in range(_FITTING_ROUNDS + 1):
        for seat in range(MAX_PLAYERS):
            work.factors[seat] = work.room[seat] / work.totals[seat] if fitted else 1.0
            work.totals[seat] = _TINY
        cards = unsure
        while cards:
            weights, cards, total = work.weights[lowest_bit(cards)], cards & cards - 1, _TINY
            for seat in range(MAX_PLAYERS):
                weights[seat] *= work.factors[seat]
                total += weights[seat]
            for seat in range(MAX_PLAYERS):
                weights[seat] /= total
                work.totals[seat] += weights[seat]
