"""Policies that play inside the compiled step, with no call back to Python."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from gofish_env.core.policies.policy import Policy
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.state import GAME, GameRecord
from gofish_env.jit.pointers import address_of
from gofish_env.jit.records import Array

NO_ANSWER = -1  # from a move that cannot choose, as when a network overflows


class Move(NamedTuple):
    """A kernel from (game, log, the address of `settings`) to the mover's action.

    It may read only what the mover has seen, and write only to the mover's random stream. The step
    calls it by its address, so each is compiled once, and only if it is played.
    """

    kernel: Callable[[GameRecord, Array, int], int]
    settings: Array
    pointed_to: tuple[Array, ...] = ()  # arrays whose addresses are among the settings

    def addresses(self) -> tuple[int, int]:
        return _address(self.kernel), self.settings.ctypes.data


@cache  # Numba takes longer to type a game than a search takes to play a hundred out.
def _address(kernel: Callable[[GameRecord, Array, int], int]) -> int:
    log = numba.typeof(np.empty(0, np.uint16))
    return address_of(kernel, numba.from_dtype(GAME), log, numba.int64)


class CompiledPolicy(Policy):
    """Environments and the arena run its `move`; `act` serves everything else."""

    @abstractmethod
    def move(self, rules: Rules) -> Move:
        """Its move at this table."""
