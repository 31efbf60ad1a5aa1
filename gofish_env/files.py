"""Writing files whole or not at all."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only once it is written whole."""
    check_writable([Path(path)], force=True)
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(paths: Iterable[Path | None], force: bool) -> None:
    """Refuse, before any work is done, what could not or should not be written after it."""
    wanted = [path for path in paths if path]
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise ValueError("each output needs a file of its own")
    for path in wanted:
        if path.exists() and not path.is_file():
            raise ValueError(f"cannot write {path}: it is not a plain file")
        if path.exists() and not force:
            raise ValueError(f"{path} already exists; choose another name, or add --force")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ValueError(f"cannot write {path}: {folder} is not a writable folder")


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
