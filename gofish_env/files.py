"""Atomic writing, and the reading of the package's versioned JSON."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gofish_env.checks import brief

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


def stamped(kind: str, version: int, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": f"gofish-{kind}", "version": version, **fields}


def write_json(path: PathLike, document: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"field {brief(name)} appears twice")
        fields[name] = value
    return fields


def parse_json(text: bytes | str, kind: str, version: int) -> dict[str, Any]:
    """A document that `stamped` made. Bytes may be UTF-8, -16 or -32, with or without a BOM."""
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != f"gofish-{kind}":
        raise ValueError(f"field 'format' must be 'gofish-{kind}'")
    found = document.get("version")
    if type(found) is not int or found != version:
        raise ValueError(
            f"field 'version' is {brief(found)} and this release reads {version}; "
            "a newer file needs a newer gofish_env"
        )
    return document


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """Turn whatever is wrong with a file's content into one ValueError that names the file."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"cannot read the {kind} {path}: field {error} is missing") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"cannot read the {kind} {path}: {error}") from None


def read_json(path: PathLike, kind: str, version: int, max_bytes: int = 2**26) -> dict[str, Any]:
    with Path(path).open("rb") as file:
        text = file.read(max_bytes + 1)
    if len(text) > max_bytes:
        raise ValueError(f"it is larger than the limit of {max_bytes:,} bytes")
    return parse_json(text, kind, version)
