"""`train`: from a caller's settings to a trained policy."""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch

from gofish_env.checks import brief, require_extra, true_or_false
from gofish_env.learn.config import Config
from gofish_env.learn.distributed import ALONE, Processes
from gofish_env.learn.progress import watching
from gofish_env.learn.recorder import RecordedRun
from gofish_env.learn.run import Callback, Run
from gofish_env.learn.settings import Objects, resolve_config
from gofish_env.nets.runner import SavedNetwork
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import PathLike, user_path
from gofish_env.storage.run_folder import RunFolder


def train(
    config: Config | None = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Callback | None = None,
    device: str = "cpu",
    quiet: bool = False,
    **settings: Any,
) -> Policy:
    """Train a network by PPO, as `gofish train` does.

    For example, `train(out="runs/a", opponents=["self", "memory"], learning_rate=3e-3)`. In a
    script that `torchrun` starts, all the processes train one run together.

    Args:
        config: The settings. None takes the defaults, or the saved ones of a run that is resumed.
        out: A new folder for the run's files. With None, nothing is saved.
        resume: Whether to go on with the run in `out`. Only its `steps` may be changed.
        callback: A function that is given an `Update` after each update. It can log and stop.
        device: The torch device to learn on, such as "cuda". Games are played on the CPU.
        quiet: Whether to show no progress.
        **settings: Any arguments of `Config`, in place of `config`'s. Any policy may stand for a
            policy's name. `network` may be the class itself, or a function that makes the module,
            and `loss` and `reward` may be functions. In place of `tables`, `rules` and
            `num_players` may each be one value, a list, or a dict of values to weights.

    Returns:
        The trained policy. With a module of your own, its `module` is the trained module.

    Raises:
        ValueError: If a setting is not allowed, the folder is in use, or the network, the loss or
            the reward fails.
        TypeError: If there is no such setting.
        PolicyError: If an opponent or `start_from` cannot be loaded, or an opponent fails.
        ImportError: With `out`, if the `train` extra is not installed.
    """
    folder, device = out_folder(out, resume), checked_device(device)
    config, objects = resolve_config(config, settings, folder if resume else None)
    check_callback(callback)
    processes = Processes.join()
    with watching("Training", quiet or processes.rank > 0) as watcher:
        if folder is None or processes.rank > 0:
            run = Run(config, objects, folder if resume else None, device, processes)
            policy: Policy = run.train(watcher, callback)
        else:
            with recorded_run(folder, config, objects, resume, device, processes) as recorded:
                policy = recorded.train(watcher, callback)
    processes.gather(None)  # No process goes on until the agent is saved.
    return policy


def out_folder(out: PathLike | None, resume: bool) -> RunFolder | None:
    if true_or_false("resume", resume) and out is None:
        raise ValueError("to resume, give --out, the folder of the run")
    if out is None:
        return None
    folder = RunFolder(user_path(out))
    if not resume and is_bot_name(str(folder)):
        raise ValueError(f"{folder} is a bot's name; give the run another, such as runs/{folder}")
    return folder


def checked_device(device: str) -> str:
    """Under `torchrun`, "cuda" gives each process of a machine a GPU of its own."""
    if device == "cuda" and "LOCAL_RANK" in os.environ:
        device = f"cuda:{os.environ['LOCAL_RANK']}"
    try:
        torch.zeros(1, device=device).item()
    except Exception as error:
        reason = str(error).partition("\n")[0][:200]
        raise ValueError(f"cannot train on the device {brief(device)}: {reason}") from None
    return str(device)


def check_callback(callback: Any) -> None:
    if callback is None:
        return
    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            inspect.signature(callback).bind("update")
    except TypeError:
        raise ValueError(
            f"callback must be a function of an Update, not {brief(callback)}"
        ) from None


def require_saving(run: Run) -> None:
    is_built_in = isinstance(run.trainer.policy(), SavedNetwork)
    formats = ("sb3_contrib",) if is_built_in else ("onnxscript", "onnxruntime")
    require_extra("train", "saving a run", "tensorboard", "matplotlib", *formats)


@contextmanager
def recorded_run(
    folder: RunFolder | None,
    config: Config,
    objects: Objects,
    resume: bool,
    device: str = "cpu",
    processes: Processes = ALONE,
) -> Iterator[RecordedRun]:
    """A run that holds its folder, or else a new `runs/run-N`. One that is refused makes none."""
    if folder and resume:
        with folder.locked(new=False):
            run = Run(config, objects, folder, device, processes)
            require_saving(run)
            yield RecordedRun(run, folder)
    else:
        run = Run(config, objects, None, device, processes)
        require_saving(run)
        folder = folder or RunFolder.make_next()
        with folder.locked(new=True):
            yield RecordedRun(run, folder)
