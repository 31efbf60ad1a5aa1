"""Memory, scaling and start-up.

python evaluation/footprint.py
"""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from time import perf_counter

from figures import REPORTING_SEED, ROOT, markdown, median_interval, publish
from speed import batch_steps

import gofish_env

REPEATS = 7
FIRST_STEPS = {
    "`gym.make`": "e = gymnasium.make('GoFish-v0'); e.reset(); e.step(0)",
    "`gofish_env.env`": "e = gofish_env.env(); e.reset(); e.last(); e.step(0)",
    "`GameBatch`": "e = gofish_env.GameBatch(); e.step(e.reset().action_mask.argmax(1))",
}


def scaling(games: int) -> list[str]:
    steps = max(60, 1_000_000 // games)
    rates = [batch_steps(2, REPORTING_SEED + repeat, games, steps) for repeat in range(REPEATS)]
    tracemalloc.start()
    batch = gofish_env.GameBatch(num_games=games, seed=REPORTING_SEED)
    step, sizes = batch.reset(), []
    state = tracemalloc.get_traced_memory()[0] - sum(array.nbytes for array in step)
    for asks in (10, 30_000_000 // games):
        for _ in range(asks):
            step = batch.step(step.action_mask.argmax(1))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    nanoseconds = median_interval([1e9 / rate for rate in rates], "{:.0f}")
    return [f"{games:,}", nanoseconds, *(f"{size / games:,.0f}" for size in (state, *sizes))]


def seconds_to_run(code: str, cache: str, package: Path = ROOT) -> float:
    started = perf_counter()
    command = [sys.executable, "-c", f"import gymnasium, gofish_env; {code}"]
    subprocess.run(command, cwd=package, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
    return perf_counter() - started


def start_up(name: str, code: str) -> list[str]:
    cold, warm = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(seconds_to_run(code, cache))
            warm += [seconds_to_run(code, cache) for _ in range(3)]
    spans = (f"{sorted(t)[len(t) // 2]:.2f} ({min(t):.2f} to {max(t):.2f})" for t in (cold, warm))
    return [name, *spans]


if __name__ == "__main__":
    header = [
        "Games",
        "ns an ask",
        "Bytes of state",
        "Bytes in all",
        "Bytes in all, 30 million asks later",
    ]
    publish("results/speed.md", "scaling", markdown(header, map(scaling, (1000, 10_000, 100_000))))
    rows = [start_up(name, code) for name, code in FIRST_STEPS.items()]
    publish("results/speed.md", "start-up", markdown(["First step of", "Cold, s", "Warm, s"], rows))
