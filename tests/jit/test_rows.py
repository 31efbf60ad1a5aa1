"""The vector code counts as a plain loop would."""

import numpy as np

from gofish_env.go_fish.rules import MAX_RANKS
from gofish_env.go_fish.state import RANK_SLOTS
from gofish_env.jit.compiling import kernel
from gofish_env.jit.rows import count_held, nth_held


@kernel
def write_ranks_held(hand, ranks):
    for n in range(count_held(hand)):
        ranks[n] = nth_held(hand, n)
    return count_held(hand)


def test_the_ranks_of_every_possible_hand_are_found_in_order():
    rng, ranks = np.random.default_rng(0), np.empty(RANK_SLOTS, int)
    for bits in range(2**MAX_RANKS):
        hand = ((bits >> np.arange(RANK_SLOTS) & 1) * rng.integers(1, 4, RANK_SLOTS)).astype("i1")
        assert ranks[: write_ranks_held(hand, ranks)].tolist() == np.flatnonzero(hand).tolist()
