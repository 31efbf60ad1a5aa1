"""Calling a policy, so that its failure or its nonsense is reported under its name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gofish_env.checks import brief
from gofish_env.engine.actions import checked_actions, made_legal
from gofish_env.engine.encoding import find_encoding
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import (
    Turns,
    counts_of,
    games_seen,
    replaces_illegal,
    restrict,
)


class TurnError(PolicyError):
    """A policy's failure in play, with the row at fault where that is known."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.seat: int | None = None


def needs_logs(policy: Policy) -> bool:
    return policy.reads_history or find_encoding(policy.encoding, None).needs_log


def guarded(policy: Policy, row: int | None, function: Callable[..., Any], *args: Any) -> Any:
    """Call a user's code, and name the policy if it raises."""
    try:
        return function(*args)
    except TurnError:
        raise
    except (Exception, SystemExit) as error:
        message = f"policy {policy.name!r} raised {type(error).__name__}: {error}"
        raise TurnError(message, row) from error


def call_policy(policy: Policy, turns: Turns) -> Array:
    """The policy's actions, checked, and numbered as the engine numbers them."""
    restrict(turns, policy.restrictions)
    answer = guarded(policy, None, policy.act, turns)
    try:
        if np.shape(turns.memory) != (len(turns), policy.memory_size):
            raise ValueError(f"its memory changed shape, to {brief(np.shape(turns.memory))}")
        actions = checked_actions(answer, len(turns), turns.rules.num_actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise TurnError(f"policy {policy.name!r} returned nonsense: {error}") from None
    actions = find_encoding(policy.encoding, turns.rules).true_actions(games_seen(turns), actions)
    if replaces_illegal(turns):
        actions, replaced = made_legal(games_seen(turns), actions)
        counts_of(turns).extend(("illegal_asks", int(row)) for row in np.flatnonzero(replaced))
    return actions
