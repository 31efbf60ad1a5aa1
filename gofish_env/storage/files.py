"""Checking where a file will go, and writing it whole or not at all."""

import io
import os
import shutil
import tempfile
import unicodedata
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from boltons.fileutils import atomic_save
from filelock import FileLock

PathLike = str | os.PathLike[str]


def user_path(typed: PathLike) -> Path:
    """The path, with "~" or "~user" at its start read as a home folder."""
    path = Path(typed)
    try:
        return path.expanduser()
    except RuntimeError:
        if len(path.parts) == 1 or Path(path.parts[0]).exists():
            return path
        raise ValueError(f"cannot find {path}: there is no home folder {path.parts[0]}") from None


def check_writable(outputs: Iterable[Path | None], force: bool) -> None:
    """Refuse, before any work is done, what could not or should not be written after it."""
    wanted = [path for path in outputs if path]
    check_distinct(wanted)
    folders = {_spelling(folder) for path in wanted for folder in _real(path).parents}
    for path in wanted:
        if _spelling(path) in folders:
            raise ValueError(f"cannot write {path}: another output needs it as a folder")
        try:
            _try_out(path)
        except OSError as error:
            raise ValueError(f"cannot write {path}: {error.strerror}") from None
        if path.exists() and not force:
            raise ValueError(f"{path} already exists; choose another name, or add --force")


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is the same file as another, or as an input, under whatever name."""
    taken = {identity: path for path in inputs for identity in _identities(path)}
    for path in outputs:
        identities = _identities(path)
        for other in filter(None, map(taken.get, identities)):
            clash = "is given twice" if other == path else f"and {other} name the same file"
            raise ValueError(f"{path} {clash}; each output needs a file of its own")
        taken |= dict.fromkeys(identities, path)


@contextmanager
def replacing(path: PathLike, force: bool = True) -> Iterator[IO[bytes]]:
    """A binary file that is kept in memory, and appears at `path` only once it is written whole.

    Without `force`, a file that has appeared there meanwhile stays, and this one is saved beside
    it, as in "out-2.json".
    """
    _nearest_folder(Path(path))
    yield (content := io.BytesIO())
    target = _real(path)
    litter = [target.with_name(f".{uuid.uuid4().hex}.draft")]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if not force:
            litter.append(target := _reserved(target))
        with atomic_save(str(target), part_file=litter[0].name) as file:
            file.write(content.getvalue())
        litter.clear()
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        for each in litter:
            with suppress(OSError):
                each.unlink()
    if target != _real(path):
        warnings.warn(f"{path} was made meanwhile, so this is saved as {target}", stacklevel=3)


def write_text(path: PathLike, text: str, force: bool = True) -> None:
    with replacing(path, force) as file:
        file.write(text.encode(errors="replace"))


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder to write in, which goes at the end of the block.

    The drafts that killed processes left in `parent` go first. A live one's lock is held from
    before anything else is in it.
    """
    for lock in parent.glob(".draft-*/lock"):
        with suppress(OSError):  # Its owner has the lock, or has just removed the draft.
            if any(each != lock for each in lock.parent.iterdir()):
                with FileLock(lock, timeout=0):
                    pass
                shutil.rmtree(lock.parent)
    parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as folder,
        FileLock(Path(folder, "lock")),
    ):
        yield Path(folder)


def _reserved(path: Path) -> Path:
    """A new, empty file with this name or a numbered one. Only one process can make each."""
    for number in count(1):
        name = path.with_stem(f"{path.stem}-{number}") if number > 1 else path
        with suppress(FileExistsError):
            name.touch(exist_ok=False)
            break
    return name


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _spelling(path: Path) -> str:
    """The name as Windows and macOS compare it, so that a command means the same everywhere."""
    return unicodedata.normalize("NFD", str(_real(path))).casefold()


def _identities(path: Path) -> list[object]:
    with suppress(OSError):
        if (found := path.stat()).st_ino:  # Some network drives number every file 0.
            return [_spelling(path), (found.st_dev, found.st_ino)]
    return [_spelling(path)]


def _nearest_folder(path: Path) -> Path:
    """The folder that the file, or the first new folder on the way to it, would be made in."""
    if path.exists() and not path.is_file():
        raise ValueError(f"cannot write {path}: it is not a plain file")
    folder = next(parent for parent in _real(path).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"cannot write {path}: {folder} is not a writable folder")
    return folder


def _try_out(path: Path) -> None:
    """Write a file of the same name nearby. Only that shows a full disk, or a forbidden name."""
    folder = _nearest_folder(path)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        trial = Path(scratch, _real(path).relative_to(folder))
        trial.parent.mkdir(parents=True, exist_ok=True)
        trial.write_bytes(b"trial")
    if os.name == "nt" and path.exists():
        path.open("ab").close()  # Windows will not replace a file that another program has open.
