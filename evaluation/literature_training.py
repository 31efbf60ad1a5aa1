"""What Literature's trained bots win, and what training buys. Name some parts, or none for all.

python evaluation/literature_training.py RUNS [champion ladder self_play response speed]

RUNS is a folder for the runs that it trains, which a later call uses again. All the parts take
about half an hour on one core.
"""

import sys
from functools import cache
from pathlib import Path
from statistics import median
from subprocess import check_call
from time import process_time
from typing import Any

import torch
from figures import CHAMPIONS_SEED, WORKERS, markdown, median_interval, publish, share

from gofish_env import Result, evaluate, load_results
from gofish_env.learn import train
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config

GAMES, SEEDS = 5_000, (3, 4, 5)  # The settings were tuned on another training seed.
CHAMPION, NO_LIMIT = "champion-v0", "literature,max_idle_asks=none"
LADDER = {"novice": 712_704, "adept": 7_192_576, CHAMPION: 158_000_000}  # steps


def default_agents() -> str:
    """The folder of their runs."""
    folder = Path(sys.argv[1], "default")
    for seed in SEEDS:
        if not (run := folder / f"seed-{seed}").exists():
            train(rules="literature", seed=seed, out=run)
    return str(folder)


@cache
def played(policy: str, opponents: str, rules: str = "literature", partners: Any = None) -> Result:
    options: Any = {"rules": rules, "partners": partners, "workers": WORKERS}
    return evaluate(policy, opponents, games=GAMES, seed=CHAMPIONS_SEED, **options)


def means(result: Result, *names: str) -> list[str]:
    return [f"{result.per_game[name].mean:.2f}" for name in names]


def champion() -> str:
    agents = {f"the default agent of seed {x}": f"{default_agents()}/seed-{x}" for x in SEEDS}
    matches = {
        "`memory`": played(CHAMPION, "memory"),
        "`belief`": played(CHAMPION, "belief"),
        **{name: played(CHAMPION, agent) for name, agent in agents.items()},
        "`belief`, with one seat beside two `belief`": played(
            CHAMPION, "belief", partners="belief"
        ),
        "`belief`, with four players": played(CHAMPION, "belief", "literature,num_players=4"),
        "`belief`, with eight players": played(CHAMPION, "belief", "literature,num_players=8"),
        "`belief`, at `canadian_fish`": played(CHAMPION, "belief", "canadian_fish"),
        "`belief`, at `club`": played(CHAMPION, "belief", "club"),
    }
    rows = [
        [name, share(each), *means(each, "sets", "mistakes", "sets_given_up"), each.cut_off]
        for name, each in matches.items()
    ]
    header = ["Against", "Win share", "Sets", "Mistakes", "Sets given up", "Games cut off"]
    return markdown(header, rows)


def rates(device: str = "cpu", **settings: Any) -> Any:
    """Yields the steps a CPU second of one update after another, from a trained start."""
    trainer = Trainer(*resolve_config(None, {"rules": "literature", **settings}), device=device)
    trainer.update()
    while True:
        before, started = trainer.done, process_time()
        trainer.update()
        yield (trainer.done - before) / (process_time() - started)


def ladder() -> str:
    agents = {f"`{bot}`": (bot, steps) for bot, steps in LADDER.items()}
    agents["the default agent, over three seeds"] = default_agents(), 3_000_000
    rows = []
    for name, (policy, steps) in sorted(agents.items(), key=lambda each: each[1][1]):
        shares = [
            share(played(policy, other)) * (policy != other) for other in ("belief", CHAMPION)
        ]
        rows.append([name, f"{steps / 1e6:.1f}M", *shares])
    return markdown(["Team", "Steps", "v `belief`", f"v `{CHAMPION}`"], rows)


def self_play() -> str:
    teams = [
        (f"`{CHAMPION}`", CHAMPION, "literature"),
        ("the default agent of seed 3", f"{default_agents()}/seed-3", "literature"),
        ("`belief`", "belief", "literature"),
        (f"`{CHAMPION}`, with no limit", CHAMPION, NO_LIMIT),
    ]
    rows = []
    for name, policy, rules in teams:
        result = played(policy, policy, rules)
        asks, hits = f"{result.table_asks / result.games:.0f}", f"{result.hit_rate:.0%}"
        rows.append([name, asks, hits, *means(result, "mistakes", "sets_given_up"), result.cut_off])
    header = ["Both teams", "Asks a game", "Hits", "Mistakes", "Sets given up", "Games cut off"]
    return markdown(header, rows)


def response() -> str:
    rows = []
    for name, rules in ("default", "literature"), ("no-limit", NO_LIMIT):
        file = Path(sys.argv[1], f"response-{name}.json")
        if not file.exists():
            flags = f"--rules {rules} --seeds 1 --games {GAMES} --seed {CHAMPIONS_SEED}".split()
            command = [sys.executable, "-m", "gofish_env", "exploit", CHAMPION, *flags]
            check_call([*command, "--start-from", CHAMPION, "--json", file])
        (result,) = load_results(file)
        assert isinstance(result, Result)
        asks = f"{result.table_asks / result.games:.0f}"
        rows.append([f"`{rules}`", share(result), asks, result.cut_off])
    return markdown(["Rules", "The response's win share", "Asks a game", "Games cut off"], rows)


def speed() -> str:
    # Any device but "cpu" takes the trainer off the compiled path.
    ours, theirs = (rates(device, start_from="adept") for device in ("cpu", "cpu:0"))
    pairs = [(next(ours), next(theirs)) for _ in range(15)]
    each = [f"{median(column):,.0f}" for column in zip(*pairs, strict=True)]
    ratio = median_interval((compiled / in_torch for compiled, in_torch in pairs), "{:.2f}")
    return markdown(["Compiled", "In torch", "Ratio (95% interval)"], [[*each, ratio]])


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (champion, ladder, self_play, response, speed)}
    for part in sys.argv[2:] or parts:
        publish("literature-agents.md", part, parts[part]())
