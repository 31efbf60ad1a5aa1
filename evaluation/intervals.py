"""Whether the arena's intervals cover the truth, and what replaying deals saves.

python evaluation/intervals.py
"""

from collections.abc import Iterable, Iterator
from statistics import fmean, stdev

import numpy as np
from figures import REPORTING_SEED, markdown, publish
from scipy.stats import binomtest

from gofish_env import Estimate, compare, crossplay, evaluate, load_policy, tournament

RUNS = 400
SEEDS = range(REPORTING_SEED + 1, REPORTING_SEED + 1 + RUNS)
PAIRS = (("memory", "random"), ("discreet", "memory"), ("forgetful:0.9", "memory"))
# A method's seed draws a bot from one of these, so its true mean is that of the list.
STRONG, WEAK = (
    [f"forgetful:{each:.2f}" for each in np.linspace(a, a + 0.3, 7)] for a in (0.6, 0.3)
)


def row(
    figure: str, games: int, truth: float, intervals: Iterable[tuple[float, ...]]
) -> list[object]:
    covered = sum(low <= truth <= high for *_, low, high in intervals)
    low, high = binomtest(covered, RUNS).proportion_ci()
    return [figure, games, f"{covered / RUNS:.1%} ({low:.1%} to {high:.1%})"]


def shares() -> Iterator[list[object]]:
    for players in 2, 4:
        truth = evaluate("memory", "random", players, 1_000_000, REPORTING_SEED).win_share
        intervals = (evaluate("memory", "random", players, 200, seed).interval for seed in SEEDS)
        yield row(f"Win share, `memory` v `random`, {players} players", 200, truth, intervals)


def differences() -> Iterator[list[object]]:
    bots = "discreet", "belief", "memory"
    truth = compare(*bots, games=1_000_000, seed=REPORTING_SEED).difference
    intervals = (compare(*bots, games=200, seed=seed).interval for seed in SEEDS)
    yield row("`discreet` minus `belief`, v `memory`, on the same deals", 200, truth, intervals)


def methods() -> Iterator[list[object]]:
    strong, weak = (
        evaluate([*map(load_policy, each)], "random", 4, 100_000, REPORTING_SEED).win_share
        for each in (STRONG, WEAK)
    )
    rng = np.random.default_rng(REPORTING_SEED)
    for count in 3, 5:
        drawn = [
            [[*map(load_policy, rng.choice(each, count).tolist())] for each in (STRONG, WEAK)]
            for _ in SEEDS
        ]
        found = [
            compare(a, b, "random", 4, 400, seed) for (a, b), seed in zip(drawn, SEEDS, strict=True)
        ]
        yield row(
            f"A method's mean, {count} seeds", 400, weak, (c.results[1].interval for c in found)
        )
        yield row(
            f"A difference of methods, {count} seeds each",
            400,
            strong - weak,
            (c.interval for c in found),
        )


def ratings() -> Iterator[list[object]]:
    def rating(bots: list[str], rules: str, games: int, seed: int) -> Estimate:
        standings = tournament(bots, games=games, seed=seed, rules=rules).standings
        by_name = {each.policy: each.rating for each in standings}
        return by_name["memory"]

    for bots, rules, games in (
        (["random", "greedy", "memory"], "standard", 20),
        (["random", "greedy", "memory"], "standard", 200),
        (["random", "memory"], "authors,num_players=3", 15),
    ):
        truth = rating(bots, rules, 200_000, REPORTING_SEED).mean
        found = (rating(bots, rules, games, seed) for seed in SEEDS)
        yield row(f"`memory`'s rating, of {len(bots)} entrants, `{rules}`", games, truth, found)


def gaps() -> Iterator[list[object]]:
    def gap(games: int, seed: int) -> Estimate:
        return crossplay(["random", "memory"], "memory", games=games, seed=seed).gap

    truth, found = gap(50_000, REPORTING_SEED).mean, (gap(120, seed) for seed in SEEDS)
    yield row("The cross-play gap of `random` and `memory`, v `memory`", 120, truth, found)


def variance_saved(policy: str, opponent: str, players: int) -> str:
    seeds = range(REPORTING_SEED, REPORTING_SEED + 10)
    results = [evaluate(policy, opponent, players, 6000, seed) for seed in seeds]
    saved = [100 * (result.variance_saved or 0) for result in results]
    return f"{fmean(saved):.0f} ± {2.262 * stdev(saved) / len(saved) ** 0.5:.0f}"  # t, at 9 df


if __name__ == "__main__":
    header = ["Figure", "Games a match", "Intervals that cover it"]
    publish(
        "results/accuracy.md",
        "coverage",
        markdown(header, [*shares(), *differences(), *methods(), *ratings(), *gaps()]),
    )
    rows = [[f"`{a}` v `{b}`", *(variance_saved(a, b, n) for n in (2, 4, 6))] for a, b in PAIRS]
    publish("results/accuracy.md", "variance", markdown(["Match", "2 players", "4", "6"], rows))
