"""Whether the arena's intervals cover the truth, and what replaying deals saves.

python evaluation/intervals.py
"""

from statistics import fmean, stdev

from figures import REPORTING_SEED, markdown, publish, share
from scipy.stats import binomtest

from gofish_env import evaluate

RUNS, SHORT_RUN, LONG_RUN = 400, 200, 1_000_000
PAIRS = (("memory", "random"), ("discreet", "memory"), ("forgetful:0.9", "memory"))


def coverage(players: int) -> list[object]:
    truth = evaluate("memory", "random", players, LONG_RUN, REPORTING_SEED)
    seeds = range(REPORTING_SEED + 1, REPORTING_SEED + 1 + RUNS)
    intervals = [evaluate("memory", "random", players, SHORT_RUN, seed).interval for seed in seeds]
    covered = sum(low <= truth.win_share <= high for low, high in intervals)
    low, high = binomtest(covered, RUNS).proportion_ci()
    return [players, share(truth), f"{covered / RUNS:.1%} ({low:.1%} to {high:.1%})"]


def variance_saved(policy: str, opponent: str, players: int) -> str:
    seeds = range(REPORTING_SEED, REPORTING_SEED + 10)
    results = [evaluate(policy, opponent, players, 6000, seed) for seed in seeds]
    saved = [100 * (result.variance_saved or 0) for result in results]
    return f"{fmean(saved):.0f} ± {2.262 * stdev(saved) / len(saved) ** 0.5:.0f}"  # t, at 9 df


if __name__ == "__main__":
    header = ["Players", "Long-run win share", "Intervals that cover it"]
    publish("results/arena.md", "coverage", markdown(header, map(coverage, (2, 4))))
    rows = [[f"`{a}` v `{b}`", *(variance_saved(a, b, n) for n in (2, 4, 6))] for a, b in PAIRS]
    publish("results/arena.md", "variance", markdown(["Match", "2 players", "4", "6"], rows))
