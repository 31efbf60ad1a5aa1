"""Several policies on the same deals: a paired comparison, and a summary over training seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gofish_env.arena.evaluation import arrange, evaluate, with_match_arguments
from gofish_env.arena.match import UNITS, Match
from gofish_env.arena.methods import Method, load_method, pooled
from gofish_env.arena.results import Comparison, Summary, share_of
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
        The difference in win share with a 95% interval, and each one's result.

    Raises:
        ValueError: If an argument is out of range, or a method's runs differ in their settings.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    methods = [load_method(first), load_method(second)]
    runs = [run for method in methods for run in method.runs]
    matches = arrange(runs, opponents, num_players, games, seed, rules, partners, on_illegal)
    return less_the_last(methods, matches, workers, progress)[0]


@with_match_arguments
def summarize(
    policies: Sequence[PolicyLike] | PolicyLike,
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
) -> Summary:
    """Score a training method, from one policy for each of several training seeds.

    Args:
        policies: A sweep's folder, or a list of two or more, each as `load_policy` takes.
        ...

    Returns:
        The mean win share with a 95% interval over seeds and deals, and each policy's result.

    Raises:
        ValueError: If there are fewer than two policies, or they differ in their settings.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    if len((method := load_method(policies, with_bots=True)).runs) < 2:
        raise ValueError("a summary needs a list of two or more policies, one for each seed")
    how: Any = {"rules": rules, "partners": partners, "on_illegal": on_illegal, "workers": workers}
    result = evaluate(method, opponents, num_players, games, seed, progress=progress, **how)
    return Summary(result.runs, result.win_share, result.interval, method.name)


def less_the_last(
    methods: Sequence[Method], matches: Sequence[Match], workers: int, progress: Progress | None
) -> list[Comparison]:
    """Each method but the last, compared with the last. There is a match for each of their runs."""
    cards, scored = score(matches, workers, progress, keep=True), []
    for name, runs in methods:
        own = [next(cards) for _ in runs]
        by_deal = np.mean([np.dstack(card.kept)[0].mean(axis=0) for card in own], axis=0) / UNITS
        scored.append((pooled([card.result() for card in own], name), by_deal))
    (last, theirs), comparisons = scored[-1], []
    for result, by_deal in scored[:-1]:
        gaps, gap = (by_deal - theirs).round(12), result.win_share - last.win_share
        spread = float(gaps.var(ddof=1)) if np.ptp(gaps) else 0.0
        seeds = [list(map(share_of, each.runs)) for each in (result, last)]
        _, low, high = widened(t_estimate(gap, spread, len(gaps), -1, 1), seeds, -1, 1)
        comparisons.append(Comparison((result, last), gap, (low, high)))
    return comparisons
