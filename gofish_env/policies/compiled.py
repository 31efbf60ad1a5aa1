"""Policies that play inside the compiled step, with no call back to Python."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np

from gofish_env.jit.pointers import address_of
from gofish_env.jit.records import Array
from gofish_env.policies.policy import Policy


class Move(NamedTuple):
    """A kernel from (game, log, the address of `settings`) to the mover's action.

    It may read only what the mover has seen, and write only to the mover's random stream. The step
    calls it by its address, so each is compiled once, and only if it is played.
    """

    kernel: Callable[[Any, Array, int], int] | None  # None is the game's own `random_action`.
    settings: Array
    pointed_to: tuple[Array, ...] = ()  # arrays whose addresses are among the settings

    def addresses(self, record: np.dtype[Any]) -> tuple[int, int]:
        return _address(self.kernel, record), self.settings.ctypes.data


@cache  # Numba takes longer to type a game than a search takes to play a hundred out.
def _address(kernel: Callable[[Any, Array, int], int], record: np.dtype[Any]) -> int:
    log = numba.typeof(np.empty(0, np.uint16))
    return address_of(kernel, numba.from_dtype(record), log, numba.int64)


class CompiledPolicy(Policy):
    """Environments and the arena run its `move`; `act` serves everything else."""

    @abstractmethod
    def move(self, rules: Any) -> Move:
        """Its move at this table."""
