"""The CPU time of `moves`, beside that of `evaluate` for the same match, interleaved in one run.

python evaluation/moves_speed.py
"""

from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
from figures import REPORTING_SEED, markdown, median_interval, median_repeat, publish

from gofish_env import evaluate, moves

REPEATS = 9
MATCHES = (  # rules, policy, opponents, games
    ("literature", "champion", "belief", 200),
    ("literature", "belief", "belief", 1000),
    ("literature", "memory", "memory", 1000),
    ("standard", "champion", "memory", 1000),
    ("standard", "memory", "random", 4000),
)


def seconds(function: Callable[..., object], **arguments: Any) -> float:
    started = process_time()
    function(**arguments)
    return process_time() - started


def row(rules: str, policy: str, opponents: str, games: int) -> list[str]:
    match: Any = {"rules": rules, "policy": policy, "opponents": opponents, "games": games}
    seeds = range(REPORTING_SEED, REPORTING_SEED + REPEATS + 1)
    pairs = [[seconds(each, **match, seed=seed) for each in (evaluate, moves)] for seed in seeds]
    match_times, table_times = np.array(pairs[1:]).T  # after a warm-up
    return [
        f"`{policy}` v `{opponents}`, {rules}",
        f"{games:,}",
        *(f"{1000 * time:,.0f} ms" for time in median_repeat(pairs[1:])),
        median_interval(table_times / match_times, "{:.2f}"),
    ]


if __name__ == "__main__":
    header = ["Match", "Games", "`evaluate`", "`moves`", "Ratio (95% interval)"]
    publish("results/speed.md", "moves", markdown(header, [row(*match) for match in MATCHES]))
