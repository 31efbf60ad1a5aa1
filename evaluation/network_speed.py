"""Networks as opponents, beside release 0.1.0; and the update, beside plain matrix products.

python evaluation/network_speed.py
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import torch
from figures import REPORTING_SEED, ROOT, markdown, median_interval, publish
from release import environment, first_release
from threadpoolctl import threadpool_limits

from gofish_env import Rules
from gofish_env.go_fish.network.design import Design
from gofish_env.learn import Config
from gofish_env.learn.config import design_of
from gofish_env.learn.ppo import Trainer

REPEATS = 7
# Both versions run this. It prints the learner's steps in a CPU second of stepping, for each case.
PLAY = """
import sys, time, gymnasium as gym, numpy as np, gofish_env
seed = int(sys.argv[1])
for games, players in (1, 2), (512, 2), (512, 4):
    options = {"num_players": players, "opponents": "champion"}
    name = "GoFish-v0"
    env = gym.make_vec(name, games, **options) if games > 1 else gym.make(name, **options)
    info, chooser, seconds = env.reset(seed=seed)[1], np.random.default_rng(seed), []
    for _ in range(1000 if games == 1 else 60):
        actions = (chooser.random(info["action_mask"].shape) + info["action_mask"]).argmax(-1)
        started = time.process_time()
        _, _, over, cut_off, info = env.step(actions)
        if games == 1 and (over or cut_off):
            info = env.reset()[1]
        seconds.append(time.process_time() - started)
    timed = seconds[len(seconds) // 10 :]
    print(games * len(timed) / sum(timed))
"""
CASES = ("`gym.make`, 2 players", "512 games, 2 players", "512 games, 4 players")


def rates(code: Path, seed: int) -> list[float]:
    command = [sys.executable, "-c", PLAY, str(seed)]
    return list(
        map(float, subprocess.check_output(command, cwd=code, env=environment(code)).split())
    )


def opponents(release: Path) -> str:
    seeds = range(REPORTING_SEED, REPORTING_SEED + 1000 * REPEATS, 1000)
    ours, theirs = np.array(
        [[rates(ROOT, seed), rates(release, seed)] for seed in seeds]
    ).transpose(1, 2, 0)
    rows = [
        [
            case,
            f"{np.median(new):,.0f}",
            f"{np.median(old):,.0f}",
            median_interval(new / old, "{:.1f}"),
        ]
        for case, new, old in zip(CASES, ours, theirs, strict=True)
    ]
    return markdown(
        ["Against `champion`", "Steps a second", "In 0.1.0", "Ratio (95% interval)"], rows
    )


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
        ("the default", Config()),
        ("width 48, two blocks", Config(width=48, depth=2)),
    ):
        trainer, rates = Trainer(config, {}), []
        for _ in range(16):
            played = trainer.play()
            moves = sum(len(each.actions) for _, each in played)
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
    with threadpool_limits(1), first_release() as exported:
        publish("results/training.md", "update", update())
        publish("results/speed.md", "networks", opponents(exported))
