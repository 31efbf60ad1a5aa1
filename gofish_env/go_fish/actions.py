"""Asks as numbers: action `(k - 1) * num_ranks + rank` asks the player `k` seats to the left."""

from typing import Any

import numpy as np

from gofish_env.engine.state import left_of
from gofish_env.go_fish.rules import MAX_RANKS, Rules
from gofish_env.go_fish.state import PublicRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


def to_action(rules: Rules, mover: int, target: int, rank: int) -> int:
    return ((target - mover) % rules.num_players - 1) * rules.num_ranks + rank


def to_ask(rules: Rules, mover: int, action: int) -> tuple[int, int]:
    others_skipped, rank = divmod(action, rules.num_ranks)
    return (mover + others_skipped + 1) % rules.num_players, rank


@compiled
def split_action(public: PublicRecord, action: int) -> tuple[int, int]:
    """`to_ask`, for compiled code."""
    others_skipped: Any = np.uint8(action) // np.uint8(public.rules.num_ranks)  # the fast division
    rank = action - others_skipped * public.rules.num_ranks
    return left_of(public, public.current, others_skipped + 1), rank


@compiled
def write_asks(public: PublicRecord, hand: Array, seat: int, mask: Array) -> None:
    ranks = public.rules.num_ranks
    to_move = seat == public.current and not public.over
    for places in range(1, public.rules.num_players):
        target = left_of(public, seat, places)
        may_be_asked = to_move & (public.hand_sizes[target] > 0)
        row = mask[(places - 1) * ranks :]
        if ranks == MAX_RANKS:  # A fixed count lets LLVM unroll the usual case.
            for rank in range(MAX_RANKS):
                row[rank] = may_be_asked & (hand[rank] > 0)
        else:
            for rank in range(ranks):
                row[rank] = may_be_asked & (hand[rank] > 0)
