"""`evaluate`: one policy against one table of opponents."""

from collections.abc import Sequence

from gofish_env.arena.match import Match
from gofish_env.arena.results import Result
from gofish_env.arena.workers import Progress, score
from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.policies.loading import (
    Opponents,
    PolicyLike,
    checked_for,
    load_opponents,
    load_policy,
)
from gofish_env.policies.policy import Policy

MAX_GAMES = 10**10


def evaluate(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> Result:
    """Play each deal with the policy in every seat. `games` is rounded up to whole deals.

    With no `rules` or `num_players`, a trained network plays the table that it was trained on.
    """
    return score(arrange([policy], opponents, num_players, games, seed, rules), workers, progress)[
        0
    ]


def arrange(
    policies: Sequence[PolicyLike],
    opponents: Opponents,
    num_players: int | None,
    games: int,
    seed: int,
    rules: Rules | str | None,
) -> list[Match]:
    """One match for each policy, all on the same deals against the same opponents."""
    loaded = [load_policy(policy) for policy in policies]
    if num_players is None and rules is None and isinstance(opponents, list | tuple):
        trained = loaded[0]._trained_on
        num_players = trained.num_players if trained else max(len(opponents), 1) + 1
    rules = rules_for(loaded, rules, num_players)
    others = load_opponents(opponents, rules)
    deals, seed = count_deals(games, rules), seed_or_entropy(seed)
    return [Match(rules, (checked_for(policy, rules), *others), deals, seed) for policy in loaded]


def rules_for(
    policies: Sequence[Policy], rules: Rules | str | None, num_players: int | None
) -> Rules:
    """The rules asked for. What was left unsaid comes from the first trained policy, if any."""
    trained = next((policy._trained_on for policy in policies if policy._trained_on), None)
    if trained and num_players in (None, trained.num_players) and not isinstance(rules, Rules):
        return resolve_rules(trained if rules is None else rules, trained.num_players)
    return resolve_rules("standard" if rules is None else rules, num_players)


def count_deals(games: int, rules: Rules) -> int:
    return -(-whole_number("games", games, 1, MAX_GAMES) // rules.num_players)
