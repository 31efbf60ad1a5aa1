"""Compare designs for the champion, by short runs of its recipe at two players.

python evaluation/designs.py
"""

import runpy
import time

from figures import ROOT, WORKERS, markdown, publish, share
from joblib import Parallel, delayed

from gofish_env import evaluate

BASE = "--duel-only --first-self-play 1 --steps 3000000 --width 40 --depth 1 --learning-rate 3e-3"
TUNING_SEED = 1
OPPONENTS = ("memory", "belief", "discreet", "random")
DESIGNS = {
    "width 40, one block": "",
    "width 64": "--width 64",
    "two blocks": "--depth 2",
    "attention across ranks": "--attention",
    "no belief features": "--no-belief",
    "critic blind to the hands": "--no-peek",
    "entropy 0.1 throughout": "--first-entropy 0.1 --last-entropy 0.1",
    "no entropy bonus": "--first-entropy 0",
}


def trial(name: str, flags: str) -> list[str]:
    recipe = runpy.run_path(str(ROOT / "training/champion.py"))
    started = time.process_time()
    agent = recipe["train"](recipe["options"]().parse_args(f"{BASE} {flags}".split()))
    seconds = time.process_time() - started
    policy = agent.network.as_policy()
    shares = [share(evaluate(policy, bot, games=20_000, seed=TUNING_SEED)) for bot in OPPONENTS]
    print(name, shares, round(seconds), flush=True)
    return [name, *shares, f"{seconds:.0f}"]


if __name__ == "__main__":
    rows = Parallel(n_jobs=WORKERS)(delayed(trial)(name, flags) for name, flags in DESIGNS.items())
    header = ["Design", *(f"v `{bot}`" for bot in OPPONENTS), "CPU seconds"]
    publish("champion.md", "designs", markdown(header, rows))
