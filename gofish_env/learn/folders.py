"""A run's folder: its lock, and its own copy of each file that the run reads."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from gofish_env.learn.config import PAST, SELF, Config
from gofish_env.learn.settings import WEIGHTS_FILE, save_settings
from gofish_env.policies.bots import bot_named, is_bot_name
from gofish_env.storage.files import check_writable, replacing, user_path

# What a name may stand for, in a run's folder, when it is to be played and to be started from.
PLAYED, STARTED_FROM = ("policy.npz", "policy.onnx"), ("policy.npz", WEIGHTS_FILE)


def next_folder() -> Path:
    """A new `runs/run-N`. Only one process can make a folder, so only one gets each."""
    check_writable([Path("runs", "run", "policy.npz")], force=True)
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path("runs", f"run-{number}")).mkdir(parents=True)
            break
    return folder


def _check_unused(folder: Path) -> None:
    if is_bot_name(str(folder)):
        raise ValueError(f"{folder} is a bot's name; give the run another, such as runs/{folder}")
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise ValueError(
            f"{folder} already holds files; choose another folder, or resume the run in it"
        )
    check_writable([folder / "policy.npz"], force=False)


@contextmanager
def claimed(folder: Path | None, new: bool) -> Iterator[Path]:
    """Hold this folder, or a new `runs/run-N`. The system lets go however the process ends."""
    folder = folder or next_folder()
    if new:
        _check_unused(folder)
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise ValueError(f"{folder} is in use: another process is training in it") from None
    with lock:
        if new:  # Another run may have come and gone since the first look.
            _check_unused(folder)
        yield folder


@contextmanager
def unless_locked(what: str) -> Iterator[None]:
    """Windows will not replace a file that is open in a viewer, and a run is worth more."""
    try:
        yield
    except (OSError, ValueError) as error:
        warnings.warn(f"{what} was not updated, and the run goes on: {error}", stacklevel=1)


def set_up(folder: Path, config: Config, sibling: Path | None = None) -> None:
    """Save the settings, and copy the files that they name, from a `sibling` run if it can."""
    save_settings(folder, config)
    wanted = [(name, PLAYED) for name in policy_names(config)]
    wanted += [(config.start_from, STARTED_FROM)] if config.start_from else []
    for name, files in wanted:
        source = source_of(name, files, config, folder, sibling)
        if isinstance(source, Path):
            for ending in "_vecnormalize.pkl", source.suffix:
                file = source.with_name(source.stem + ending)
                copy = folder / "inputs" / (_key(name, files) + ending)
                if file.is_file() and not copy.exists():
                    with replacing(copy) as target:
                        target.write(file.read_bytes())


def policy_names(config: Config) -> list[str]:
    mixes = [table.partners or config.partners for table in config.tables]
    mixes += [table.opponents or config.opponents for table in config.tables]
    names = [name for mix in mixes for name in mix if name not in (SELF, PAST)]
    return list(dict.fromkeys([*names, config.curve_opponent]))


def source_of(name: str, files: tuple[str, ...], config: Config, *runs: Path | None) -> Path | str:
    """A run's copy of the file that a name stands for, or else that file, or else the name."""
    if bot_named(name, config.rules):  # `load_policy` refuses it if a run has it too.
        return name
    copies = [copy for run in runs if run for copy in run.glob(f"inputs/{_key(name, files)}.*")]
    with suppress(OSError, ValueError):  # It may be no path at all.
        path = user_path(name)
        own = [path] if path.suffix.lower() in (".npz", ".onnx", ".zip", ".pt") else []
        # Saved settings of version 2 or less may say "agent" for agent.zip. A new run may not.
        zipped = [Path(f"{path}.zip")] if any(runs) else []
        copies += filter(Path.is_file, [*own, *(path / file for file in files), *zipped])
    return copies[0] if copies else name


def _key(name: str, files: tuple[str, ...]) -> str:
    return sha256(ascii((name, *files)).encode()).hexdigest()[:12]
