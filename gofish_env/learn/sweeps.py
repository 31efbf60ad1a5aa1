"""A sweep: one config trained from several seeds, each in a folder of its own."""

from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import asdict, replace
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
from gofish_env.learn.distributed import is_one_of_several
from gofish_env.learn.inputs import copy_inputs
from gofish_env.learn.progress import announced, watching
from gofish_env.learn.recorder import unless_locked
from gofish_env.learn.run import Callback, Run
from gofish_env.learn.settings import Objects, load_config, resolve_config, shared_config
from gofish_env.learn.training import (
    check_callback,
    checked_device,
    out_folder,
    recorded_run,
    require_saving,
)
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


def sweep(
    config: Config | None = None,
    *,
    seeds: Iterable[int] = (),
    out: PathLike | None = None,
    resume: bool = False,
    workers: int = 1,
    games: int = 5000,
    callback: Callback | None = None,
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
        callback: As for `train`. It is called for each run, in the process that trains it.
        device: The torch device to learn on.
        quiet: Whether to show no progress.
        **settings: As for `train`.

    Returns:
        The folder, the policies and their results.

    Raises:
        ValueError: As `train` does, or if the folder's runs differ in more than their seeds.
    """
    folder, device = out_folder(out, resume), checked_device(device)
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    check_callback(callback)
    if is_one_of_several():
        raise ValueError("torchrun splits one run; start a sweep without it, and give --workers")
    if "seed" in settings:
        raise ValueError("a sweep takes a list of seeds, and not one seed")
    earlier = _earlier_runs(folder, settings) if folder and resume else {}
    seeds = _all_seeds(seeds, earlier)
    first_seed, first_run = next(iter(earlier.items()), (seeds[0], None))
    config, objects = resolve_config(config, settings | {"seed": first_seed}, first_run)
    count_deals(games, config.rules)
    # A run that cannot start is refused before any folder is made or changed.
    for seed, run in earlier.items() or [(first_seed, None)]:
        require_saving(Run(replace(config, seed=seed), objects, run, device))

    folder = folder or RunFolder.make_next()
    with folder.locked(new=not resume), announced(folder, config, quiet):
        jobs = []
        for seed in seeds:
            run, own = earlier.get(seed, folder.seed_run(seed)), replace(config, seed=seed)
            if not run.is_run:
                run.write_settings(asdict(own))
                copy_inputs(run, own, *earlier.values())
            job = joblib.delayed(_train_seed)
            jobs.append(job(Path.cwd(), run, own, objects, callback, device, quiet))
        with parallel(workers) as pool:
            policies = pool(jobs)
        with unless_locked("the sweep's curve"):
            plot_folders(folder.plot, [folder.path])
        return Sweep(folder.path, policies, final_results(folder, policies, config, games))


def _earlier_runs(folder: RunFolder, settings: dict[str, Any]) -> dict[int, RunFolder]:
    """By seed. If they are given new `steps`, they may differ in those."""
    if not (runs := folder.sweep_runs()):
        raise ValueError(f"{folder} holds no sweep, so it cannot resume with seeds")
    shared_config(runs, *settings.keys() & {"steps"})
    return {load_config(run).seed: run for run in runs}


def _all_seeds(given: Iterable[int], earlier: Iterable[int]) -> list[int]:
    if not isinstance(given, Iterable):
        raise ValueError("a sweep takes a list of seeds, and not one seed")
    listed = [whole_number("each seed", seed, 0, MAX_SEED) for seed in given]
    seeds = sorted({*listed, *earlier})
    if len(set(listed)) < len(listed) or not 2 <= len(seeds) <= MAX_SEEDS:
        raise ValueError(f"a sweep takes 2 to {MAX_SEEDS:,} different seeds, as in 0,1,2")
    return seeds


def _train_seed(
    working_folder: Path,
    folder: RunFolder,
    config: Config,
    objects: Objects,
    callback: Callback | None,
    device: str,
    quiet: bool,
) -> Any:
    """Its folder has its settings already, so every run is one that is resumed."""
    with (
        chdir(working_folder),  # A worker may be in another, and modules are imported from it.
        recorded_run(folder, config, objects, resume=True, device=device) as run,
        watching(f"Seed {config.seed}", quiet, bar=False) as watcher,
    ):
        return run.train(watcher, callback)


def final_results(
    folder: RunFolder, policies: Sequence[Policy], config: Config, games: int
) -> list[Any]:
    """Score one run or a sweep's at each of its tables, and save that as `results.json`.

    People tune their settings by these scores, so the held-out bots are left to the benchmark.
    """
    plan = scoring(config.rules)
    bots, held_out = (plan.suite.opponents, plan.suite.held_out) if plan.suite else (plan.bots, ())
    results = [
        evaluate(Method(str(folder), [*policies]), bot, games=games, rules=rules)
        for rules in dict.fromkeys(table.rules for table in config.tables)
        for bot in (NamedBot(name) for name in bots if name not in held_out)
        if bot.training_rules in (None, rules)
    ]
    if policies[1:] or not folder.results.exists():  # A new agent deletes its run's.
        save_results(results, folder.results)
    return results
