"""`train`: from a caller's settings to a trained policy."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from gofish_env.core.checks import brief, nearest, require_extra, true_or_false, whole_number
from gofish_env.core.driver.threads import MAX_THREADS
from gofish_env.core.files import PathLike, user_path
from gofish_env.core.policies.loading import load_policy
from gofish_env.core.policies.policy import Policy
from gofish_env.learn.config import PACKAGES, SETTINGS, Config, difference, every_table, weighted
from gofish_env.learn.folders import claimed, next_folder
from gofish_env.learn.progress import watching
from gofish_env.learn.run import Run
from gofish_env.learn.settings import as_in_version_1, load_settings
from gofish_env.learn.start import inherited_settings

if TYPE_CHECKING:
    from gofish_env.learn.recorder import Recorder

_SHORTHANDS = ("rules", "num_players")


def train(
    config: Config | None = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    threads: int = 1,
    device: str = "cpu",
    quiet: bool = False,
    **settings: Any,
) -> Policy:
    """Train the rank-shared network by PPO, as `gofish train` does.

    For example, `train(out="runs/a", opponents=["self", "memory"], learning_rate=3e-3)`.

    Args:
        config: The settings. None takes the defaults, or the saved ones of a run that is resumed.
        out: A new folder for the run's files. With None, nothing is saved.
        resume: Whether to go on with the run in `out`. Only its `steps` may be changed.
        threads: Threads to train on. Without attention, the result is the same for any number.
        device: The torch device to learn on, such as "cuda". Games are played on the CPU.
        quiet: Whether to show no progress.
        **settings: Any arguments of `Config`, in place of `config`'s. `opponents` may have any
            policies in it. In place of `tables`, `rules` and `num_players` may each be one value,
            a list, or a dict of values to weights.

    Returns:
        The trained policy.

    Raises:
        ValueError: If a setting is not allowed, the folder is in use, or training diverges.
        TypeError: If there is no such setting.
        PolicyError: If an opponent or `start_from` cannot be loaded, or an opponent fails.
        ImportError: With `out`, if the `train` extra is not installed.
    """
    folder = None if out is None else user_path(out)
    if folder:
        require_extra("train", "saving a run", *PACKAGES)
    if true_or_false("resume", resume) and folder is None:
        raise ValueError("to resume, give `out`, the folder of the run")
    config, given = configured(config, settings, folder if resume else None)
    hardware = checked_hardware(threads, device)
    with ExitStack() as stack:
        if folder is None:
            run, recorder = Run(config, given, None, *hardware), None
        else:
            run, recorder = stack.enter_context(open_run(folder, config, given, resume, hardware))
        return run.train(_ignore if quiet else stack.enter_context(watching("Training")), recorder)


def configured(
    config: Config | None, settings: Mapping[str, Any], resumed: Path | None
) -> tuple[Config, dict[str, Policy]]:
    """The whole config, and by name, the opponents that were given as objects."""
    if config is not None and not isinstance(config, Config):
        raise TypeError(f"config must be a Config, not {brief(config)}; give settings by name")
    for name in settings:
        if name not in (known := (*SETTINGS, *_SHORTHANDS)):
            hint = nearest(name, known)
            raise TypeError(f"unknown setting {name!r}{hint}; choose from {', '.join(known)}")
    saved = load_settings(resumed) if resumed else None
    base, changes = config or saved or Config(), dict(settings)
    if not isinstance(
        start_from := changes.get("start_from", base.start_from), str | os.PathLike | None
    ):
        raise ValueError("start_from must be a name or a path; save the network first")
    if start_from is not None and not saved:
        for name, value in inherited_settings(start_from).items():
            if getattr(base, name) == getattr(Config, name):
                changes.setdefault(name, value)
    if changes.keys() & _SHORTHANDS:
        changes["tables"] = _tables(changes, saved)
    given: dict[str, Policy] = {}
    if "opponents" in changes:
        encoding = replace(
            base, observation=changes.get("observation", base.observation)
        ).observation
        changes["opponents"] = _named(changes["opponents"], encoding, given)
        if saved and as_in_version_1(changes["opponents"]) == saved.opponents:
            del changes["opponents"]
    config = replace(base, **changes)
    if saved and (changed := difference(saved, config, "steps")):
        raise ValueError("this run has {} {}, and cannot resume with {}".format(*changed))
    return config, given


def checked_hardware(threads: int, device: str) -> tuple[int, str]:
    try:
        torch.zeros(1, device=device).item()
    except Exception as error:
        reason = str(error).partition("\n")[0][:200]
        raise ValueError(f"cannot train on the device {brief(device)}: {reason}") from None
    return whole_number("threads", threads, 1, MAX_THREADS), device


@contextmanager
def open_run(
    folder: Path | None,
    config: Config,
    given: Mapping[str, Policy],
    resume: bool,
    hardware: tuple[int, str],
) -> Iterator[tuple[Run, "Recorder"]]:
    """A run that holds its folder, or else a new `runs/run-N`. One that is refused makes none."""
    from gofish_env.learn.recorder import Recorder

    run = None if resume else Run(config, given, None, *hardware)
    folder = folder or next_folder()
    with claimed(folder, new=not resume):
        yield run or Run(config, given, folder, *hardware), Recorder(folder, config)


def _tables(changes: dict[str, Any], saved: Config | None) -> Any:
    if "tables" in changes:
        raise ValueError("give tables, or rules and num_players, but not both")
    rules, players = changes.pop("rules", None), changes.pop("num_players", None)
    if saved and len(saved.tables) == 1:  # Either may be repeated without the other.
        own = saved.tables[0].rules
        same_size = [count for count, _ in weighted(players)] in ([None], [own.num_players])
        rules, players = rules or (own if same_size else None), players or own.num_players
    return every_table("standard" if rules is None else rules, players)


def _named(opponents: Any, encoding: str, given: dict[str, Policy]) -> dict[str, float]:
    """The mix by name. An object is put in `given`, under a name in angle brackets."""
    mix: dict[str, float] = {}
    for opponent, weight in weighted(opponents):
        if isinstance(opponent, str | os.PathLike):
            name = os.fspath(opponent)
        else:
            policy = load_policy(opponent, observation=encoding)
            name = f"<{policy.name}>"
            name = f"<{policy.name} {len(given) + 1}>" if name in given else name
            given[name] = policy
        mix[name] = mix.get(name, 0.0) + weight
    return mix


def _ignore(status: object) -> None:
    pass
