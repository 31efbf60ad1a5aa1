"""`train`: from a caller's settings to a trained policy."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from gofish_env.checks import brief, require_extra, true_or_false, whole_number
from gofish_env.engine.threads import MAX_THREADS
from gofish_env.learn.config import Config
from gofish_env.learn.folders import claimed
from gofish_env.learn.ppo import Hardware
from gofish_env.learn.progress import watching
from gofish_env.learn.run import Run
from gofish_env.learn.settings import Given, configured, with_settings
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import PathLike, user_path

if TYPE_CHECKING:  # It imports TensorBoard, which a run that saves nothing does not need.
    from gofish_env.learn.recorder import RecordedRun


@with_settings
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
    """Train a network by PPO, as `gofish train` does.

    For example, `train(out="runs/a", opponents=["self", "memory"], learning_rate=3e-3)`.

    Args:
        config: The settings. None takes the defaults, or the saved ones of a run that is resumed.
        out: A new folder for the run's files. With None, nothing is saved.
        resume: Whether to go on with the run in `out`. Only its `steps` may be changed.
        threads: Threads to train on. The compiled path gives the same result for any number.
        device: The torch device to learn on, such as "cuda". Games are played on the CPU.
        quiet: Whether to show no progress.
        **settings: Any arguments of `Config`, in place of `config`'s. Any policy may stand for a
            policy's name, and `network` may be the class itself, or a function that makes the
            module. In place of `tables`, `rules` and `num_players` may each be one value, a list,
            or a dict of values to weights.

    Returns:
        The trained policy. With a `network`, its `module` is the trained torch module.

    Raises:
        ValueError: If a setting is not allowed, the folder is in use, or the network fails.
        TypeError: If there is no such setting.
        PolicyError: If an opponent or `start_from` cannot be loaded, or an opponent fails.
        ImportError: With `out`, if the `train` extra is not installed.
    """
    folder, hardware = out_folder(out, resume), checked_hardware(threads, device)
    config, given = configured(config, settings, folder if resume else None)
    with ExitStack() as stack:
        if folder is None:
            run: Any = Run(config, given, None, hardware)
        else:
            run = stack.enter_context(open_run(folder, config, given, resume, hardware))
        policy: Policy = run.train(stack.enter_context(watching("Training", quiet)))
    return policy


def out_folder(out: PathLike | None, resume: bool) -> Path | None:
    if true_or_false("resume", resume) and out is None:
        raise ValueError("to resume, give --out, the folder of the run")
    return None if out is None else user_path(out)


def checked_hardware(threads: int, device: str) -> Hardware:
    try:
        torch.zeros(1, device=device).item()
    except Exception as error:
        reason = str(error).partition("\n")[0][:200]
        raise ValueError(f"cannot train on the device {brief(device)}: {reason}") from None
    return Hardware(whole_number("threads", threads, 1, MAX_THREADS), str(device))


def require_saving(config: Config) -> None:
    formats = ("onnxscript", "onnxruntime") if config.network else ("sb3_contrib",)
    require_extra("train", "saving a run", "tensorboard", "matplotlib", *formats)


@contextmanager
def open_run(
    folder: Path | None, config: Config, given: Given, resume: bool, hardware: Hardware
) -> Iterator["RecordedRun"]:
    """A run that holds its folder, or else a new `runs/run-N`. One that is refused makes none."""
    require_saving(config)
    from gofish_env.learn.recorder import RecordedRun

    run = None if resume else Run(config, given, None, hardware)
    with claimed(folder, new=not resume) as folder:
        yield RecordedRun(run or Run(config, given, folder, hardware), folder)
