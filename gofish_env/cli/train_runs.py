"""What `gofish train` does once its flags are read: one run or a sweep, and then the results."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gofish_env.arena.comparison import summarize
from gofish_env.arena.evaluation import evaluate
from gofish_env.cli.output import backend, progress_bar, show
from gofish_env.core.policies.policy import Policy
from gofish_env.core.rules import describe_rules
from gofish_env.go_fish.bots.registry import SCRIPTED_BOTS
from gofish_env.learn.config import Config
from gofish_env.learn.folders import claimed, next_folder
from gofish_env.learn.progress import watching
from gofish_env.learn.run import Run
from gofish_env.learn.settings import FILE_NAME, load_settings, save_settings
from gofish_env.learn.sweep import plot_folders, runs_in, seed_folder, train_seeds
from gofish_env.learn.training import open_run
from gofish_env.nets.runner import load_network


def train_one(out: Path | None, config: Config, resume: bool, hardware: tuple[int, str]) -> Policy:
    with (
        open_run(out, config, {}, resume, hardware) as (run, recorder),
        _announced(recorder.folder, config),
        watching("Training") as watcher,
    ):
        policy = run.train(watcher, recorder)
    print(f"Saved policy.npz and model.zip after {run.trainer.done:,} steps.\n", flush=True)
    policy.name = recorder.folder.resolve().name
    return policy


def train_sweep(
    out: Path | None,
    config: Config,
    seeds: list[int],
    resume: bool,
    hardware: tuple[int, str],
    workers: int,
    ray: str | None,
) -> list[Policy]:
    # A run that cannot start is refused before any folder is made or changed.
    for run in runs_in(out) if resume and out else ():
        Run(replace(config, seed=load_settings(run).seed), {}, run, *hardware)
    Run(config, {}, None, *hardware)
    out = out or next_folder()
    runs = [seed_folder(out, seed) for seed in seeds]
    with claimed(out, new=not resume), _announced(out, config):
        for seed, run in zip(seeds, runs, strict=True):
            if not (run / FILE_NAME).exists():
                save_settings(run, replace(config, seed=seed))
        with backend(ray, workers):
            train_seeds(out, config, seeds, workers, hardware)
        try:
            plot_folders(out / "curve.png", [out])
        except (OSError, ValueError) as error:
            warnings.warn(f"the sweep's curve was not plotted: {error}", stacklevel=1)
    print(f"Saved a run for each of {len(seeds)} seeds.\n", flush=True)
    return [load_network(run / "policy.npz", run.name) for run in runs]


@contextmanager
def _announced(out: Path, config: Config) -> Iterator[None]:
    where = describe_rules(config.tables[0].rules)
    where = f"{len(config.tables)} tables" if len(config.tables) > 1 else where
    print(f"Training in {out}: {where}, against {', '.join(config.opponents)}.", flush=True)
    try:
        yield
    except KeyboardInterrupt:
        again = shlex.join(["gofish", "train", "--resume", "--out", str(out)])
        print(f"Stopped. To continue: {again}", file=sys.stderr)
        raise


def show_results(policies: list[Policy], config: Config, games: int) -> None:
    score: Any = partial(summarize, policies) if policies[1:] else partial(evaluate, policies[0])
    for rules in dict.fromkeys(table.rules for table in config.tables):
        findings: list[Any] = []
        with progress_bar("Scoring") as progress:
            for bot in SCRIPTED_BOTS:
                progress(len(findings), len(SCRIPTED_BOTS))
                findings.append(score(bot, games=games, rules=rules))
        show(findings)
