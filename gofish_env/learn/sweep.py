"""A sweep: one config trained from several seeds, each in a folder of its own."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import joblib

from gofish_env.arena.workers import WORKER_DIED
from gofish_env.core.rules import describe_rules
from gofish_env.go_fish.rules import Rules
from gofish_env.learn.config import Config, difference
from gofish_env.learn.curve import CurvePoint, over_seeds, plot_curves, read_curve
from gofish_env.learn.settings import FILE_NAME, load_settings

MAX_SEEDS = 1000


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def runs_in(folder: Path) -> list[Path]:
    """A sweep's runs, in the order of their seeds. A folder that is no sweep has none."""
    found = [path.parent for path in folder.glob(f"seed-*/{FILE_NAME}")]
    return sorted(found, key=lambda run: (len(run.name), run.name))


def shared_config(runs: Sequence[Path], *ignored: str) -> Config:
    """The first run's config. The others' may differ from it only in the seed, and in these."""
    first, *others = map(load_settings, runs)
    for run, config in zip(runs[1:], others, strict=True):
        if changed := difference(first, config, "seed", *ignored):
            way_out = "; resume the sweep with --steps" * (changed[0] == "steps")
            raise ValueError(
                f"{runs[0]} has {changed[0]} {changed[1]} and {run} has {changed[2]}, so they "
                f"are not seeds of one sweep{way_out}"
            )
    return first


def train_seeds(
    folder: Path, config: Config, seeds: Sequence[int], workers: int, hardware: tuple[int, str]
) -> None:
    """Each seed's folder has its settings already, so every run is one that is resumed."""
    jobs = (
        joblib.delayed(_train_seed)(
            Path.cwd(), seed_folder(folder, seed), replace(config, seed=seed), hardware
        )
        for seed in seeds
    )
    try:
        joblib.Parallel(n_jobs=workers, batch_size=1)(jobs)
    except BrokenExecutor as error:
        raise ValueError(WORKER_DIED) from error


def _train_seed(home: Path, folder: Path, config: Config, hardware: tuple[int, str]) -> None:
    from gofish_env.learn.progress import watching
    from gofish_env.learn.training import open_run

    with (
        chdir(home),  # Opponents' files are named from there.
        open_run(folder, config, {}, True, hardware) as (run, recorder),
        watching(f"Seed {config.seed}", bar=False) as watcher,
    ):
        run.train(watcher, recorder)


def plot_folders(path: Path, folders: Sequence[Path]) -> None:
    """One line for each run, with its interval over deals, or each sweep, with that over seeds."""
    curves: dict[str, list[CurvePoint]] = {}
    tables: dict[Rules, Path] = {}
    for folder in folders:
        runs = runs_in(folder) or [folder]
        for run in runs:
            if not (run / "curve.csv").is_file():
                raise ValueError(f"there is no learning curve in {run}")
        tables.setdefault(shared_config(runs).tables[0].rules, folder)
        label = f"{folder} ({len(runs)} seeds)" if len(runs) > 1 else str(folder)
        curves[label] = over_seeds(list(map(read_curve, runs)))
    if len(tables) > 1:
        found = "; ".join(f"{run} is {describe_rules(rules)}" for rules, run in tables.items())
        raise ValueError(f"curves of different tables cannot share a plot: {found}")
    plot_curves(path, curves, next(iter(tables)).num_players)
