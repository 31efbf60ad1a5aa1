"""`gofish train` on three seeds, beside the scripted bots at two players.

python evaluation/baselines.py
"""

import resource
import tempfile
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

from figures import REPORTING_SEED, markdown, publish, share

from gofish_env import Rules, evaluate
from gofish_env.bots.registry import SCRIPTED_BOTS
from gofish_env.cli.train import STEPS
from gofish_env.learn.settings import Settings
from gofish_env.policies.loading import PolicyLike

GAMES = 20_000
TRAINING_SEEDS = (3, 4, 5)  # The settings were tuned on other seeds.


def shares(policy: PolicyLike) -> list[str]:
    return [share(evaluate(policy, bot, games=GAMES, seed=REPORTING_SEED)) for bot in SCRIPTED_BOTS]


def train(seed: int) -> tuple[list[str], list[str]]:
    """What the command does, with a clock on each call into the environment."""
    from gofish_env.learn.run import Run

    in_env = 0.0

    def clocked(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            nonlocal in_env
            started, outcome = perf_counter(), method(*args, **kwargs)
            in_env += perf_counter() - started
            return outcome

        return call

    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder), Settings(Rules(), ("memory",), "tracked", STEPS, seed))
        envs = run.trainer.model.get_env()
        for name in ("step", "env_method"):
            setattr(envs, name, clocked(getattr(envs, name)))
        started = perf_counter()
        policy = run.train(lambda done, total: None)
        seconds = perf_counter() - started
    row = [f"trained, seed {seed}", *shares(policy)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cost = [f"{run.trainer.steps:,}", f"{seconds:.0f}", f"{in_env / seconds:.1%}", f"{peak:.0f} MB"]
    return row, [str(seed), *cost]


if __name__ == "__main__":
    rows = [[f"`{bot}`", *shares(bot)] for bot in SCRIPTED_BOTS]
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        trained, costs = zip(*pool.map(train, TRAINING_SEEDS, chunksize=1), strict=True)
    header = ["", *(f"v `{bot}`" for bot in SCRIPTED_BOTS)]
    publish("training.md", "baselines", markdown(header, [*rows, *trained]))
    header = ["Seed", "Steps", "Seconds", "In the environment", "Peak memory"]
    publish("training.md", "cost", markdown(header, costs))
