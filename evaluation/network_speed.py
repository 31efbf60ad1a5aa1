"""The compiled update, beside plain matrix products.

python evaluation/network_speed.py
"""

from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
import torch
from figures import markdown, median_interval, publish
from threadpoolctl import threadpool_limits

from gofish_env import Rules
from gofish_env.learn import Config
from gofish_env.learn.config import design_of, filled_in
from gofish_env.learn.ppo import Trainer
from gofish_env.nets.design import Design


def flops_a_move(design: Design, rules: Rules) -> int:
    """Of the layers' products alone, forward and backward. Padding is not counted."""
    asks, ranks, others = rules.num_actions, rules.num_ranks, rules.num_players - 1
    by_rank = ("rank", "mix", "keys")
    total = 0
    for layer, (outputs, inputs) in design.layers().items():
        rows = ranks if layer.startswith(by_rank) else 1
        if layer in ("ask", "ask_from_opponent", "opponent", "opponent_query"):
            rows = asks if layer == "ask" else others
        passes = 2 if layer in ("ask", "ask_from_opponent", "rank", "table") else 3
        total += 2 * passes * rows * outputs * inputs
    return total


def seconds_for(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def update() -> str:
    square, rows = np.ones((1024, 1024), np.float32), []
    peak = 2 * 1024**3 * 5
    for name, config in (
        ("the default", Config(opponents={"memory": 1})),
        ("width 48, two blocks", Config(opponents={"memory": 1}, width=48, depth=2)),
    ):
        trainer, rates = Trainer(filled_in(config), {}), []
        for _ in range(16):
            played = trainer.play()
            moves = sum(each.usable.sum() for _, each in played)
            ours = (
                moves
                * flops_a_move(design_of(config), Rules())
                / seconds_for(partial(trainer.learn, played))
            )
            rates.append([ours, peak / seconds_for(lambda: [square @ square for _ in range(5)])])
        update, matrices = np.array(rates[1:]).T / 1e9
        share = median_interval(update / matrices, "{:.0%}")
        rows.append([name, f"{np.median(update):.0f}", f"{np.median(matrices):.0f}", share])
    return markdown(
        ["Network", "The update, GFLOP/s", "Large matrices", "Share (95% interval)"], rows
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        publish("results/training.md", "update", update())
