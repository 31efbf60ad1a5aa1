"""`evaluate`: one policy against one table of opponents."""

from collections.abc import Sequence
from typing import Literal

from gofish_env.arena.fresh_deals import with_fresh_deals
from gofish_env.arena.match import Match
from gofish_env.arena.results import Result
from gofish_env.arena.workers import Progress, score
from gofish_env.core.checks import one_of, seed_or_entropy, true_or_false, whole_number
from gofish_env.core.docstrings import sharing
from gofish_env.core.policies.loading import (
    Opponents,
    PolicyLike,
    checked_for,
    load_opponents,
    load_policy,
)
from gofish_env.core.policies.policy import Policy
from gofish_env.core.rules import resolve_rules
from gofish_env.go_fish.rules import Rules

MAX_GAMES, MAX_OUTCOMES = 10**10, 10**6

with_match_arguments = sharing(
    {
        "opponents": "One policy for all other seats, or a list from the scored policy's left.",
        "num_players": "Seats at the table. None takes the rules', a trained policy's own, or 2.",
        "games": "Games in each match. It is rounded up to whole deals, a game for each seat.",
        "seed": "The seed of the deals, and of the policies' random choices.",
        "rules": "A `Rules`, or the name of a preset. None takes a trained policy's own, or "
        '"standard".',
        "on_illegal": 'What a policy\'s illegal ask does. "refuse" asks it again. "random" plays a '
        "random legal ask instead, and applies no mask to a model that learned without one.",
        "workers": "Processes to split the games over. The result is the same for any number.",
        "progress": "A function to call now and then with (games played, games in all).",
    }
)


@with_match_arguments
def evaluate(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
    keep_outcomes: bool = False,
) -> Result:
    """Score a policy: play each deal once with it in every seat.

    If any policy at the table has `remembers_games` set, each game has a new deal instead.

    Args:
        policy: Anything that `load_policy` takes.
        ...
        keep_outcomes: Whether the result lists how each game ended, for up to a million games.

    Returns:
        Its win share with a 95% interval, and the other figures of the match.

    Raises:
        ValueError: If an argument is out of range.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    if true_or_false("keep_outcomes", keep_outcomes):
        whole_number("with keep_outcomes, games", games, 1, MAX_OUTCOMES)
    matches = arrange([policy], opponents, num_players, games, seed, rules, on_illegal)
    return score(matches, workers, progress, keep_outcomes)[0]


def arrange(
    policies: Sequence[PolicyLike],
    opponents: Opponents,
    num_players: int | None,
    games: int,
    seed: int,
    rules: Rules | str | None,
    on_illegal: str,
) -> list[Match]:
    """One match for each policy, against the same opponents, and if it may be the same deals."""
    loaded = [load_policy(policy) for policy in policies]
    if num_players is None and rules is None and isinstance(opponents, list | tuple):
        trained = loaded[0].training_rules
        num_players = trained.num_players if trained else max(len(opponents), 1) + 1
    rules = rules_for(loaded, rules, num_players)
    others = load_opponents(opponents, rules)
    deals, seed = count_deals(games, rules), seed_or_entropy(seed)
    terms = checked_terms(on_illegal)
    lineups = [(checked_for(policy, rules), *others) for policy in loaded]
    return list(with_fresh_deals(Match(rules, each, deals, seed, terms) for each in lineups))


def rules_for(
    policies: Sequence[Policy], rules: Rules | str | None, num_players: int | None
) -> Rules:
    """The rules asked for. What was left unsaid comes from the first trained policy, if any."""
    trained = next((policy.training_rules for policy in policies if policy.training_rules), None)
    if trained and num_players in (None, trained.num_players) and not isinstance(rules, Rules):
        return resolve_rules(trained if rules is None else rules, trained.num_players)
    return resolve_rules("standard" if rules is None else rules, num_players)


def count_deals(games: int, rules: Rules) -> int:
    return -(-whole_number("games", games, 1, MAX_GAMES) // rules.num_players)


def checked_terms(on_illegal: str) -> Literal["refuse", "random"]:
    one_of("on_illegal", on_illegal, ("refuse", "random"))
    return "random" if on_illegal == "random" else "refuse"
