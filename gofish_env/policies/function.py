"""A plain function as a policy."""

from collections.abc import Callable
from typing import Any

from gofish_env.engine.actions import checked_action
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError, guarded
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns


class FunctionPolicy(Policy):
    """Calls a function from one observation and mask to one action, a row at a time."""

    def __init__(self, function: Callable[[Array, Array], Any], name: str, encoding: str) -> None:
        self.function, self.name, self.encoding = function, name, encoding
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
