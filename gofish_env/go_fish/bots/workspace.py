"""Room for a compiled bot to work in, since compiled code does not allocate."""

from typing import Any, Protocol

import numpy as np

from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS
from gofish_env.jit.records import Array


class Workspace(Protocol):
    scores: Array  # [action]
    unseen: Array  # [rank] cards that the mover cannot place
    weights: Array  # [rank] see belief.py
    placed: Array  # [rank]
    by_age: Array  # [card]


WORKSPACE = np.dtype(
    [
        ("scores", "f8", ((MAX_PLAYERS - 1) * MAX_RANKS,)),
        ("unseen", "f8", (MAX_RANKS,)),
        ("weights", "f8", (MAX_RANKS,)),
        ("placed", "f8", (MAX_RANKS,)),
        ("by_age", "f8", (FULL_DECK + 1,)),
    ],
    align=True,
)


def blank_workspaces(count: int = 1) -> Any:
    return np.empty(count, WORKSPACE)
