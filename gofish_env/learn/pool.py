"""A changing mix of opponents: the learner's own snapshots, and any fixed policies."""

from collections.abc import Sequence

import numpy as np

from gofish_env.game.state import Array
from gofish_env.policies.calling import call_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, some_turns

MAX_SNAPSHOTS = 24


class Pool(Policy):
    """Each seat keeps one member for a whole game.

    New games meet a fixed policy, the latest snapshot or one older snapshot, which is drawn again
    for each rollout. With so few networks in play at once, their batches stay large.
    """

    memory_size = 1  # the number of the seat's member

    def __init__(self, fixed: Sequence[Policy]) -> None:
        for policy in fixed:
            if policy.memory_size or policy.reads_history:
                raise ValueError(
                    f"{policy.name} keeps a memory, so it can only be the sole opponent"
                )
        self.fixed = len(fixed)
        self.members = list(fixed)
        self.on_offer = np.arange(self.fixed)

    @property
    def snapshots(self) -> list[Policy]:
        return self.members[self.fixed :]

    def add(self, snapshot: Policy) -> None:
        self.members.append(snapshot)

    def draw(self, random: np.random.Generator) -> None:
        offer = list(range(self.fixed))
        if self.snapshots:
            offer += [len(self.members) - 1, int(random.integers(self.fixed, len(self.members)))]
        self.on_offer = np.array(offer)

    def act(self, turns: Turns) -> Array:
        drawn = self.on_offer[(turns.random() * len(self.on_offer)).astype(int)]
        turns.memory[turns.first, 0] = drawn[turns.first]
        actions = np.empty(len(turns), np.int64)
        for number in np.unique(turns.memory):
            rows, member = np.flatnonzero(turns.memory == number), self.members[int(number)]
            part = some_turns(turns, rows, member.encoding, turns.memory[rows, :0])
            actions[rows] = call_policy(member, part)
        return actions
