"""Statistics of a position that several of the network's inputs share, computed once.

Seats are counted from the viewer, so the even ones are its team's: "ours".
"""

from typing import Annotated, Protocol, TypeAlias

import numpy as np

from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of, record_dtype
from gofish_env.literature.network.beliefs import write_beliefs
from gofish_env.literature.network.layout import FeatureLayout
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE
from gofish_env.nets.features import maximum

# The features of one seat in one set. To keep them small, a card counts as a half.
NUM_SEAT_FEATURES = 19
(
    # By the viewer's beliefs:
    EXPECTED_CARDS,
    SURE_CARDS,
    TOP_BELIEF,  # in any one card
    HOLDS_ANY,  # the probability
    # By what is public:
    POSSIBLE_CARDS,  # each counts as a quarter
    EXPOSED_CARDS,  # Everyone knows that the seat has these.
    UNLOCATED_CARDS,  # The seat cannot tell who has these.
    TAKEABLE_CARDS,  # The seat can tell which opponent has these.
    GUESSED_TAKES,  # the other team's cards, each times the seat's chance to guess its holder
    SURE_TAKES,  # TAKEABLE_CARDS, times the probability that it may ask for them
    # From the observation's fields of these names:
    HOLDS_ONE,
    ASKS,
    PASSED_OVER,
    TURNS_SINCE_OWN_ASK,
    TURNS_SINCE_ANY_ASK,
    JUST_ASKED,  # whether it has asked in the set since its last miss
    # Over all the sets:
    HAND_SIZE,
    ALL_SURE_TAKES,
    ALL_GUESSED_TAKES,
) = range(NUM_SEAT_FEATURES)
# A plain float would turn the arithmetic to 64 bits.
ZERO, HALF, ONE, SURE = map(np.float32, [0, 0.5, 1, 0.999])

ByCard: TypeAlias = Annotated[Array, "f4", MAX_CARDS]
BySeat: TypeAlias = Annotated[Array, "f4", MAX_PLAYERS]


class Statistics(Protocol):
    beliefs: Annotated[Array, "f4", MAX_PLAYERS, MAX_CARDS]  # that the seat holds the card
    ours: ByCard  # the belief that our team holds it
    top_of_ours: ByCard  # the belief in our likeliest seat
    top_of_theirs: ByCard
    candidates: ByCard  # how many seats are not publicly ruled out
    our_candidates: ByCard
    sure_takes: BySeat  # the sums of these two features over the sets
    guessed_takes: BySeat
    # Seats are the last axis, so that one vector instruction serves them all.
    seat_features: Annotated[Array, "f4", MAX_SETS, NUM_SEAT_FEATURES, MAX_PLAYERS]


STATISTICS = dtype_of(Statistics)
_ONE_CARD = record_dtype(("beliefs", "f4", (MAX_PLAYERS,)), ("may_hold", "f4", (MAX_PLAYERS,)))


@compiled
def compute_statistics(layout: FeatureLayout, observation: Array, stats: Statistics) -> None:
    write_beliefs(layout, observation, stats.beliefs)
    _sum_over_teams(layout, observation, stats)
    for seat in range(MAX_PLAYERS):
        stats.sure_takes[seat] = stats.guessed_takes[seat] = 0
    for set_ in range(layout.num_sets):
        _write_set(layout, observation, stats, set_)
    for seat in range(layout.num_seats):
        hand_size = observation[layout.hand_sizes + seat] / 8
        sure_takes = saturate(stats.sure_takes[seat], 1.5)
        for set_ in range(layout.num_sets):
            features = stats.seat_features[set_, :, seat]
            features[HAND_SIZE] = hand_size
            features[ALL_SURE_TAKES] = sure_takes
            features[ALL_GUESSED_TAKES] = stats.guessed_takes[seat] / 4


@compiled
def _sum_over_teams(layout: FeatureLayout, observation: Array, stats: Statistics) -> None:
    for card in range(MAX_CARDS):
        stats.ours[card] = stats.top_of_ours[card] = stats.top_of_theirs[card] = 0
        stats.candidates[card] = stats.our_candidates[card] = 0
    for seat in range(0, layout.num_seats, 2):
        ours, theirs = stats.beliefs[seat], stats.beliefs[seat + 1]
        we_may_hold = observation[layout.may_hold + seat * layout.num_cards :]
        they_may_hold = we_may_hold[layout.num_cards :]
        for card in range(layout.num_cards):
            stats.ours[card] += ours[card]
            stats.top_of_ours[card] = maximum(stats.top_of_ours[card], ours[card])
            stats.top_of_theirs[card] = maximum(stats.top_of_theirs[card], theirs[card])
            stats.our_candidates[card] += we_may_hold[card]
            stats.candidates[card] += we_may_hold[card] + they_may_hold[card]


@compiled
def _write_set(layout: FeatureLayout, observation: Array, stats: Statistics, set_: int) -> None:
    """Every seat's features in one set. They are zero once it is claimed."""
    features = stats.seat_features[set_]
    for feature in range(NUM_SEAT_FEATURES):
        for seat in range(MAX_PLAYERS):
            features[feature, seat] = 0
    if not observation[layout.in_play + set_]:
        return
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        _add_card(layout, observation, stats, card, features)
    for seat in range(layout.num_seats):
        _add_past_asks(layout, observation, seat * layout.num_sets + set_, features[:, seat])
        stats.sure_takes[seat] += features[SURE_TAKES, seat]
        stats.guessed_takes[seat] += features[GUESSED_TAKES, seat]


@compiled
def _add_card(
    layout: FeatureLayout, observation: Array, stats: Statistics, card: int, by_seat: Array
) -> None:
    column = local_record(_ONE_CARD)
    for seat in range(MAX_PLAYERS):
        source = seat if seat < layout.num_seats else 0  # An empty seat only fills the vector.
        column.beliefs[seat] = stats.beliefs[source, card]
        column.may_hold[seat] = observation[layout.may_hold + source * layout.num_cards + card]
    ours, candidates = stats.ours[card], stats.candidates[card]
    for seat in range(MAX_PLAYERS):
        features, belief = by_seat[:, seat], column.beliefs[seat]
        other_candidates = candidates - column.may_hold[seat]
        with_its_opponents = HALF * (ours if seat % 2 else ONE - ours)
        features[EXPECTED_CARDS] += HALF * belief
        features[SURE_CARDS] += HALF if belief > SURE else ZERO
        features[TOP_BELIEF] = maximum(features[TOP_BELIEF], belief)
        features[HOLDS_ANY] += belief * (ONE - features[HOLDS_ANY])
        features[POSSIBLE_CARDS] += HALF * HALF * column.may_hold[seat]
        features[EXPOSED_CARDS] += HALF if other_candidates == ZERO else ZERO
        features[UNLOCATED_CARDS] += HALF * (ONE - belief) if other_candidates > ONE else ZERO
        features[TAKEABLE_CARDS] += with_its_opponents if other_candidates == ONE else ZERO
        features[GUESSED_TAKES] += with_its_opponents / maximum(other_candidates, ONE)


@compiled
def _add_past_asks(layout: FeatureLayout, observation: Array, index: int, features: Array) -> None:
    """`index` is that of the seat and the set, in a field of shape [seat, set]."""
    asks = observation[layout.asks + index]
    since_own_ask = observation[layout.turns_since_own_ask + index]
    features[HOLDS_ONE] = observation[layout.holds_one + index]
    features[HOLDS_ANY] = maximum(features[HOLDS_ANY], features[HOLDS_ONE])
    features[SURE_TAKES] = features[HOLDS_ANY] * features[TAKEABLE_CARDS]
    features[GUESSED_TAKES] *= features[HOLDS_ANY]
    features[ASKS] = saturate(asks, 2)
    features[PASSED_OVER] = saturate(observation[layout.passed_over + index], 1)
    features[TURNS_SINCE_OWN_ASK] = saturate(since_own_ask, 2)
    features[TURNS_SINCE_ANY_ASK] = saturate(observation[layout.turns_since_any_ask + index], 1)
    features[JUST_ASKED] = (asks > 0) & (since_own_ask == 0)


@compiled
def saturate(count: float, halfway: float) -> float:
    """It rises from 0 towards 1, and is a half at `halfway`."""
    return count / (count + halfway)
