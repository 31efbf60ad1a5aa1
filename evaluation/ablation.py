"""What a centralised critic and a belief loss are worth at Literature, at equal CPU time.

python evaluation/ablation.py RUNS

RUNS is a folder for its runs, which a later call uses again. It takes about 20 minutes on one core.
"""

import sys
from itertools import product
from pathlib import Path
from subprocess import check_call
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


if __name__ == "__main__":
    runs = Path(sys.argv[1])
    for (name, method), seed in product(METHODS.items(), SEEDS):
        if (out := runs / name / f"seed-{seed}").exists():
            train(out=out, resume=True, **method)
        else:
            settings: dict[str, Any] = {"rules": "literature", "curve_games": 100}
            train(out=out, seed=seed, steps=STEPS[name], **settings, **method)
    flags = f"--opponents belief,champion-v0 --games {GAMES} --seed {REPORTING_SEED} --force"
    baseline, *others = METHODS
    command = [sys.executable, "-m", "gofish_env", "report", *others, baseline, *flags.split()]
    check_call(command, cwd=runs)
    steps = markdown(["Method", *STEPS], [["Steps", *(f"{each:,}" for each in STEPS.values())]])
    publish("results/training.md", "costs", steps)
    report = (runs / "report" / "table.md").read_text("utf-8")
    publish("results/training.md", "ablation", report.strip())
