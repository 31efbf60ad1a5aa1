"""Finding the program in whatever an entrant has handed in."""

import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from gofish_env.policies.package import MANIFEST
from gofish_env.storage.archives import files_in, unpack

FORMS = f"a .py, .npz or .onnx file, or a folder or zip with one of those or a {MANIFEST}"
MAIN_FILES = MANIFEST, "agent.py", "policy.npz", "policy.onnx"  # in order of precedence
_NETWORKS = ".npz", ".onnx"
_MOST_NESTED_ZIPS = 2


class Submission(NamedTuple):
    program: Path  # the file to run or load
    digest: str  # It changes with any file that the program may use.


def open_submission(path: Path, scratch: Path, zips_opened: int = 0) -> Submission:
    """`scratch` is an empty folder to unpack in. A ValueError says why there is no program."""
    suffix = path.suffix.lower() if path.is_file() else ""
    if path.is_dir():
        program = _main_file(path)
        if program.suffix.lower() in (".py", ".json"):
            return Submission(program, _digest(path, files_in(path)))
        return open_submission(program, scratch, zips_opened)
    if suffix in _NETWORKS:
        return Submission(path, _digest(path, [path]))
    if suffix == ".py":  # It runs alone, so that no other entry can shadow a module of its.
        shutil.copyfile(path, scratch / "agent.py")
        return open_submission(scratch, scratch)
    if suffix == ".zip" and zips_opened < _MOST_NESTED_ZIPS:
        unpack(path, folder := scratch / str(zips_opened))
        return open_submission(folder, scratch, zips_opened + 1)
    raise ValueError(f"{path.name} is no entry; an entry is {FORMS}")


def _main_file(folder: Path) -> Path:
    """The topmost file with one of the usual names, or else the only one that could be an entry."""
    files = files_in(folder)
    ranks = {
        file: (len(file.parts), MAIN_FILES.index(file.name.lower()))
        for file in files
        if file.name.lower() in MAIN_FILES
    }
    best = min(ranks.values(), default=None)
    candidates = [file for file, rank in ranks.items() if rank == best]
    candidates = candidates or [f for f in files if f.suffix.lower() in (".py", ".zip", *_NETWORKS)]
    if not candidates:
        raise ValueError(f"it has nothing to play; an entry is {FORMS}")
    if len(candidates) > 1:
        one, other = (file.relative_to(folder) for file in candidates[:2])
        raise ValueError(f"it could be {one} or {other}; put one agent.py at the top")
    return candidates[0]


def _digest(root: Path, files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(ascii(file.relative_to(root).parts).encode())
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
