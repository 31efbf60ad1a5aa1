"""Fitting policies and tables to each other: the rules to play, and who may sit there."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from gofish_env.engine.definition import definition, definition_named
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import (
    BaseRules,
    RulesLike,
    describe_rules,
    game_of,
    resolve_rules,
)
from gofish_env.errors import PolicyError
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy
from gofish_env.registry import DEFAULT_GAME

Opponents: TypeAlias = PolicyLike | Sequence[PolicyLike]
Seated: TypeAlias = Any  # a `Policy` for all of some seats, a list with one for each, or None


def load_seated(*given: Opponents, **options: Any) -> list[Seated]:
    """Each as a `Seated`. What is given twice is loaded once."""
    loaded: dict[object, Policy] = {}

    def load(each: PolicyLike) -> Policy:
        if (key := each if isinstance(each, str | Path) else id(each)) not in loaded:
            loaded[key] = load_policy(each, **options)
        return loaded[key]

    def load_side(side: Opponents) -> Seated:
        return list(map(load, side)) if isinstance(side, list | tuple) else load(side)

    return [None if side is None else load_side(side) for side in given]


def everyone(*seated: Seated) -> list[Policy]:
    sides = (each if isinstance(each, list) else [each] for each in seated)
    return [policy for side in sides for policy in side if policy is not None]


def rules_for(
    scored: Sequence[Policy],
    rules: RulesLike | None,
    num_players: int | None,
    opponents: Seated = None,
    *others: Seated,
) -> Any:
    """The rules asked for. What was left unsaid comes from the policies.

    Any of them may settle the game. The table is that of the first trained one that is `scored`,
    or else, where each seat is a team, one that a list of `opponents` fills.
    """
    trained = next((policy.training_rules for policy in scored if policy.training_rules), None)
    if rules is None:
        game = _game_among(everyone([*scored], opponents, *others))
        if trained and num_players in (None, trained.num_players):
            return trained
        rules, usual = {"game": game}, resolve_rules({"game": game})
        if isinstance(opponents, list) and usual.num_teams == usual.num_players:
            num_players = max(len(opponents), 1) + 1 if num_players is None else num_players
    elif trained and num_players is None and isinstance(rules, str):
        with suppress(ValueError):  # They may name another table, or be another game's.
            return resolve_rules(rules, trained.num_players)
    return resolve_rules(rules, num_players)


def _game_among(policies: Sequence[Policy]) -> str:
    bound = {game: policy.name for policy in policies if (game := only_game_of(policy))}
    if len(bound) > 1:
        each = (f"{name} plays {definition_named(game).title}" for game, name in bound.items())
        raise PolicyError(f"{' and '.join(each)}, so they cannot be used together")
    return next(iter(bound), DEFAULT_GAME)


def only_game_of(policy: Policy) -> str | None:
    return game_of(policy.training_rules) if policy.training_rules else policy.only_game


def load_opponents(
    opponents: Opponents,
    rules: BaseRules,
    partners: Opponents = None,
    people: int = 1,
    **options: Any,
) -> list[Policy]:
    """One policy for each seat to the left of the learner, or of the `people` who sit first.

    Repeats share one object.
    """
    are_mates = [place % rules.num_teams == 0 for place in range(people, rules.num_players)]
    if partners is not None and not any(are_mates):
        raise PolicyError(
            f"there are no partners in {definition(rules).title} for a policy to play"
        )
    partners = "memory" if partners is None else partners
    sides = {
        False: iter(_one_each(opponents, are_mates.count(False), "opponent", rules)),
        True: iter(_one_each(partners, are_mates.count(True), "partner", rules)),
    }
    (seated,) = load_seated([next(sides[is_mate]) for is_mate in are_mates], **options)
    checked = {key: checked_for(each, rules) for key, each in {id(p): p for p in seated}.items()}
    return [checked[id(each)] for each in seated]


def _one_each(policies: Opponents, count: int, role: str, rules: BaseRules) -> list[Any]:
    given = list(policies) if isinstance(policies, list | tuple) else [policies] * count
    if len(given) != count:
        raise PolicyError(
            f"{rules.num_players} players need one {role}, or a list of {count}, "
            f"not a list of {len(given)}"
        )
    return given


def checked_for(policy: Policy, rules: BaseRules) -> Policy:
    """The policy that is to play at this table, once it has been checked against it."""
    policy = policy.for_rules(rules)
    trained_on = policy.training_rules
    if trained_on is not None and game_of(trained_on) != game_of(rules):
        games = definition(trained_on).title, definition(rules).title
        raise PolicyError(f"{policy.name} was trained on {games[0]}, so it cannot play {games[1]}")
    if policy.only_game not in (None, game_of(rules)):
        title = definition_named(policy.only_game).title
        raise PolicyError(
            f"{policy.name} plays {title}, and not {describe_rules(rules)}; give its game's rules"
        )
    find_encoding(policy.encoding, rules, "encoding")
    policy.check_rules(rules)
    if trained_on not in (None, rules.restricted(policy.restrictions)):
        warnings.warn(
            f"{policy.name} was trained on {describe_rules(trained_on)}, "
            f"and is playing {describe_rules(rules)}",
            stacklevel=3,
        )
    return policy
