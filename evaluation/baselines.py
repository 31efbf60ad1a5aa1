"""`gofish train` on three seeds, beside the MaskablePPO trainer that release 0.1.0 had.

python evaluation/baselines.py

It needs this repository's history, and Linux.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from figures import REPORTING_SEED, ROOT, markdown, publish, share
from release import environment, first_release

from gofish_env import evaluate
from gofish_env.core.policies.loading import PolicyLike
from gofish_env.go_fish.bots.registry import SCRIPTED_BOTS

GAMES = 20_000
TRAINING_SEEDS = (3, 4, 5)  # The settings were tuned on other seeds.
LONGER = "--steps 11000000"  # for about the CPU time of MaskablePPO's run


class Cost(NamedTuple):
    """Of the whole command, with its imports and its final results."""

    steps: int
    cpu_seconds: float
    steps_a_second: float  # of CPU time, between its lines "Training" and "Saved"
    megabytes: float


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_command(code: Path, out: Path, flags: str) -> Cost:
    command = [sys.executable, "-m", "gofish_env", "train", "--out", str(out), *flags.split()]
    with subprocess.Popen(
        command, cwd=code, env=environment(code), stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout is not None
        lines = {
            line.partition(" ")[0]: (line, cpu_seconds(process.pid)) for line in process.stdout
        }
        usage = os.wait4(process.pid, 0)[2]
    (_, started), (saved, ended) = lines["Training"], lines["Saved"]
    steps, cpu = int(re.sub(r"\D", "", saved)), usage.ru_utime + usage.ru_stime
    return Cost(steps, cpu, steps / (ended - started), usage.ru_maxrss / 1024)


def win_share(policy: PolicyLike, bot: str) -> str:
    return share(evaluate(policy, bot, games=GAMES, seed=REPORTING_SEED))


def main(release: Path, runs: Path) -> None:
    arms = {"MaskablePPO": (release, ""), "default": (ROOT, ""), "longer": (ROOT, LONGER)}
    for name, (code, _) in arms.items():  # so that compiling is not timed
        run_command(code, runs / name, "--steps 64 --games 2")
    costs, shares = (
        [],
        [[f"`{name}`", *(win_share(name, bot) for bot in SCRIPTED_BOTS)] for name in SCRIPTED_BOTS],
    )
    for seed in TRAINING_SEEDS:
        found = {}
        for name, (code, flags) in arms.items():
            found[name] = cost = run_command(
                code, out := runs / f"{name}{seed}", f"--seed {seed} {flags}"
            )
            peer = found["MaskablePPO"]
            faster = cost.steps_a_second / peer.steps_a_second
            costs.append(
                [
                    *(seed, name, f"{cost.steps:,}", win_share(out, "memory")),
                    f"{cost.cpu_seconds:.0f} ({peer.cpu_seconds / cost.cpu_seconds:.1f}x)",
                    f"{cost.steps_a_second:,.0f} ({faster:.1f}x)",
                    f"{cost.megabytes:.0f} MB",
                ]
            )
            print(costs[-1], flush=True)
        trained = runs / f"default{seed}"
        shares.append(
            [f"trained, seed {seed}", *(win_share(trained, bot) for bot in SCRIPTED_BOTS)]
        )
    publish(
        "results/training.md",
        "baselines",
        markdown(["", *(f"v `{b}`" for b in SCRIPTED_BOTS)], shares),
    )
    header = ["Seed", "Run", "Steps", "v `memory`", "CPU seconds", "Steps a second", "Peak memory"]
    publish("results/training.md", "cost", markdown(header, costs))


if __name__ == "__main__":
    with first_release() as exported, tempfile.TemporaryDirectory() as folder:
        main(exported, Path(folder))
