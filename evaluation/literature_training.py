"""What Literature's champion wins, and what training buys. Name some parts, or none for all.

python evaluation/literature_training.py RUNS [champion self_play restraints cpu_time ...]

RUNS is a folder for its training runs and its long matches, which a later call uses again.
"""

import sys
from functools import cache
from pathlib import Path
from subprocess import check_call
from time import process_time
from typing import Any

import numpy as np
import torch
from figures import CHAMPIONS_SEED, WORKERS, markdown, median_interval, publish, share

from gofish_env import (
    Policy,
    Result,
    Turns,
    evaluate,
    load_policy,
    load_results,
    read_observation,
    save_results,
)
from gofish_env.learn import train
from gofish_env.literature.actions import action_starts

GAMES, FEWER_GAMES = 10_000, 3_000
CHAMPION, FIRST = "champion-v1", "champion-v0"
# Their steps in millions, and about how long they took, with those of the runs that they built on.
TRAINED = {FIRST: (158, "2.5 hours"), CHAMPION: (235, "4 hours")}
SHORT_RUNS = [("summary", 1_400_000), ("inferred", 1_200_000), ("inferred", 5_000_000)]
RESPONSES = [(CHAMPION, 3_000_000), (CHAMPION, 20_000_000), (FIRST, 10_000_000)]  # start, steps
SEARCHES = {16: 4_000, 200: 2_800}  # the games for each budget
TIMED_GAMES, TIMED_REPEATS = 4, 9


@cache
def played(policy: str, opponents: str, games: int = GAMES, **options: Any) -> Result:
    options = {"rules": "literature", "workers": WORKERS} | options
    return evaluate(policy, opponents, games=games, seed=CHAMPIONS_SEED, **options)


def mean(result: Result, name: str) -> str:
    value, low, high = result.per_game[name]
    return f"{value:.2f} ± {(high - low) / 2:.2f}"


def champion() -> str:
    matches: dict[str, tuple[str, int, dict[str, str]]] = {
        f"`{FIRST}`": (FIRST, GAMES, {}),
        "`belief`": ("belief", GAMES, {}),
        "`belief`, in one seat beside two `belief`": ("belief", GAMES, {"partners": "belief"}),
        **{f"`{bot}`, held out": (bot, FEWER_GAMES, {}) for bot in ("gambler", "outsider")},
    }
    for table in "literature,num_players=4", "literature,num_players=8":
        matches[f"`{FIRST}`, with {table[-1]} players"] = FIRST, FEWER_GAMES, {"rules": table}
    for table in "club,max_idle_asks=2", "club":
        matches[f"`{FIRST}`, at `{table}`"] = FIRST, FEWER_GAMES, {"rules": table}
    rows = []
    for name, (other, games, options) in matches.items():
        result = played(CHAMPION, other, games, **options)
        before = "" if other == FIRST else share(played(FIRST, other, games, **options))
        rows.append([name, f"{result.games:,}", share(result), before, mean(result, "mistakes")])
    return markdown(["Against", "Games", "Win share", f"`{FIRST}`'s", "Mistakes"], rows)


def self_play() -> str:
    rows = []
    for policy in CHAMPION, FIRST, "belief":
        result = played(policy, policy, FEWER_GAMES)
        asks, hits = f"{result.table_asks / result.games:.0f}", f"{result.hit_rate:.0%}"
        claims = mean(result, "mistakes"), mean(result, "sets_given_up")
        rows.append([f"`{policy}`", asks, hits, *claims, result.cut_off])
    header = ["Both teams", "Asks a game", "Hits", "Mistakes", "Sets given up", "Games cut off"]
    return markdown(header, rows)


class Restrained(Policy):
    """The champion, but it makes some kinds of claim only when it has no other move."""

    encoding, answers_at_once = "inferred", 256

    def __init__(self, gives_up: bool, least_chance: float) -> None:
        self.champion: Any = load_policy(CHAMPION, rules="literature")
        self.gives_up, self.least_chance = gives_up, least_chance

    def act(self, turns: Turns) -> Any:
        seen = read_observation(turns.observation, turns.rules, self.encoding)
        ours = seen["beliefs"][:, ::2].max(axis=1).reshape(len(turns), -1, 6)  # [row, set, card]
        is_given_up = seen["holds_one"][:, 1::2].any(axis=1) | (ours == 0).any(axis=2)
        barred = np.where(is_given_up, not self.gives_up, ours.prod(axis=2) < self.least_chance)
        logits = np.where(turns.action_mask, self.champion.logits(turns), -np.inf).astype(float)
        claims, holders, _ = action_starts(turns.rules)
        logits[:, claims:holders] -= 1e4 * barred
        return turns.sample(np.exp(logits - logits.max(axis=1, keepdims=True)))


def restraints() -> str:
    rows = []
    for name, policy in (
        ("giving up a set", Restrained(gives_up=False, least_chance=0)),
        ("guessing with a chance below 40%", Restrained(gives_up=True, least_chance=0.4)),
    ):
        result = evaluate(policy, CHAMPION, None, FEWER_GAMES, CHAMPIONS_SEED, rules="literature")
        rows.append([name, share(result), mean(result, "mistakes"), mean(result, "sets_given_up")])
    return markdown(
        ["Barred, unless it has no other move", "Win share", "Mistakes", "Sets given up"], rows
    )


def short_run(observation: str, steps: int) -> tuple[str, str]:
    """Its folder, and its CPU time."""
    run = Path(sys.argv[1], f"{observation}-{steps}")
    if not (note := run.with_suffix(".time")).exists():
        settings: Any = {"rules": "literature", "observation": observation, "curve_games": 1}
        train(steps=64, quiet=True, **settings)  # so that compiling is not timed
        started = process_time()
        train(steps=steps, seed=3, out=run, **settings)
        note.write_text(f"{(process_time() - started) / 60:.0f} min")
    return str(run), note.read_text()


def cpu_time() -> str:
    teams = [
        (f"a new network on `{observation}`", steps / 1e6, *short_run(observation, steps))
        for observation, steps in SHORT_RUNS
    ]
    teams += [(f"`{bot}`", steps, bot, time) for bot, (steps, time) in TRAINED.items()]
    rows = []
    for name, steps, policy, time in teams:
        wins = "50" if policy == CHAMPION else share(played(policy, CHAMPION, FEWER_GAMES))
        rows.append([name, f"{steps:g}M", time, wins])
    return markdown(["Team", "Steps", "CPU time", f"Win share against `{CHAMPION}`"], rows)


def kept(file: Path) -> Result:
    (result,) = load_results(file)
    assert isinstance(result, Result)
    return result


def response_from(start: str, steps: int) -> Result:
    if not (file := Path(sys.argv[1], f"response-{start}-{steps}.json")).exists():
        flags = f"--rules literature --seeds 1 --steps {steps} --games {FEWER_GAMES}".split()
        command = [sys.executable, "-m", "gofish_env", "exploit", CHAMPION, "--start-from", start]
        check_call([*command, *flags, "--seed", str(CHAMPIONS_SEED), "--json", file])
    return kept(file)


def response() -> str:
    rows = [
        [f"`{start}`", f"{steps:,}", share(response_from(start, steps))]
        for start, steps in RESPONSES
    ]
    return markdown(["It starts from", "Steps", "The response's win share"], rows)


def searched(budget: int) -> Result:
    if not (file := Path(sys.argv[1], f"search-{budget}.json")).exists():
        save_results(played(f"search:{budget}", CHAMPION, SEARCHES[budget]), file)
    return kept(file)


def milliseconds_an_ask(budget: int, seed: int) -> float:
    started = process_time()
    result = evaluate(f"search:{budget}", CHAMPION, None, TIMED_GAMES, seed, rules="literature")
    return 1000 * (process_time() - started) / result.asks


def search() -> str:
    rows = []
    for budget, games in SEARCHES.items():
        result = searched(budget)
        _compiling, *times = (milliseconds_an_ask(budget, n) for n in range(TIMED_REPEATS + 1))
        margin, low, high = result.book_margin
        cells = median_interval(times, "{:.1f}"), f"{games:,}", share(result)
        rows.append([f"`search:{budget}`", *cells, f"{margin:+.2f} ± {(high - low) / 2:.2f}"])
    return markdown(["Bot", "CPU ms an ask", "Games", "Win share", "Set margin"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {
        part.__name__: part
        for part in (champion, self_play, restraints, cpu_time, response, search)
    }
    for part in sys.argv[2:] or parts:
        publish("literature-agents.md", part, parts[part]())
