"""What the trainer reaches on one core, and at what cost. Name some parts, or none for all.

python evaluation/trainer.py [general] [duel] [mlp] [race] [gru]

It takes about half an hour, and needs Linux or macOS.
"""

import resource
import subprocess
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any
from unittest.mock import patch

import torch
from figures import REPORTING_SEED, markdown, median_interval, over_seeds, publish, share
from sb3_contrib import MaskablePPO
from stock_agents import GAMES, REWARD, SETTINGS

from gofish_env import Policy, Turns, benchmark, evaluate, load_policy
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS, STRONGEST
from gofish_env.learn import make_vec_env, train

SEEDS = 3, 4, 5  # The settings were tuned on others.
GOAL, STAGE = 0.53, 49_152  # of the race. A stage is whole rollouts for both trainers.
MLP: dict[str, Any] = {"network": "mlp", "opponents": "memory", "quiet": True}
MLP |= {"entropy": 0.03, "reward": {"win": 0.5, "books": 0.5}}
DUEL = "--opponents memory --observation tracked --entropy 0.1 --reward win=0.5,books=0.5"


def timed(work: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    started = process_time()
    return work(*args, **options), process_time() - started


def command(out: Path, flags: str) -> tuple[Policy, float]:
    """The agent, and the CPU seconds of the whole command, with its imports and its final table."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = [sys.executable, "-m", "gofish_env", "train", "--out", str(out), *flags.split()]
    subprocess.run(words, check=True, capture_output=True)
    return load_policy(out), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def against_memory(policies: list[Policy], games: int = 20_000) -> Any:
    return evaluate(policies, "memory", games=games, seed=REPORTING_SEED)


def general(runs: Path) -> str:
    command(runs / "compiling", "--steps 64 --games 2")
    rows = []
    for seed in SEEDS:
        policy, seconds = command(runs / str(seed), f"--seed {seed}")
        report = benchmark(policy)
        score, _, high = report.scores["standard-2"]
        results = {each.opponents[0]: each for each in report.tracks[0].results}
        row = [seed, f"{100 * score:.1f} ± {100 * (high - score):.1f}"]
        row += [share(results[bot]) for bot in ("memory", "champion-v0", STRONGEST, *HELD_OUT_BOTS)]
        rows.append([*row, f"{seconds:.0f}"])
        print(rows[-1], flush=True)
    bots = (f"v `{bot}`" for bot in ("memory", "champion-v0", STRONGEST, *HELD_OUT_BOTS))
    return markdown(["Seed", "Score", *bots, "CPU seconds"], rows)


def duel(runs: Path) -> str:
    command(runs / "compiling", f"{DUEL} --steps 64 --games 2")
    return _table([command(runs / str(n), f"{DUEL} --steps 1e6 --seed {n}") for n in SEEDS])


def gru(runs: Path) -> str:
    settings: dict[str, Any] = MLP | {"network": "gru", "num_players": 4}
    train(steps=64, **settings)
    return _table([timed(train, steps=3_000_000, seed=seed, **settings) for seed in SEEDS])


def _table(trained: list[tuple[Policy, float]]) -> str:
    each, mean = over_seeds(against_memory([policy for policy, _ in trained]))
    row = [each, mean, ", ".join(f"{seconds:.0f}" for _, seconds in trained)]
    return markdown(["v `memory`, each seed", "Mean", "CPU seconds"], [row])


class Batched(Policy):
    """A module as a user would wrap it."""

    encoding = "sorted"

    def __init__(self, module: torch.nn.Module) -> None:
        self.module = module

    @torch.inference_mode()
    def act(self, turns: Turns) -> Any:
        seen, mask = torch.from_numpy(turns.observation), torch.from_numpy(turns.action_mask) > 0
        logits = self.module(seen, mask)[0].masked_fill(~mask, -torch.inf)
        return turns.sample(logits.softmax(1).numpy())


def mlp(runs: Path) -> str:
    train(steps=64, **MLP)
    trained = [timed(train, steps=2_000_000, seed=seed, **MLP) for seed in SEEDS]
    trained[0][0].save(runs / "policy.onnx")
    players = Batched(trained[0][0].module), load_policy(runs / "policy.onnx")
    times = [
        [timed(evaluate, each, "memory", games=4000)[1] for each in players] for _ in range(10)
    ]
    speed = median_interval((peer / ours for peer, ours in times[1:]), "{:.2f}")
    return (
        f"{_table(trained)}\n\nIn `evaluate`, its `policy.onnx` is {speed} times as fast as the "
        "module in a batched `Policy`."
    )


def race(runs: Path) -> str:
    """MaskablePPO learns on from stage to stage. Our schedules fall to zero, so we start afresh."""
    models = [
        MaskablePPO("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS[MaskablePPO])
        for seed in SEEDS
        for envs in [make_vec_env(GAMES, opponents="memory", reward=REWARD, observation="sorted")]
    ]
    train(steps=64, **MLP)  # so that compiling is not timed
    models[0].get_env().reset()  # type: ignore[union-attr]
    spent, reached = dict.fromkeys(SEEDS, 0.0), dict[str, list[Any]]()

    def theirs(seed: int, steps: int) -> tuple[Any, float]:
        model = models[SEEDS.index(seed)]
        spent[seed] += timed(model.learn, STAGE, reset_num_timesteps=False)[1]
        return model, spent[seed]

    def ours(seed: int, steps: int) -> tuple[Any, float]:
        with patch("gofish_env.learn.run.CURVE_POINTS", 0):  # Neither spends time on a curve.
            return timed(train, steps=steps, seed=seed, curve_games=1, **MLP)

    for steps in count(STAGE, STAGE):
        for name, learn in ("MaskablePPO", theirs), ("`--network mlp`", ours):
            if name not in reached:
                agents, seconds = zip(*(learn(seed, steps) for seed in SEEDS), strict=True)
                found = against_memory([load_policy(x, argmax=True) for x in agents], 10_000)
                print(name, steps, found.win_share, seconds, flush=True)
                if found.win_share >= GOAL:
                    reached[name] = [f"{steps:,}", *over_seeds(found), fmean(seconds)]
        if len(reached) == 2:
            break
    peer = reached["MaskablePPO"][-1]
    rows = [[k, *v[:-1], f"{v[-1]:.1f}", f"{peer / v[-1]:.1f}x"] for k, v in reached.items()]
    return markdown(["Trainer", "Steps", "Each seed", "Mean", "CPU seconds", "Speed-up"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (general, duel, mlp, race, gru)}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            publish("results/training.md", name, parts[name](Path(folder)))
