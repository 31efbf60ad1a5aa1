"""A recorded game, ask by ask, with what a policy makes of each position."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gofish_env.errors import PolicyError
from gofish_env.game.actions import to_ask
from gofish_env.game.events import Event
from gofish_env.game.game import Game
from gofish_env.game.record import positions
from gofish_env.game.state import Array
from gofish_env.policies.calling import call_policy, stated_chances
from gofish_env.policies.policy import Policy
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import Turns


class Opinion(NamedTuple):
    """A policy states the chance of each ask, or else it only chooses one."""

    chances: dict[tuple[int, int], float] | None  # by (target, rank)
    choice: tuple[int, int] | None


class Step(NamedTuple):
    game: Game
    events: list[Event]  # those that led to it
    opinion: Opinion | None


def steps(game: Game, viewer: int | None, policy: Policy | None) -> Iterator[Step]:
    """The deal, and each ask. An opinion would give a hand away, so a seat gets only its own."""
    told: list[list[Event]] = [[]]
    for event in game.history(viewer):
        if event.kind == "ask":
            told.append([])
        told[-1].append(event)
    critic = policy and _Critic(policy)
    for position, events in zip(positions(game), told, strict=True):
        is_seen = not position.over and viewer in (None, position.current)
        yield Step(position, events, critic.opinion(position) if critic and is_seen else None)


class _Critic:
    """Follows a game in order, so that a policy with memory has it at each turn."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._memories: dict[int, Array] = {}
        self._random = np.random.default_rng(0)

    def opinion(self, game: Game) -> Opinion:
        stated = stated_chances(self._policy, self._turn(game))
        if stated is None:
            return Opinion(None, self._choose(game))
        if self._policy.memory_size:
            self._choose(game)
        chances = np.asarray(stated, float)
        fits = chances.shape == (1, game.rules.num_actions) and (chances >= 0).all()
        if not (fits and np.isclose(chances.sum(), 1, atol=1e-3)):
            raise PolicyError(f"policy {self._policy.name!r} stated no distribution over actions")
        asks = (to_ask(game.rules, game.current, action) for action in range(chances.size))
        legal, every = set(game.legal_asks()), zip(asks, chances[0].tolist(), strict=True)
        return Opinion({ask: chance for ask, chance in every if chance or ask in legal}, None)

    def _choose(self, game: Game) -> tuple[int, int]:
        turn = self._turn(game)
        (action,) = call_policy(self._policy, turn).tolist()
        self._memories[game.current] = turn.memory
        return to_ask(game.rules, game.current, action)

    def _turn(self, game: Game) -> Turns:
        turn = turn_in(game, self._policy, seed=int(self._random.integers(2**63)))
        if game.current in self._memories:
            turn.first[:], turn.memory = False, self._memories[game.current].copy()
        return turn
