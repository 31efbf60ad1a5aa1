"""Keeping the seats of one table apart: an object that remembers must not see two hands."""

import copy
from collections.abc import Callable
from functools import singledispatch

from gofish_env.errors import PolicyError
from gofish_env.policies.policy import Policy

ADVICE = "give a class or a function of no arguments, which makes one policy for each seat"


def made_by(policy: Policy, factory: Callable[[], Policy]) -> None:
    """Say how more instances like this one are made."""
    vars(policy)["_factory"] = factory


def keeps_state(policy: Policy) -> bool:
    return policy.remembers_games or "_factory" in vars(policy)


def instance(policy: Policy, number: int) -> Policy:
    """The object for one of the seats that a policy holds at a table, counted from 0.

    Each is made once, so it lasts from game to game as the first does.
    """
    if not number or not keeps_state(policy):
        return policy
    others: dict[int, Policy] = vars(policy).setdefault("_instances", {})
    if number not in others:
        others[number] = (
            vars(policy)["_factory"]() if "_factory" in vars(policy) else copy_of(policy)
        )
        others[number].name = policy.name
    return others[number]


@singledispatch
def copy_of(policy: Policy) -> Policy:
    """A copy that shares no state with the policy."""
    try:
        return copy.deepcopy(policy, {id(vars(policy)["_instances"]): {}})
    except (TypeError, RuntimeError, ValueError) as error:
        raise PolicyError(f"policy {policy.name!r} cannot be copied ({error}); {ADVICE}") from None
