"""People and policies at one game, which goes on an action at a time so that each can be shown."""

from collections.abc import Sequence

import numpy as np

from gofish_env.engine.driver import Driver
from gofish_env.engine.game import AnyGame, store_of
from gofish_env.jit.records import Array
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.policy import Policy


class Table:
    """`policies[seat]` is None for a person. Each policy keeps its memory from turn to turn.

    The policies' random choices come from `seed`, and owe nothing to the deal.
    """

    def __init__(self, game: AnyGame, policies: Sequence[Policy | None], seed: int) -> None:
        self.game, self.policies = game, policies
        self._driver = Driver(Lineup(game.rules, 1, policies, compile_bots=False))
        self._random = np.random.default_rng(seed)
        self._called = 0

    def move(self) -> None:
        """Have the mover's policy play one action, or forfeit by making too many illegal ones."""
        store = store_of(self.game)
        games, asks = store.games, store.games["public"]["num_moves"].item()
        self._driver.take_over(store)
        games["called"] = self._called
        while games["public"]["num_moves"] == asks and not games["public"]["over"]:
            stream = np.random.default_rng(self._random.integers(2**63))
            games["policy_rng"] = stream.integers(2**63)
            self._driver.play_round()
        self._called = games["called"].item()

    def memory_of(self, seat: int) -> bytes:
        """What the seat's policy has kept from its turns so far."""
        return self._memory(seat).tobytes()

    def remind(self, seat: int, memory: bytes) -> None:
        """Give the seat's policy what it kept at an earlier table of this game, if that fits it."""
        if len(memory) == self._memory(seat).nbytes:
            self._memory(seat)[:] = np.frombuffer(memory, np.float32)
            self._called |= 1 << seat

    def _memory(self, seat: int) -> Array:
        memory: Array = self._driver.lineup.memory_at(seat)[0, seat]
        return memory
