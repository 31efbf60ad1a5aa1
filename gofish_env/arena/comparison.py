"""Several policies on the same deals: a paired comparison."""

from collections.abc import Sequence

import numpy as np

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import Match
from gofish_env.arena.methods import Method, load_method, pooled
from gofish_env.arena.results import Comparison, share_of
from gofish_env.arena.statistics import t_estimate, widened
from gofish_env.arena.workers import Progress, score
from gofish_env.engine.rules import RulesLike
from gofish_env.policies.fitting import Opponents
from gofish_env.policies.loading import PolicyLike


@with_match_arguments
def compare(
    first: PolicyLike,
    second: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: Opponents = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
) -> Comparison:
    """Measure how much more one policy or method wins than another, on the same deals.

    Where a policy has `remembers_games` set, the two may not share all their deals.

    Args:
        first: A policy or a method, as `evaluate` takes.
        second: The one to compare it with.
        ...

    Returns:
        The first's win share minus the second's, with a 95% interval, and each one's result.

    Raises:
        ValueError: If an argument is out of range, or a method's runs differ in their settings.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    methods = [load_method(first), load_method(second)]
    runs = [run for method in methods for run in method.runs]
    matches = arrange(runs, opponents, num_players, games, seed, rules, partners, on_illegal)
    return compare_with_baseline(methods, matches, workers, progress)[0]


def compare_with_baseline(
    methods: Sequence[Method], matches: Sequence[Match], workers: int, progress: Progress | None
) -> list[Comparison]:
    """Each method minus the last, the baseline. There is a match for each of their runs."""
    all_cards, scored = score(matches, workers, progress, keep=True), []
    for name, runs in methods:
        cards = [next(all_cards) for _ in runs]
        shares_by_deal = np.mean([card.outcomes()[0].mean(axis=0) for card in cards], axis=0)
        scored.append((pooled([card.result() for card in cards], name), shares_by_deal))

    baseline, baseline_shares = scored.pop()
    comparisons = []
    for result, shares in scored:
        difference = result.win_share - baseline.win_share
        by_deal = (shares - baseline_shares).round(12)
        variance = float(by_deal.var(ddof=1)) if np.ptp(by_deal) else 0.0
        over_deals = t_estimate(difference, variance, len(by_deal), -1, 1)
        seeds = [list(map(share_of, each.runs)) for each in (result, baseline)]
        _, low, high = widened(over_deals, seeds, -1, 1)
        comparisons.append(Comparison((result, baseline), difference, (low, high)))
    return comparisons
