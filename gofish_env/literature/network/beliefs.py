"""The network's belief of where each card is.

In "inferred" it is the learned belief. In "summary" it starts from the `chances`, which ignore why
a player made a move. It then assumes that players ask in the sets of which they hold most, and do
not leave a card that they could take.
"""

import numpy as np

from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.network.layout import FeatureLayout
from gofish_env.literature.rules import MAX_CARDS, SET_SIZE

# A seat's odds of a card rise with each of its asks in that set, up to a limit. They fall with each
# turn on which it passed the set over.
_PER_ASK, _MOST_ASKS, _PER_PASS = 0.7, 4, 20
_FITTING_ROUNDS = 2
_TINY = np.float32(1e-9)
_TOTALS = record_dtype(("by_card", "f4", (MAX_CARDS,)))


@compiled
def write_beliefs(layout: FeatureLayout, observation: Array, beliefs: Array) -> None:
    """Set `beliefs[seat, card]` to a probability."""
    if not layout.beliefs:
        _fit_beliefs(layout, observation, beliefs)
        return
    for seat in range(layout.num_seats):
        for card in range(layout.num_cards):
            beliefs[seat, card] = observation[layout.beliefs + seat * layout.num_cards + card]


@compiled
def _fit_beliefs(layout: FeatureLayout, observation: Array, beliefs: Array) -> None:
    """By iterative proportional fitting."""
    for seat in range(layout.num_seats):
        _weigh_by_asks(layout, observation, seat, beliefs[seat])
    _normalise_cards(layout, beliefs)
    for _ in range(_FITTING_ROUNDS):
        for seat in range(1, layout.num_seats):
            _scale_to_hand_size(layout, beliefs[seat], observation[layout.hand_sizes + seat])
        _normalise_cards(layout, beliefs)


@compiled
def _weigh_by_asks(layout: FeatureLayout, observation: Array, seat: int, belief: Array) -> None:
    chances = observation[layout.chances + seat * layout.num_cards :]
    for set_ in range(layout.num_sets):
        asks = observation[layout.asks + seat * layout.num_sets + set_]
        passes = observation[layout.passed_over + seat * layout.num_sets + set_]
        counted_asks = asks if asks < _MOST_ASKS else _MOST_ASKS
        weight = np.float32((1 + _PER_ASK * counted_asks) / (1 + _PER_PASS * passes))
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            belief[card] = chances[card] * weight


@compiled
def _scale_to_hand_size(layout: FeatureLayout, belief: Array, hand_size: float) -> None:
    total = _TINY
    for first in range(0, layout.num_cards, SET_SIZE):  # The sets' sums can be made side by side.
        of_set = belief[first]
        for place in range(1, SET_SIZE):
            of_set += belief[first + place]
        total += of_set
    for card in range(layout.num_cards):
        belief[card] *= hand_size / total


@compiled
def _normalise_cards(layout: FeatureLayout, beliefs: Array) -> None:
    """Scale each card's beliefs to a total of 1."""
    totals = local_record(_TOTALS).by_card
    for card in range(MAX_CARDS):
        totals[card] = _TINY
    for seat in range(layout.num_seats):
        for card in range(layout.num_cards):
            totals[card] += beliefs[seat, card]
    for seat in range(layout.num_seats):
        for card in range(layout.num_cards):
            beliefs[seat, card] /= totals[card]
