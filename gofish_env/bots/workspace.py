"""Room for a compiled bot to work in, since compiled code does not allocate."""

from typing import Any, TypeAlias

import numpy as np

from gofish_env.game.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS
from gofish_env.game.state import Array

Workspace: TypeAlias = Any

_WORKSPACE = np.dtype(
    [
        ("scores", "f8", ((MAX_PLAYERS - 1) * MAX_RANKS,)),  # by action
        ("unseen", "f8", (MAX_RANKS,)),
        ("weights", "f8", (MAX_RANKS,)),
        ("placed", "f8", (MAX_RANKS,)),
        ("by_age", "f8", (FULL_DECK + 1,)),
    ],
    align=True,
)


def blank_workspaces(count: int = 1) -> Array:
    return np.empty(count, _WORKSPACE)
