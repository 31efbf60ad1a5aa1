"""How fast the trainer is: on two processes, and with extra heads.

python evaluation/trainer_speed.py [processes] [heads] [learning]

With no part named, it runs the first two. Those take about three minutes, and need two idle cores.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import numpy as np
import torch
from ablation import METHODS
from figures import REPORTING_SEED, markdown, median_interval, over_seeds, publish

from gofish_env import evaluate
from gofish_env.learn.curve import read_curve
from gofish_env.learn.loss import default_loss
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config
from gofish_env.storage.run_folder import RunFolder

ROLLOUT = 8192  # steps, by default in both games


def command(out: Path, processes: int, flags: str) -> float:
    """Run `gofish train`, and return its seconds."""
    torchrun = f"-m torch.distributed.run --master-addr 127.0.0.1 --nproc-per-node {processes}"
    words = f"{torchrun * (processes > 1)} -m gofish_env train --games 2 {flags}".split()
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    started = perf_counter()
    subprocess.run([sys.executable, *words, "--out", out], check=True, env=loopback)
    return perf_counter() - started


def processes(runs: Path) -> str:
    """The curve has 20 stretches. It has as many games for each step as a default run's."""
    flags = f"--rules literature --curve-games 100 --steps {scaled(73) * ROLLOUT}"
    command(runs / "compiling", 1, "--rules literature --curve-games 2 --steps 64")
    seconds = {count: command(runs / str(count), count, flags) for count in (1, 2)}
    curves = {count: np.array(read_curve(RunFolder(runs / str(count)))) for count in seconds}
    rates = {count: np.diff(each[:, 0]) / np.diff(each[:, 4]) for count, each in curves.items()}
    ratios = {1: "", 2: median_interval(rates[2] / rates[1], "{:.2f}")}
    rows = [[x, f"{median(rates[x]):,.0f}", ratios[x], f"{seconds[x]:.0f}"] for x in seconds]
    return markdown(["Processes", "Steps a second", "Ratio", "Seconds of the whole command"], rows)


def learning(runs: Path) -> str:
    rows = []
    for count in 1, 2:
        folders = [runs / f"{count}-{seed}" for seed in (3, 4, 5)]
        for seed, folder in enumerate(folders, 3):
            command(folder, count, f"--opponents memory --steps {scaled(10**6)} --seed {seed}")
        result = evaluate(folders, "memory", games=20_000, seed=REPORTING_SEED)
        rows.append([count, *over_seeds(result)])
    return markdown(["Processes", "v `memory`, each seed", "Mean"], rows)


def heads(runs: Path) -> str:
    methods = {"in torch": {"loss": default_loss}, **METHODS}
    trainers = {
        name: Trainer(*resolve_config(None, {"rules": "literature", **settings}))
        for name, settings in methods.items()
    }
    work: dict[str, Callable[[], object]] = {name: each.update for name, each in trainers.items()}
    work |= own_layers(trainers["both"])
    costs: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(1 + scaled(9)):  # They take turns, and the first turn compiles.
        for name, update in work.items():
            started = process_time()
            update()
            costs[name].append(1e6 * (process_time() - started) / ROLLOUT)
    cost = {name: np.array(each[1:]) for name, each in costs.items()}

    def row(label: str, name: str, base: str = "", layers: str = "") -> list[str]:
        added = median_interval(cost[name] - cost[base], "{:.1f}") if base else ""
        own = median_interval(cost[layers], "{:.1f}") if layers else ""
        return [label, median_interval(1e6 / cost[name], "{:,.0f}"), added, own]

    rows = [
        row("the default, compiled", "default"),
        row("compiled, with the critic", "critic", "default", "critic's layers"),
        row("any `loss`, in torch", "in torch"),
        row("in torch, with the belief head", "belief-loss", "in torch", "belief's layers"),
        row("in torch, with both", "both", "in torch"),
    ]
    return markdown(
        ["Method", "Steps a CPU second", "Added µs a step", "Of those, µs in its layers"], rows
    )


def own_layers(trainer: Trainer) -> dict[str, Callable[[], object]]:
    """What each head alone must compute in one update of eight minibatches."""
    network: Any = trainer.learner.module
    moves = trainer.play()[0][1].rows(np.arange(ROLLOUT // 8))
    state, hands = torch.tensor(moves["state"]), torch.tensor(moves["hidden_hands"]).float()
    with torch.no_grad():
        activations = network.with_activations(torch.tensor(moves["observation"]))[2]
    activations["ask_query"].requires_grad_()

    def critic() -> None:
        for _ in range(8):
            with torch.no_grad():  # for the advantages
                network.critic(state)
            network.critic(state).square().mean().backward()

    def belief() -> None:
        for _ in range(8):
            guess = network.guess(activations)
            torch.nn.functional.binary_cross_entropy_with_logits(guess, hands[:, 1::2]).backward()

    return {"critic's layers": critic, "belief's layers": belief}


def scaled(count: int) -> int:
    return max(int(count * given.scale), 3)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (processes, heads, learning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["processes", "heads"])
    parser.add_argument("--scale", type=float, default=1.0, help="below 1, it only prints")
    given = parser.parse_args()
    torch.set_num_threads(1)
    for name in given.parts:
        with TemporaryDirectory() as folder:
            text = parts[name](Path(folder))
        if given.scale < 1:
            print(text)
        else:
            publish("results/training.md" if name == "learning" else "results/speed.md", name, text)
