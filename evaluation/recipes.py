"""Run each library's recipe in full. `make test-all` builds the environments that they need.

python evaluation/recipes.py
"""

import re
import subprocess
from time import perf_counter

from figures import ROOT, markdown, publish

# command: (virtual environment, distribution)
RECIPES = {
    "sb3_maskable_ppo.py": (".venv", "sb3-contrib"),
    "sb3_maskable_ppo.py --env gym": (".venv", "sb3-contrib"),
    "torch_self_play.py": (".venv", "torch"),
    "rllib_multi_agent.py": (".venv-rllib", "ray"),
    "tianshou_dqn.py": (".venv", "tianshou"),
    "torchrl_ppo.py": (".venv", "torchrl"),
}


def run(command: str, venv: str, library: str) -> list[str]:
    def python(*arguments: str) -> str:
        call = [str(ROOT / venv / "bin" / "python"), *arguments]
        return subprocess.check_output(call, cwd=ROOT / "training", text=True).strip()

    started, printed = perf_counter(), python(*command.split())
    seconds = perf_counter() - started
    found = re.search(r"([\d,]+) steps\n.*win share (\S+ \(.*?\))", printed)
    if not found:
        raise SystemExit(f"{command} did not report a result:\n{printed}")
    version = python("-c", f"from importlib.metadata import version; print(version({library!r}))")
    return [f"`{command}`", f"{library} {version}", found[1], f"{seconds:.0f}", found[2]]


if __name__ == "__main__":
    rows = [run(command, *needs) for command, needs in RECIPES.items()]
    header = ["Recipe in `training/`", "Library", "Steps", "Seconds", "Win share v `random`"]
    publish("libraries.md", "recipes", markdown(header, rows))
