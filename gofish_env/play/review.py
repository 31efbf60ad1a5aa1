"""A recorded game, move by move, with what a policy makes of each position."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.engine.definition import definition
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import AnyGame, legal_actions, play_action
from gofish_env.engine.record import positions
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import call_policy, names_games, stated_probabilities
from gofish_env.policies.policy import Policy
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import Turns, games_seen

Choice: TypeAlias = tuple[Any, ...]  # the `meaning` of a move's first action
_MOST_TRIES = 1000


class Opinion(NamedTuple):
    choice: Choice  # one that the policy sampled
    is_legal: bool
    probabilities: dict[Choice, float] | None  # if it states them
    has_diverged: bool  # whether its memory is of an earlier move of its own, which was not played


class Step(NamedTuple):
    game: Any
    events: list[Any]  # those that led to it
    opinion: Opinion | None


def steps(game: AnyGame, viewer: int | None, policy: Policy | None) -> Iterator[Step]:
    """The deal, and each move. An opinion would give a hand away, so a seat gets only its own."""
    kind, reviewer = definition(game.rules), policy and _Reviewer(policy)
    history, new_events = iter(game.history(viewer)), len(next(positions(game)).history())
    for position, move in zip(positions(game), [*kind.moves_of(game), None], strict=True):
        seat, opinion = position.current, None
        if reviewer and not position.over and viewer in (None, seat):
            played = [] if move is None else kind.actions_of(position.view(seat), move)
            opinion = reviewer.opinion(position.copy(), played)
        yield Step(position, list(islice(history, new_events)), opinion)
        new_events = 0 if move is None else len(kind.play_move(position.copy(), move))


class _Reviewer:
    """Follows a game in order, so that a policy with memory has it at each turn."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._memories: dict[int, Array] = {}
        self._diverged: set[int] = set()
        self._random = np.random.default_rng(0)

    def opinion(self, game: AnyGame, played: list[int]) -> Opinion:
        """It changes the game, to follow the actions of the move that was played."""
        opinion = self._follow(game, played[0] if played else None)
        for done, action in pairwise(played):
            play_action(game, done)
            self._follow(game, action)
        return opinion

    def _follow(self, game: AnyGame, played: int | None) -> Opinion:
        policy, seat, legal = self._policy, game.current, legal_actions(game)
        meaning = partial(definition(game.rules).meaning, game.rules, seat)
        stated = self._probabilities(game)
        (choice,) = call_policy(policy, turn := self._turn(game)).tolist()
        probabilities = {meaning(n): p for n, p in enumerate(stated) if p or n in legal} or None
        opinion = Opinion(meaning(choice), choice in legal, probabilities, seat in self._diverged)
        # A text policy's calls are dear, and its memory ends with each move.
        remembers = policy.memory_size and not names_games(policy)
        if remembers and played is not None and played != choice:
            if again := self._turn_that_plays(game, played, stated[played] if stated else 0.5):
                turn = again
            else:
                self._diverged.add(seat)
        self._memories[seat] = turn.memory
        return opinion

    def _probabilities(self, game: AnyGame) -> list[float]:
        """[action], or none if the policy does not state them."""
        if (stated := stated_probabilities(self._policy, self._turn(game))) is None:
            return []
        row = np.asarray(stated, float)
        fits = row.shape == (1, game.rules.num_actions) and (row >= 0).all()
        if not (fits and np.isclose(row.sum(), 1, atol=1e-3)):
            raise PolicyError(f"policy {self._policy.name!r} stated no distribution over actions")
        return list(row[0].tolist())

    def _turn_that_plays(self, game: AnyGame, action: int, likelihood: float) -> Turns | None:
        """A policy may remember its own action, so it has to take the one that was played.

        `turns.sample` is made to draw that action. A policy with other dice is called until they
        fall that way: often enough to fail about once in a million.
        """
        encoding = find_encoding(self._policy.encoding, game.rules)
        for _ in range(math.ceil(min(_MOST_TRIES, 14 / likelihood)) if likelihood else 0):
            turn = self._turn(game)
            _force_sample(turn, encoding.shown_actions(games_seen(turn), np.array([action])))
            if call_policy(self._policy, turn)[0] == action:
                return turn
        return None

    def _turn(self, game: AnyGame) -> Turns:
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
