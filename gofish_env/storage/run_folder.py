"""The folder of a training run, or of a sweep: the names of its files, and its lock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from gofish_env.storage.files import check_writable
from gofish_env.storage.formats import Format, reading
from gofish_env.storage.migrations import current_settings
from gofish_env.version import __version__

SETTINGS_FORMAT: Format[dict[str, Any]] = Format("run", 4, dict)


class RunFolder:
    """A path, read as the folder of a run. It need not exist. A sweep has a run for each seed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = path / "settings.json"
        self.checkpoint = path / "checkpoint.pt"
        self.inputs = path / "inputs"  # a copy of each file that the run plays or starts from
        self.unfinished = path / ".unfinished"  # is there until the agent is saved
        # The agent: a built-in network has the first two, and a torch module the last two.
        self.npz = path / "policy.npz"
        self.sb3_model = path / "model.zip"
        self.onnx = path / "policy.onnx"
        self.weights = path / "weights.pt"
        self.curve = path / "curve.csv"
        self.plot = path / "curve.png"
        self.tensorboard = path / "tensorboard"
        self.results = path / "results.json"

    def __str__(self) -> str:
        return str(self.path)

    @classmethod
    def make_next(cls) -> Self:
        """A new `runs/run-N`. Only one process can make a folder, so only one gets each."""
        check_writable([cls(Path("runs", "run")).settings], force=True)
        for number in count(1):
            with suppress(FileExistsError):
                (path := Path("runs", f"run-{number}")).mkdir(parents=True)
                break
        return cls(path)

    @classmethod
    def of_agent(cls, path: Path) -> Self:
        """The folder that an agent's file, such as `policy.npz`, is in. Any other path itself."""
        parent = cls(path.parent)
        return parent if path in (*parent.policy_files, parent.sb3_model) else cls(path)

    @property
    def is_run(self) -> bool:
        return _is_file(self.settings)

    @property
    def has_agent(self) -> bool:
        return any(map(_is_file, (self.npz, self.sb3_model, self.weights)))

    @property
    def is_unfinished(self) -> bool:
        return _is_file(self.unfinished)

    @property
    def policy_files(self) -> tuple[Path, Path]:
        """Where an agent that plays without torch may be."""
        return self.npz, self.onnx

    def find_policy(self) -> Path | None:
        return next(filter(_is_file, self.policy_files), None)

    def seed_run(self, seed: int) -> Self:
        """Where this sweep keeps the run of a seed."""
        return type(self)(self.path / f"seed-{seed}")

    def sweep_runs(self) -> list[Self]:
        """The runs of this sweep, in the order of their seeds. Any other folder has none."""
        with suppress(OSError):
            paths = sorted(self.path.glob("seed-*"), key=lambda path: (len(path.name), path.name))
            return [run for run in map(type(self), paths) if run.is_run]
        return []

    @property
    def resumed_from(self) -> Path:
        """The folder to give to `--resume`: this one, or the sweep that it is a seed of."""
        return self.path.parent if self.path.name.startswith("seed-") else self.path

    def read_settings(self) -> dict[str, Any]:
        """The run's settings by name, in the form of the current version."""
        if not self.is_run:
            raise ValueError(f"there is no run in {self}: it has no {self.settings.name}")
        with reading(self.settings, "run settings"):
            saved = current_settings(SETTINGS_FORMAT.read(self.settings))
        stamps = "format", "version", "package_version"
        return {name: value for name, value in saved.items() if name not in stamps}

    def write_settings(self, settings: dict[str, Any]) -> None:
        SETTINGS_FORMAT.write(self.settings, {"package_version": __version__, **settings})

    @contextmanager
    def locked(self, new: bool) -> Iterator[None]:
        """Keep other processes out. The system lets go however this process ends.

        A `new` folder must hold no files yet.
        """
        if new:
            self._check_unused()
        try:
            lock = FileLock(self.path / ".lock", timeout=0).acquire()
        except Timeout:
            raise ValueError(f"{self} is in use: another process is training in it") from None
        with lock:
            if new:  # Another run may have come and gone since the first look.
                self._check_unused()
            yield

    def _check_unused(self) -> None:
        if self.path.exists() and (not self.path.is_dir() or any(self.path.glob("[!.]*"))):
            raise ValueError(
                f"{self} already holds files; choose another folder, or --resume the run in it"
            )
        check_writable([self.settings], force=False)


def _is_file(path: Path) -> bool:
    with suppress(OSError):  # A policy's name may be too long to be a path.
        return path.is_file()
    return False
