"""Compare designs for the champion, by short runs of its recipe at two players.

python evaluation/designs.py
"""

import runpy
import time

from figures import ROOT, markdown, publish, share
from joblib import Parallel, delayed

from gofish_env import evaluate

BASE = (
    "--duel-only --steps 2000000 --width 32 --no-attention --no-peek "
    "--first-entropy 0.03 --last-entropy 0.005"
)
MIX = {
    "self": 8,
    "memory": 6,
    "forgetful": 1.5,
    "discreet": 2,
    "belief": 1,
    "random": 2,
    "greedy": 1.5,
}
TUNING_SEED = 1
OPPONENTS = ("memory", "discreet", "random")
DESIGNS = {
    "width 32, one block": "",
    "width 64": "--width 64",
    "two blocks": "--depth 2",
    "attention across ranks": "--attention",
    "no belief features": "--no-belief",
    "critic sees the hands": "--peek",
    "entropy 0.1 throughout": "--first-entropy 0.1 --last-entropy 0.1",
    "entropy 0.005 throughout": "--first-entropy 0.005",
}


def trial(name: str, flags: str) -> list[str]:
    recipe = runpy.run_path(str(ROOT / "training/champion.py"))
    recipe["DUEL"].clear()
    recipe["DUEL"].update(MIX)
    started = time.monotonic()
    agent = recipe["train"](recipe["options"]().parse_args(f"{BASE} {flags}".split()))
    seconds = time.monotonic() - started
    policy = agent.network.as_policy()
    shares = [share(evaluate(policy, bot, games=10_000, seed=TUNING_SEED)) for bot in OPPONENTS]
    print(name, shares, round(seconds), flush=True)
    return [name, *shares, f"{seconds:.0f}"]


if __name__ == "__main__":
    rows = Parallel(n_jobs=2)(delayed(trial)(name, flags) for name, flags in DESIGNS.items())
    header = ["Design", *(f"v `{bot}`" for bot in OPPONENTS), "Seconds"]
    publish("champion.md", "designs", markdown(header, rows))
