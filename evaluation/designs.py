"""Compare designs of the network and of its training, by short runs at two players.

python evaluation/designs.py
"""

import time
from typing import Any

from figures import REPORTING_SEED, WORKERS, markdown, over_seeds, publish
from joblib import Parallel, delayed

from gofish_env import Policy, summarize
from gofish_env.learn import train

SEEDS, STEPS = (3, 4, 5), 1_000_000
DESIGNS: dict[str, dict[str, Any]] = {
    "the defaults": {},
    "width 64": {"width": 64},
    "two blocks": {"depth": 2},
    "attention across ranks": {"attention": True},
    "no belief features": {"belief": False},
    "Adam alone": {"optimizer": "adam"},
    "entropy 0.1 throughout": {"entropy": 0.1, "final_entropy": 0.1},
    "no entropy bonus": {"entropy": 0},
}


def timed_run(seed: int, settings: dict[str, Any]) -> tuple[Policy, float]:
    train(opponents="memory", steps=64, quiet=True, **settings)  # so that compiling is not timed
    started = time.process_time()
    return train(
        opponents="memory", steps=STEPS, seed=seed, quiet=True, **settings
    ), time.process_time() - started


if __name__ == "__main__":
    rows = []
    for name, settings in DESIGNS.items():
        runs = Parallel(n_jobs=WORKERS)(delayed(timed_run)(seed, settings) for seed in SEEDS)
        policies, seconds = zip(*runs, strict=True)
        found = summarize(policies, "memory", games=20_000, seed=REPORTING_SEED)
        rows.append([name, *over_seeds(found), f"{min(seconds):.0f} to {max(seconds):.0f}"])
        print(rows[-1], flush=True)
    header = ["Design", "Each seed", "Mean (95% interval)", "CPU seconds"]
    publish("results/training.md", "designs", markdown(header, rows))
