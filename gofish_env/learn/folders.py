"""Claiming a run's folder, so that no two processes ever train in one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from gofish_env.core.files import check_writable


def next_folder() -> Path:
    """A new `runs/run-N`. Only one process can make a folder, so only one gets each."""
    check_writable([Path("runs", "run", "policy.npz")], force=True)
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path("runs", f"run-{number}")).mkdir(parents=True)
            break
    return folder


def _check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise ValueError(f"{folder} is in use; choose another folder, or resume the run in it")
    check_writable([folder / "policy.npz"], force=False)


@contextmanager
def claimed(folder: Path, new: bool) -> Iterator[None]:
    """Hold the folder's lock, which the system lets go of however the process ends."""
    if new:
        _check_unused(folder)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"{folder} is in use: another process is training in it") from None
    try:
        if new:  # Another run may have come and gone since the first look.
            _check_unused(folder)
        yield
    finally:
        lock.release()
