"""A sweep: one config trained from several seeds, each in a folder of its own."""

from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.methods import Method
from gofish_env.arena.result_files import save_results
from gofish_env.arena.scoring import scoring
from gofish_env.arena.workers import MAX_WORKERS, parallel
from gofish_env.checks import MAX_SEED, whole_number
from gofish_env.learn.config import Config
from gofish_env.learn.curve import plot_folders
from gofish_env.learn.folders import claimed, set_up, unless_locked
from gofish_env.learn.ppo import Hardware
from gofish_env.learn.progress import announced, watching
from gofish_env.learn.run import Run
from gofish_env.learn.settings import (
    FILE_NAME,
    Given,
    configured,
    load_settings,
    shared_config,
    with_settings,
)
from gofish_env.learn.training import checked_hardware, open_run, out_folder, require_saving
from gofish_env.policies.bots import NamedBot
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import PathLike
from gofish_env.storage.run_folder import RunFolder

MAX_SEEDS = 1000


class Sweep(NamedTuple):
    """A finished sweep.

    Attributes:
        folder: Where it is. The arena takes this wherever it scores a policy.
        policies: One for each seed, in the order of the seeds.
        results: A `Result` against each of the game's bots, as saved in `results.json`.
    """

    folder: Path
    policies: list[Policy]
    results: list[Any]


@with_settings
def sweep(
    config: Config | None = None,
    *,
    seeds: Iterable[int] = (),
    out: PathLike | None = None,
    resume: bool = False,
    workers: int = 1,
    games: int = 5000,
    threads: int = 1,
    device: str = "cpu",
    quiet: bool = False,
    **settings: Any,
) -> Sweep:
    """Train a run for each of several seeds, as `gofish train --seeds` does, and score them.

    For example, `sweep(seeds=[0, 1, 2], out="runs/mlp", network="mlp", workers=3)`.

    Args:
        config: As for `train`.
        seeds: Two or more. A sweep that is resumed keeps its own, and gains these.
        out: A new folder for the runs. None takes the next `runs/run-N`.
        resume: Whether to go on with the sweep in `out`. Only its `steps` may be changed.
        workers: How many seeds to train at once. Inside `ray_cluster`, they train on Ray.
        games: Games against each bot in the results.
        threads: Threads for each run.
        device: The torch device to learn on.
        quiet: Whether to show no progress.
        **settings: As for `train`.

    Returns:
        The folder, the policies and their results.

    Raises:
        ValueError: As `train` does, or if the folder's runs differ in more than their seeds.
    """
    folder, hardware = out_folder(out, resume), checked_hardware(threads, device)
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    earlier = [run.path for run in RunFolder(folder).sweep_runs()] if folder and resume else []
    if resume and not earlier:
        raise ValueError(f"{folder} holds no sweep, so it cannot resume with seeds")
    if "seed" in settings or not isinstance(seeds, Iterable):
        raise ValueError("a sweep takes a list of seeds, and not one seed")
    listed = [whole_number("each seed", seed, 0, MAX_SEED) for seed in seeds]
    kept = {load_settings(run).seed: run for run in earlier}
    seeds = sorted({*listed, *kept})
    if len(set(listed)) < len(listed) or not 2 <= len(seeds) <= MAX_SEEDS:
        raise ValueError(f"a sweep takes 2 to {MAX_SEEDS:,} different seeds, as in 0,1,2")
    if earlier:
        shared_config(earlier, *settings.keys() & {"steps"})
        settings["seed"] = next(iter(kept))
    config, given = configured(config, settings, earlier[0] if earlier else None)
    count_deals(games, config.rules)
    require_saving(config)
    # A run that cannot start is refused before any folder is made or changed.
    for seed, run in kept.items() or [(listed[0], None)]:
        Run(replace(config, seed=seed), given, run, hardware)
    with claimed(folder, new=not resume) as folder, announced(folder, config, quiet):
        runs = {seed: kept.get(seed, folder / f"seed-{seed}") for seed in seeds}
        for seed, run in runs.items():
            if not (run / FILE_NAME).exists():
                set_up(run, replace(config, seed=seed), *earlier[:1])
        train_seed = joblib.delayed(_train_seed)
        with parallel(workers) as pool:
            policies = pool(
                train_seed(Path.cwd(), run, replace(config, seed=seed), given, hardware, quiet)
                for seed, run in runs.items()
            )
        with unless_locked("the sweep's curve"):
            plot_folders(folder / "curve.png", [folder])
        return Sweep(folder, policies, final_results(folder, policies, config, games))


def _train_seed(
    home: Path, folder: Path, config: Config, given: Given, hardware: Hardware, quiet: bool
) -> Any:
    """Its folder has its settings already, so every run is one that is resumed."""
    with (
        chdir(home),  # A worker may be in another folder, and modules are imported from this one.
        open_run(folder, config, given, True, hardware) as run,
        watching(f"Seed {config.seed}", quiet, bar=False) as watcher,
    ):
        return run.train(watcher)


def final_results(
    folder: Path, policies: Sequence[Policy], config: Config, games: int
) -> list[Any]:
    """Score one run or a sweep's at each of its tables, and save that as `results.json`."""
    plan = scoring(config.rules)
    results = [
        evaluate(Method(str(folder), [*policies]), bot, games=games, rules=rules)
        for rules in dict.fromkeys(table.rules for table in config.tables)
        for bot in map(NamedBot, plan.suite.opponents if plan.suite else plan.bots)
        if bot.training_rules in (None, rules)
    ]
    if policies[1:] or not (folder / "results.json").exists():  # A new agent deletes its run's.
        save_results(results, folder / "results.json")
    return results
