"""A population of policies, from which each seat draws one for a whole game."""

import copy
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat
from numbers import Real
from typing import Any, Self

import numpy as np

from gofish_env.checks import brief
from gofish_env.engine.rules import BaseRules
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import (
    TurnError,
    answers_at_once,
    call_policy,
    names_games,
    needs_logs,
)
from gofish_env.policies.fitting import checked_for, for_game
from gofish_env.policies.function import FunctionPolicy
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy, proof_of
from gofish_env.policies.seats import instance, keeps_state
from gofish_env.policies.turns import Turns, counts_of, some_turns

MAX_MEMBERS = 1000


class Pool(Policy):
    """Several policies as one. In each game, each seat that it plays draws a member afresh.

    Each member keeps its own encoding and memory, and is called only for its own seats.

    Args:
        members: A list of anything that `load_policy` takes, or a dict of those to their weights.
            There may be up to 1,000.

    Attributes:
        members: The policies.
        chances: [member] The chance that a seat draws each.

    Raises:
        PolicyError: If a member cannot be loaded, a weight is negative, or none is above zero.
    """

    def __init__(self, members: Sequence[PolicyLike] | Mapping[Any, float]) -> None:
        given = _weighted(members)
        self.members = tuple(load_policy(each) for each, _ in given)
        # What `with_observation` loads. A plain function takes its encoding from where it plays.
        self._sources = [
            each if isinstance(member, FunctionPolicy) else None
            for member, (each, _) in zip(self.members, given, strict=True)
        ]
        self.chances = np.array([weight for _, weight in given], float)
        is_even = len(set(self.chances)) == 1
        labels = [
            member.name if is_even else f"{member.name} x{weight:g}"
            for member, weight in zip(self.members, self.chances, strict=True)
        ]
        self.name = f"pool({', '.join(labels)})"
        self.chances /= self.chances.sum()
        # The first float is the number of the seat's member.
        self.memory_size = 1 + max(member.memory_size for member in self.members)
        self.reads_history = any(map(needs_logs, self.members))
        self.names_games = any(map(names_games, self.members))
        self.answers_at_once = max(map(answers_at_once, self.members))
        self.remembers_games = any(member.remembers_games for member in self.members)
        trained = {member.training_rules for member in self.members} - {None}
        self.training_rules = trained.pop() if len(trained) == 1 else None
        modes = {member.action_selection for member in self.members}
        self.action_selection = " and ".join(sorted(filter(None, modes))) or None

    def act(self, turns: Turns) -> Array:
        """Have each row's member choose its action.

        Args:
            turns: The decisions, a row each.

        Returns:
            One action for each row.
        """
        drawn = np.searchsorted(self.chances.cumsum()[:-1], turns.random(), side="right")
        numbers = turns.memory[:, 0] = np.where(turns.first, drawn, turns.memory[:, 0])
        actions = np.empty(len(turns), np.int64)
        for number in np.unique(numbers):
            rows, member = np.flatnonzero(numbers == number), self.members[int(number)]
            own = slice(1, 1 + member.memory_size)
            part = some_turns(turns, rows, member.encoding, turns.memory[rows, own])
            try:
                actions[rows] = call_policy(member, part)
            except TurnError as error:
                error.row = None if error.row is None else int(rows[error.row])
                raise
            turns.memory[rows, own] = part.memory
            counts_of(turns).extend((name, int(rows[row])) for name, row in counts_of(part))
        return actions

    def check_rules(self, rules: BaseRules) -> None:
        """Refuse rules that any member cannot play.

        Args:
            rules: The rules that are about to be played.

        Raises:
            PolicyError: If a member cannot play them.
        """
        for member in self.members:
            if self.training_rules is None:
                checked_for(member, rules)
            else:  # The pool is warned about as a whole.
                member.check_rules(rules)

    def fingerprint(self) -> object:
        """Say what tells this pool from any other.

        Returns:
            Its chances and its members' fingerprints, or None if any member has none.
        """
        prints = [proof_of(member) for member in self.members]
        if any(each is None for each in prints):
            return None
        return [self.chances, prints, [member.action_selection for member in self.members]]

    def with_argmax(self) -> Self:
        """Copy the pool.

        Returns:
            A pool whose networks take their best actions, as `load_policy(argmax=True)` asks.
        """
        changed = copy.copy(self)
        changed.members = tuple(load_policy(member, argmax=True) for member in self.members)
        changed.action_selection = self.action_selection and "argmax"
        return changed

    def with_observation(self, observation: str) -> Self:
        """Copy the pool.

        Args:
            observation: An encoding, as `load_policy` or an environment gives it to a function.

        Returns:
            A pool whose plain functions are shown that encoding.
        """
        members = [
            load_policy(member if source is None else source, observation=observation)
            for member, source in zip(self.members, self._sources, strict=True)
        ]
        changed = copy.copy(self._with_members(members))
        changed._sources = [None] * len(members)
        return changed

    def _with_members(self, members: list[Policy]) -> Self:
        """The same pool if they are its own, and otherwise a copy."""
        if tuple(members) == self.members:
            return self
        changed = copy.copy(self)
        changed.members, changed.reads_history = tuple(members), any(map(needs_logs, members))
        return changed


@for_game.register
def _members_for_game(pool: Pool, rules: BaseRules) -> Policy:
    return pool._with_members([for_game(member, rules) for member in pool.members])


def seated_apart(players: Sequence[Any]) -> list[Any]:
    """The players of a table, with an instance for each seat of any policy that keeps state."""
    seats = Counter[int]()

    def apart(player: Any, taken: dict[int, Policy]) -> Any:
        if isinstance(player, list):
            return [(apart(member, taken), weight) for member, weight in player]
        if type(player) is Pool:
            return player._with_members([apart(member, taken) for member in player.members])
        if player is not None and id(player) not in taken and keeps_state(player):
            taken[id(player)] = instance(player, seats[id(player)])
            seats[id(player)] += 1
        return taken.get(id(player), player)

    return [apart(player, {}) for player in players]


def mix_of(player: Any, whole: bool = False) -> dict[int, tuple[Policy | None, float]]:
    """By their ids, the policies that a pool, or a list of weighted ones, stands for.

    Anything else stands for itself, as does a pool that is to be kept `whole`.
    """
    if type(player) is Pool and not whole:  # A subclass may have its own `act`.
        player = list(zip(player.members, player.chances.tolist(), strict=True))
    if not isinstance(player, list):
        return {id(player): (player, 1.0)}
    mix: dict[int, tuple[Policy | None, float]] = {}
    for member, weight in player:
        for key, (each, part) in mix_of(member).items():
            mix[key] = each, mix.get(key, (each, 0.0))[1] + weight * part
    return mix


def _weighted(members: object) -> list[tuple[Any, float]]:
    if not isinstance(members, list | tuple | Mapping) or len(members) > MAX_MEMBERS:
        raise PolicyError(
            f"a pool takes a list of up to {MAX_MEMBERS:,} policies, or a dict of policies to "
            f"weights, not {brief(members)}"
        )
    pairs = list(members.items() if isinstance(members, Mapping) else zip(members, repeat(1)))
    for member, weight in pairs:
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise PolicyError(
                f"the weight of {brief(member)} must be a finite number from 0, not {brief(weight)}"
            )
    if not any(weight for _, weight in pairs):
        raise PolicyError("a pool needs at least one member with a weight above zero")
    return [(member, weight) for member, weight in pairs if weight]
