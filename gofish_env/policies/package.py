"""A bot in any language: a folder or a zip with a `fishbot.json` that says how to run it."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Self
from zipfile import BadZipFile, ZipFile

import msgspec
from msgspec import Meta

from gofish_env.storage.archives import unpack
from gofish_env.storage.formats import reading

MANIFEST, PROTOCOL = "fishbot.json", "fishlab-json-v1"
SHORTEST_TIMEOUT_MS, LONGEST_TIMEOUT_MS = 500, 120_000


class Python(msgspec.Struct):
    venv: bool = False
    requirements: str | None = None


class Manifest(msgspec.Struct):
    format: Literal["fishlab-bot/1"]
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    run: Annotated[list[str], Meta(min_length=1)]
    protocol: str = PROTOCOL
    env: Annotated[dict[str, str], Meta(max_length=32)] = {}
    timeout_ms: float = 15_000
    poll_off_turn: bool = True
    python: Python = msgspec.field(default_factory=Python)

    def __post_init__(self) -> None:
        if self.protocol != PROTOCOL:
            raise ValueError(
                f"its protocol is {self.protocol!r}, and only {PROTOCOL} is spoken here"
            )
        if (program := PureWindowsPath(self.run[0])).anchor or ".." in program.parts:
            raise ValueError(f"`run` starts with {self.run[0]!r}, which is outside the package")
        self.timeout_ms = int(min(max(self.timeout_ms, SHORTEST_TIMEOUT_MS), LONGEST_TIMEOUT_MS))


class Package:
    """Opening a package runs nothing. A zip is unpacked for as long as this object lives."""

    def __init__(self, path: Path) -> None:
        self.path = self.folder = path.resolve()
        if path.is_file():
            self._scratch = TemporaryDirectory(prefix="gofish-", ignore_cleanup_errors=True)
            unpack(path, unpacked := Path(self._scratch.name))
            self.folder = _folder_of_manifest(unpacked, path)
        with reading(path, f"{MANIFEST} of"):
            document = json.loads((self.folder / MANIFEST).read_bytes())
            self.manifest = msgspec.convert(document, Manifest)
        program = self.folder / self.manifest.run[0]
        if program.is_file() and not os.access(program, os.X_OK):
            program.chmod(0o755)  # A zip that was made on Windows marks nothing as a program.

    @property
    def command(self) -> list[str]:
        """A leading `python` is that of the package's own `.venv`, or else the one that runs us."""
        program, *arguments = self.manifest.run
        if program in ("python", "python3"):
            own = self.folder / (
                ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
            )
            program = str(own) if own.exists() else sys.executable
        return [program, *arguments]

    @property
    def variables(self) -> dict[str, str]:
        return {"PYTHONUNBUFFERED": "1", "FISHLAB_PROTOCOL": PROTOCOL} | self.manifest.env

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Package, (self.path,)


def is_package(path: Path) -> bool:
    if os.path.isfile(path / MANIFEST):  # noqa: PTH113 `Path` raises on a name that is too long.
        return True
    if path.suffix.lower() == ".zip":
        with suppress(OSError, BadZipFile), ZipFile(path) as archive:
            return any(PureWindowsPath(name).name == MANIFEST for name in archive.namelist())
    return False


def _folder_of_manifest(unpacked: Path, archive: Path) -> Path:
    found = [*unpacked.glob(MANIFEST)] or [*unpacked.glob(f"*/{MANIFEST}")]
    if len(found) != 1:
        raise ValueError(f"{archive} must have one {MANIFEST}, at its root or one folder down")
    return found[0].parent
