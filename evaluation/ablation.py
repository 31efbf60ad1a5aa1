"""What a centralised critic and a belief loss are worth at Literature, at equal CPU time.

python evaluation/ablation.py RUNS

RUNS is a folder for its runs, which a later call uses again. It takes about 20 minutes on one core.
"""

import sys
from pathlib import Path
from shutil import rmtree
from subprocess import check_call
from time import process_time
from typing import Any

from figures import REPORTING_SEED, ROOT, markdown, publish

from gofish_env.learn import train

sys.path.append(str(ROOT / "training"))
from belief_head import WithBelief, loss
from mappo import Mappo

SEEDS, GAMES = (3, 4, 5), 3000


class Both(Mappo, WithBelief):
    pass


METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "critic": {"network": Mappo},
    "belief-loss": {"network": WithBelief, "loss": loss},
    "both": {"network": Both, "loss": loss},
}
# What each trains in about 72 CPU seconds, at the rates that `trainer_speed.py` measures.
STEPS = {"default": 1_750_000, "critic": 1_170_000, "belief-loss": 910_000, "both": 780_000}


def cpu_seconds(runs: Path, method: str, seed: int) -> str:
    """Train the run, unless an earlier call has."""
    out, note = runs / method / f"seed-{seed}", runs / f"{method}-{seed}.seconds"
    if not note.exists():
        settings: dict[str, Any] = METHODS[method] | {"rules": "literature", "curve_games": 100}
        train(steps=64, quiet=True, **settings)  # so that compiling is not timed
        rmtree(out, ignore_errors=True)  # Part of a run would spoil its time.
        started = process_time()
        train(out=out, seed=seed, steps=STEPS[method], **settings)
        note.write_text(f"{process_time() - started:.0f}")
    return note.read_text()


if __name__ == "__main__":
    runs = Path(sys.argv[1])
    seconds = {(name, seed): cpu_seconds(runs, name, seed) for seed in SEEDS for name in METHODS}
    flags = f"--opponents belief,champion-v0 --games {GAMES} --seed {REPORTING_SEED} --force"
    baseline, *others = METHODS
    command = [sys.executable, "-m", "gofish_env", "report", *others, baseline, *flags.split()]
    check_call(command, cwd=runs)
    rows = [[x, f"{STEPS[x]:,}", ", ".join(seconds[x, seed] for seed in SEEDS)] for x in METHODS]
    publish("results/training.md", "costs", markdown(["Method", "Steps", "CPU seconds"], rows))
    report = (runs / "report" / "table.md").read_text("utf-8")
    publish("results/training.md", "ablation", report.strip())
