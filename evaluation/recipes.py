"""Run each library's recipe in full. `make test-all` builds the environments that they need.

python evaluation/recipes.py                     # all of them
python evaluation/recipes.py clone_champion.py   # these, and keep the other rows
"""

import argparse
import re
import subprocess
from tempfile import TemporaryDirectory

from figures import DOCS, ROOT, markdown, publish

# command: (virtual environment, distribution)
RECIPES = {
    "sb3_maskable_ppo.py": (".venv", "sb3-contrib"),
    "sb3_maskable_ppo.py --env gym": (".venv", "sb3-contrib"),
    "rllib_multi_agent.py": (".venv-rllib", "ray"),
    "tianshou_dqn.py": (".venv", "tianshou"),
    "torchrl_ppo.py": (".venv", "torchrl"),
    "determinised_search.py": (".venv", "numpy"),
    "clone_champion.py": (".venv", "torch"),
}


def run(command: str, venv: str, library: str) -> list[str]:
    def python(*arguments: str) -> str:
        call = [str(ROOT / venv / "bin" / "python"), *arguments]
        with TemporaryDirectory() as folder:  # A recipe may save its agent.
            return subprocess.check_output(call, cwd=folder, text=True).strip()

    script, *flags = command.split()
    printed = python(str(ROOT / "training" / script), *flags)
    steps = re.search(r"(?m)([\d,]+) steps$", printed)
    share = re.search(r"against random: win share (\S+ \(.*?\))", printed)
    if not share:
        raise SystemExit(f"{command} did not report a result:\n{printed}")
    version = python("-c", f"from importlib.metadata import version; print(version({library!r}))")
    trained = steps[1] if steps else "none"
    return [f"`{command}`", f"{library} {version}", trained, share[1]]


def published_rows() -> dict[str, list[str]]:
    page = (DOCS / "results/training.md").read_text("utf-8")
    rows = (line.split(" | ") for line in re.findall(r"(?m)^\| (`\w+\.py.*) \|$", page))
    return {row[0].strip("`"): row for row in rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", help="files in training/; all of them by default")
    scripts = {command: command.split()[0] for command in RECIPES}
    chosen = set(parser.parse_args().scripts or scripts.values())
    if unknown := chosen - set(scripts.values()):
        parser.error(
            f"no recipe {min(unknown)}; choose from {', '.join(sorted({*scripts.values()}))}"
        )

    by_command = published_rows()
    for command, needs in RECIPES.items():
        if scripts[command] in chosen:
            by_command[command] = run(command, *needs)
    rows = [by_command[command] for command in RECIPES if command in by_command]
    header = ["Recipe in `training/`", "Library", "Steps", "Win share v `random`"]
    publish("results/training.md", "recipes", markdown(header, rows))
