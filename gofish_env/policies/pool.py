"""A population of policies, from which each seat draws one for a whole game."""

import copy
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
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
    call_policy,
    needs_logs,
)
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.function import FunctionPolicy
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy, trusted_fingerprint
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
        given, weights = zip(*_weighted(members), strict=True)
        self._weights = np.array(weights, float)
        self.chances = self._weights / self._weights.sum()
        self._take_members([load_policy(each) for each in given])
        self.name = self._usual_name()
        # What `with_observation` loads. A plain function takes its encoding from where it plays.
        self._sources = [
            each if isinstance(member, FunctionPolicy) else None
            for member, each in zip(self.members, given, strict=True)
        ]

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
        prints = [trusted_fingerprint(member) for member in self.members]
        if any(each is None for each in prints):
            return None
        return [self.chances, prints, [member.action_selection for member in self.members]]

    def for_rules(self, rules: BaseRules) -> Self:
        return self.with_members([member.for_rules(rules) for member in self.members])

    def with_argmax(self) -> Self:
        return self.with_members([member.with_argmax() for member in self.members])

    def with_observation(self, observation: str) -> Self:
        members = [
            load_policy(member if source is None else source, observation=observation)
            for member, source in zip(self.members, self._sources, strict=True)
        ]
        changed = copy.copy(self.with_members(members))
        changed._sources = [None] * len(members)
        return changed

    def copy_for_seat(self) -> Self:
        # Only a subclass has state of its own. The members are kept apart one by one.
        return self if type(self) is Pool else super().copy_for_seat()

    def with_members(self, members: Sequence[Policy]) -> Self:
        """Put other policies in the members' places.

        Args:
            members: One for each member.

        Returns:
            A copy with the same chances, or the pool itself if these are its own members.
        """
        if all(map(operator.is_, members, self.members)):
            return self
        changed = copy.copy(self)
        changed._take_members(members)
        if self.name == self._usual_name():
            changed.name = changed._usual_name()
        return changed

    def _take_members(self, members: Sequence[Policy]) -> None:
        self.members = tuple(members)
        # The first float is the number of the seat's member.
        self.memory_size = 1 + max(member.memory_size for member in members)
        self.reads_history = any(map(needs_logs, members))
        self.always_offered = any(member.always_offered for member in members)
        self.names_games = any(member.names_games for member in members)
        self.answers_at_once = max(member.answers_at_once for member in members)
        self.remembers_games |= any(member.remembers_games for member in members)
        self.training_rules = _shared(member.training_rules for member in members)
        self.only_game = _shared(member.only_game for member in members)
        modes = {member.action_selection for member in members}
        self.action_selection = " and ".join(sorted(filter(None, modes))) or None

    def _usual_name(self) -> str:
        is_even = len(set(self._weights)) == 1
        labels = [
            member.name if is_even else f"{member.name} x{weight:g}"
            for member, weight in zip(self.members, self._weights, strict=True)
        ]
        return f"pool({', '.join(labels)})"


def _shared(values: Iterable[Any]) -> Any:
    """The one value that all have who have any, or None."""
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def mix_of(player: Any) -> dict[int, tuple[Policy | None, float]]:
    """By their ids, the policies that a pool, or a list of weighted ones, stands for.

    Anything else stands for itself.
    """
    if type(player) is Pool:  # A subclass may have its own `act`.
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
