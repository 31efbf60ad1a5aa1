"""Calling a policy, so that its failure or its nonsense is reported under its name."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numpy as np

from gofish_env.checks import brief
from gofish_env.engine.actions import checked_actions, made_legal
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import rules_key
from gofish_env.engine.store import GameStore
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import (
    Turns,
    counts_of,
    game_names,
    games_seen,
    gather_turns,
    replaces_illegal,
)


class TurnError(PolicyError):
    """A policy's failure in play, with the row at fault where that is known."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.seat: int | None = None


def needs_logs(policy: Policy) -> bool:
    return policy.reads_history or find_encoding(policy.encoding, None).needs_log


def turns_for(
    policy: Policy, store: GameStore, rows: Array, on_illegal: str = "refuse", table: str = ""
) -> Turns:
    """`table` tells these games from others that have the same deals."""
    wants = policy.encoding, policy.memory_size, needs_logs(policy)
    turns = gather_turns(store, rows, *wants, on_illegal)
    if names_games(policy):
        # The stream of deals stands still during a game. A hash does not lead back to its deck.
        deals, learners = store.games["deal_rng"][rows, 0], store.games["learner"][rows]
        table = f"{rules_key(store.rules)} {table}"
        game_names(turns).extend(
            sha256(ascii((table, deal, learner)).encode()).hexdigest()[:16]
            for deal, learner in zip(deals.tolist(), learners.tolist(), strict=True)
        )
    return turns


def names_games(policy: Policy) -> bool:
    return getattr(policy, "names_games", False)


def answers_at_once(policy: Policy) -> int:
    """How many of its turns a policy works on side by side, as a text policy does."""
    return getattr(policy, "answers_at_once", 1)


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


def stated_probabilities(policy: Policy, turns: Turns) -> Array | None:
    """The policy's probabilities, if it states them, for the engine's actions."""
    shown = guarded(policy, None, policy.probabilities, turns)
    encoding = find_encoding(policy.encoding, turns.rules)
    return None if shown is None else encoding.true_probabilities(games_seen(turns), shown)
