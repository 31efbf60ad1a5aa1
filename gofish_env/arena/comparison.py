"""Several policies on the same deals: a paired comparison, and a summary over training seeds."""

from collections.abc import Sequence
from math import inf, sqrt
from statistics import fmean, variance

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import UNITS
from gofish_env.arena.results import Comparison, Summary
from gofish_env.arena.scorecard import Scorecard
from gofish_env.arena.statistics import Tally, t_estimate
from gofish_env.arena.workers import Progress, play_matches, score
from gofish_env.core.policies.loading import Opponents, PolicyLike
from gofish_env.go_fish.rules import Rules


@with_match_arguments
def compare(
    first: PolicyLike,
    second: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
) -> Comparison:
    """Measure how much more one policy wins than another, on the same deals and opponents.

    Where a policy has `remembers_games` set, the two may not share all their deals.

    Args:
        first: Anything that `load_policy` takes.
        second: The policy to compare it with.
        ...

    Returns:
        The difference in win share with a 95% interval over deals, and each policy's result.

    Raises:
        ValueError: If an argument is out of range.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    matches = arrange([first, second], opponents, num_players, games, seed, rules, on_illegal)
    cards = [Scorecard(match) for match in matches]
    gap = Tally(UNITS * matches[0].rules.num_players, -1, 1)
    for _, played in play_matches(cards, workers, progress):
        gap.add((played[0].shares - played[1].shares).sum(axis=0))
    difference, low, high = gap.estimate()
    return Comparison((cards[0].result(), cards[1].result()), difference, (low, high))


@with_match_arguments
def summarize(
    policies: Sequence[PolicyLike],
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
) -> Summary:
    """Score a training method, from one policy for each of several training seeds.

    Args:
        policies: Two or more, each anything that `load_policy` takes.
        ...

    Returns:
        The mean win share with a 95% interval over the seeds, and each policy's result.

    Raises:
        ValueError: If there are fewer than two policies, or an argument is out of range.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    if not isinstance(policies, list | tuple) or len(policies) < 2:
        raise ValueError("a summary needs a list of two or more policies, one for each seed")
    matches = arrange(policies, opponents, num_players, games, seed, rules, on_illegal)
    results = score(matches, workers, progress)
    shares = [result.win_share for result in results]
    # Runs on shared deals share their luck, which the spread between them does not show.
    luck = fmean(((result.interval[1] - result.interval[0]) / 2) ** 2 for result in results)
    mean, low, high = t_estimate(fmean(shares), variance(shares), len(shares), -inf, inf)
    reach = sqrt(((high - low) / 2) ** 2 + luck)
    return Summary(tuple(results), mean, (max(mean - reach, 0.0), min(mean + reach, 1.0)))
