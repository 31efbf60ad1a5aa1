"""A plain function as a policy."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from gofish_env.engine.actions import checked_action
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError, guarded
from gofish_env.policies.policy import ONE_FOR_EACH_SEAT, Policy
from gofish_env.policies.turns import Turns


class FunctionPolicy(Policy):
    """Calls a function from one observation and mask to one action, a row at a time."""

    def __init__(self, function: Callable[[Array, Array], Any], name: str, encoding: str) -> None:
        self.function, self.name, self.encoding = function, name, encoding
        self.state_owner = _owner(function)
        self.remembers_games = bool(getattr(self.state_owner, "remembers_games", False))
        if encoding != Policy.encoding:
            self.settings = {"observation": encoding}

    def act(self, turns: Turns) -> list[int]:
        actions = []
        for row, seen in enumerate(zip(turns.observation, turns.action_mask, strict=True)):
            action = guarded(self, row, self.function, *seen)
            try:
                actions.append(checked_action(action, turns.rules.num_actions))
            except ValueError as error:
                raise TurnError(f"policy {self.name!r} returned nonsense: {error}", row) from None
        return actions

    def copy_for_seat(self) -> Self:
        if inspect.isroutine(self.state_owner) or inspect.isclass(self.state_owner):
            raise PolicyError(
                f"policy {self.name!r} remembers games, and a function cannot be copied for "
                f"another seat; {ONE_FOR_EACH_SEAT}"
            )
        return super().copy_for_seat()


def _owner(function: object) -> object:
    """The object behind a bound method or a `partial`. Any other callable is its own."""
    if isinstance(function, partial):
        return _owner(function.func)
    return function.__self__ if inspect.ismethod(function) else function
