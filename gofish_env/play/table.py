"""Policies at one Game, each seat keeping its memory and its luck from turn to turn."""

from collections.abc import Sequence

import numpy as np

from gofish_env.errors import PolicyError
from gofish_env.game.actions import to_ask
from gofish_env.game.episode import MAX_REFUSALS
from gofish_env.game.game import Game
from gofish_env.game.state import Array
from gofish_env.policies.loading import turn_in
from gofish_env.policies.policy import Policy, call_policy


class Sitting:
    """`policies[seat]` is None for a seat that the caller plays."""

    def __init__(self, policies: Sequence[Policy | None], seed: int) -> None:
        self.policies, self.random = policies, np.random.default_rng(seed)
        self.memories: dict[int, Array] = {}

    def choose(self, game: Game) -> tuple[int, int]:
        """A legal ask from the mover's policy."""
        seat, legal = game.current, game.legal_asks()
        policy = self.policies[seat]
        assert policy is not None
        for _ in range(MAX_REFUSALS):
            turns = turn_in(game, policy, int(self.random.integers(2**63)))
            turns.first[0] = seat not in self.memories
            turns.memory = self.memories.get(seat, turns.memory)
            ask = to_ask(game.rules, seat, int(call_policy(policy, turns)[0]))
            self.memories[seat] = np.asarray(turns.memory, np.float32)
            if ask in legal:
                return ask
        raise PolicyError(f"policy {policy.name!r} made {MAX_REFUSALS} illegal asks in a row")
