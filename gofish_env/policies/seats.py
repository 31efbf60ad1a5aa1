"""Which object plays each seat. An object that keeps state must never see two hands of one game."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gofish_env.engine.rules import BaseRules
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import Pool


def seated_apart(players: Sequence[Any], rules: BaseRules) -> list[Any]:
    """The players of one table, with another instance wherever an object would hold a second seat.

    A player is a policy, None for the caller, or a list of those with their weights.
    """
    seats_held = Counter[int]()  # by `state_id`

    def apart(player: Any, here: set[int]) -> Any:
        if isinstance(player, list):
            return [(apart(member, here), weight) for member, weight in player]
        if player is None:
            return None
        here.add(state_id(player))
        if number := seats_held[state_id(player)]:
            player = _instance(player, rules, number)
        if isinstance(player, Pool):
            return player.with_members([apart(member, here) for member in player.members])
        return player

    seated = []
    for player in players:
        seated.append(apart(player, here := set[int]()))
        seats_held.update(here)
    return seated


def fresh_instance(policy: Policy, rules: BaseRules) -> Policy:
    """An object that shares no state with the policy, or with any other instance of it."""
    made = _instance(policy, rules, None)
    if isinstance(made, Pool):
        return made.with_members([fresh_instance(member, rules) for member in made.members])
    return made


def keeps_state(policy: Policy) -> bool:
    """Whether the object itself may remember, beside `turns.memory`."""
    members = policy.members if isinstance(policy, Pool) else ()
    return policy.remembers_games or bool(policy.made_by) or any(map(keeps_state, members))


def state_id(policy: Policy) -> int:
    """The same for all policies that keep their state in one object."""
    return id(policy if policy.state_owner is None else policy.state_owner)


def _instance(policy: Policy, rules: BaseRules, number: int | None) -> Policy:
    """The policy's instance of that number, or with None a new one."""
    if policy.made_by:
        made = policy.made_by.make() if number is None else policy.made_by.instance(number)
        if state_id(made) != state_id(policy):  # A function may return one object every time.
            made = made.for_rules(rules)
            made.name = policy.name
            return made
    return policy.copy_for_seat() if policy.remembers_games else policy
