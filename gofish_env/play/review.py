"""A recorded game, ask by ask, with what a policy makes of each position."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from gofish_env.core.encoding import find_encoding
from gofish_env.core.errors import PolicyError
from gofish_env.core.policies.calling import call_policy, stated_probabilities
from gofish_env.core.policies.policy import Policy
from gofish_env.core.policies.single_move import turn_in
from gofish_env.core.policies.turns import Turns, games_seen
from gofish_env.core.record import positions
from gofish_env.go_fish.actions import to_action, to_ask
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.game import Game
from gofish_env.jit.records import Array

Ask: TypeAlias = tuple[int, int]  # (target, rank)
_MOST_TRIES = 1000


class Opinion(NamedTuple):
    choice: Ask  # one that the policy sampled, which may be illegal
    probabilities: dict[Ask, float] | None  # if it states them
    has_diverged: bool  # whether its memory is of an earlier ask of its own, which was not played


class Step(NamedTuple):
    game: Game
    events: list[Event]  # those that led to it
    opinion: Opinion | None


def steps(game: Game, viewer: int | None, policy: Policy | None) -> Iterator[Step]:
    """The deal, and each ask. An opinion would give a hand away, so a seat gets only its own."""
    told: list[list[Event]] = [[]]
    played: list[Ask | None] = []
    for event in game.history(viewer):
        if event.target is not None and event.rank is not None:
            told.append([])
            played.append((event.target, event.rank))
        told[-1].append(event)
    reviewer = policy and _Reviewer(policy)
    for position, events, ask in zip(positions(game), told, [*played, None], strict=True):
        is_seen = not position.over and viewer in (None, position.current)
        opinion = reviewer.opinion(position, ask) if reviewer and is_seen else None
        yield Step(position, events, opinion)


class _Reviewer:
    """Follows a game in order, so that a policy with memory has it at each turn."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._memories: dict[int, Array] = {}
        self._diverged: set[int] = set()
        self._random = np.random.default_rng(0)

    def opinion(self, game: Game, played: Ask | None) -> Opinion:
        probabilities = self._probabilities(game)
        choice = self._act(game, turn := self._turn(game))
        opinion = Opinion(choice, probabilities, game.current in self._diverged)
        if self._policy.memory_size and played and played != choice:
            likelihood = 0.5 if probabilities is None else probabilities[played]
            if (replayed := self._turn_that_plays(game, played, likelihood)) is None:
                self._diverged.add(game.current)
            else:
                turn = replayed
        self._memories[game.current] = turn.memory
        return opinion

    def _probabilities(self, game: Game) -> dict[Ask, float] | None:
        if (stated := stated_probabilities(self._policy, self._turn(game))) is None:
            return None
        row = np.asarray(stated, float)
        fits = row.shape == (1, game.rules.num_actions) and (row >= 0).all()
        if not (fits and np.isclose(row.sum(), 1, atol=1e-3)):
            raise PolicyError(f"policy {self._policy.name!r} stated no distribution over actions")
        asks = (to_ask(game.rules, game.current, action) for action in range(row.size))
        legal, every = set(game.legal_asks()), zip(asks, row[0].tolist(), strict=True)
        return {ask: probability for ask, probability in every if probability or ask in legal}

    def _turn_that_plays(self, game: Game, ask: Ask, likelihood: float) -> Turns | None:
        """A policy may remember its own ask, so it has to make the one that was played.

        `turns.sample` is made to draw that ask. A policy with other dice is called until they fall
        that way: often enough to fail about once in a million.
        """
        action = np.array([to_action(game.rules, game.current, *ask)])
        encoding = find_encoding(self._policy.encoding, game.rules)
        for _ in range(math.ceil(min(_MOST_TRIES, 14 / likelihood)) if likelihood else 0):
            turn = self._turn(game)
            _force_sample(turn, encoding.shown_actions(games_seen(turn), action))
            if self._act(game, turn) == ask:
                return turn
        return None

    def _act(self, game: Game, turn: Turns) -> Ask:
        (action,) = call_policy(self._policy, turn).tolist()
        return to_ask(game.rules, game.current, action)

    def _turn(self, game: Game) -> Turns:
        turn = turn_in(game, self._policy, seed=int(self._random.integers(2**63)))
        if game.current in self._memories:
            turn.first[:], turn.memory = False, self._memories[game.current].copy()
        return turn


def _force_sample(turn: Turns, action: Array) -> None:
    """Have the turn's `sample` draw this action, whenever that has any weight."""
    draw = turn.sample

    def sample(weights: Array) -> Array:
        drawn = draw(weights)
        return action.copy() if np.asarray(weights)[0, action[0]] > 0 else drawn

    turn.sample = sample  # type: ignore[method-assign]
