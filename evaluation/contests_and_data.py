"""What a contest and a data set cost.

python evaluation/contests_and_data.py contest | writing | memory
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import numpy as np
import psutil
from figures import REPORTING_SEED, markdown, median_interval, publish

import gofish_env
from gofish_env.arena.result_files import from_json

ENTRY = """import numpy as np

WEIGHTS = np.random.default_rng({}).normal(size=(85, 13))


def agent(observation, action_mask):
    return int(np.where(action_mask, observation @ WEIGHTS, -np.inf).argmax())
"""


def contest(folder: Path) -> None:
    """30 linear agents. The pairings of the first four are then played again, in this process."""
    names = [f"entry-{number:02}" for number in range(30)]
    for number, name in enumerate(names):
        (folder / "class" / name).mkdir(parents=True)
        (folder / "class" / name / "agent.py").write_text(ENTRY.format(number))
    flags = f"contest class --games 200 --seed {REPORTING_SEED} --workers 2 --json -".split()
    started = perf_counter()
    printed = subprocess.check_output([sys.executable, "-m", "gofish_env", *flags], cwd=folder)
    seconds, used = perf_counter() - started, os.times()
    tournament: Any = from_json(json.loads(printed)["tournament"])
    played = {pair: tournament.result(*pair) for pair in combinations(names, 2)}
    agents = {}
    for name in names[:4]:
        agent = gofish_env.load_policy(run_path(str(folder / "class" / name / "agent.py"))["agent"])
        agent.name, agent.remembers_games, agents[name] = name, True, agent
    equal = [
        played[a, b] == gofish_env.evaluate(agents[a], agents[b], games=200, seed=played[a, b].seed)
        for a, b in combinations(agents, 2)
    ]
    row = [
        f"{sum(each.games for each in played.values()):,}",
        f"{sum(each.table_asks for each in played.values()):,}",
        f"{seconds:.0f}",
        f"{used.children_user + used.children_system:.0f}",
        f"{sum(equal)} of {len(equal)}",
    ]
    header = ["Games", "Moves", "Seconds", "CPU seconds", "Pairings equal to `evaluate`'s"]
    publish("results/speed.md", "contest", markdown(header, [row]))


def writing(folder: Path) -> None:
    """The CPU time of `write_dataset`, over that of Minari storing the same episodes."""
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    rows, fields = (
        [],
        ("observations", "actions", "rewards", "terminations", "truncations", "infos"),
    )
    for rules, policy in (
        ("standard", "memory"),
        ("standard", "champion-v0"),
        ("literature", "belief"),
    ):
        ratios, speeds = [], []
        for run in range(7):  # The first loads the compiled code.
            started = process_time()
            data = gofish_env.write_dataset(
                policy, "timed-v0", policy, None, 256, REPORTING_SEED + run, rules=rules, force=True
            )
            ours = process_time() - started
            episodes = [EpisodeBuffer(seed=0, **{f: getattr(e, f) for f in fields}) for e in data]
            started = process_time()
            spaces = data.observation_space, data.action_space
            MinariStorage.new(folder / f"{policy}{run}", *spaces).update_episodes(episodes)
            ratios.append(ours / (process_time() - started))
            speeds.append(data.total_steps / ours)
        size = f"{1000 * data.storage.get_size() / len(data):.0f}"
        figures = median_interval(ratios[1:], "{:.2f}"), median_interval(speeds[1:], "{:,.0f}")
        rows.append([f"`{rules}`", f"`{policy}`", *figures, size])
    header = ["Rules", "Policy", "Time over Minari's", "Steps a CPU second", "kB an episode"]
    publish("results/speed.md", "writing", markdown(header, rows))


class Stalling(gofish_env.Policy):
    """Its games run to their cap, so that many steps take few episodes and little time."""

    def act(self, turns: gofish_env.Turns) -> object:
        return (turns.action_mask * np.repeat([1, 2, 1], 13)).argmax(axis=1)  # the seat opposite


def memory(folder: Path) -> None:
    """Resident memory while a large data set is written."""
    games, held = args.games, dict[int, float]()
    data = gofish_env.write_dataset(
        *(Stalling, "large-v0", "__main__:Stalling", 4, games, REPORTING_SEED),
        rules="authors",
        progress=lambda done, _: held.update({done: psutil.Process().memory_info().rss / 2**20}),
    )
    most = [max(mb for done, mb in held.items() if done <= games * part) for part in (0.1, 0.5, 1)]
    header = ["Episodes", "Steps", "MB in the first tenth", "In the first half", "In all"]
    row = [f"{games:,}", f"{data.total_steps:,}", *(f"{mb:.0f}" for mb in most)]
    publish("results/speed.md", "memory", markdown(header, [row]))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (contest, writing, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--games", type=int, default=41_000, help="for memory; 250 steps each")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["MINARI_DATASETS_PATH"] = scratch
        parts[args.part](Path(scratch))
