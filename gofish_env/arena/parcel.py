"""Sending matches to a worker, with each policy as it is now in the calling process.

A worker that imported a user's module by name would get it as it is on disk, or as it was in an
earlier call. So such modules travel by value, and games for which one was imported do not count.
"""

import importlib
import inspect
import io
import multiprocessing
import os
import pickle
import sys
import sysconfig
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle  # type: ignore[import-untyped]
import joblib
import numpy as np

from gofish_env.arena.match import Job, Match, Played
from gofish_env.core.errors import PolicyError

_LIBRARY_FOLDERS = Path(sysconfig.get_path("stdlib")), Path(np.__file__).parents[1]
_NEVER_SENT = {"gofish_env", "__main__", "__mp_main__"}  # cloudpickle sees to the script itself
_IMPORT_MACHINERY = {"__builtins__", "__loader__", "__spec__"}
# By each parcel's label. Some back ends run their jobs in the calling process, or a fork of it.
_originals: dict[str, Sequence[Match]] = {}


class UnsendableError(Exception):
    """Only the calling process can play these policies as they are."""


class Parcel(NamedTuple):
    label: str
    matches: bytes
    packages: frozenset[str]  # the user's own, which the caller has imported
    surroundings: bytes | None  # the caller's folder, import path and environment, pickled


@contextmanager
def packed(matches: Sequence[Match]) -> Iterator[Parcel]:
    packages = _users_packages() | _packages_of_policies(matches)
    with ExitStack() as stack:
        for name in packages - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        try:
            _Packer(file := io.BytesIO(), packages).dump(matches)
        except Exception as error:
            raise UnsendableError(error) from error
    label = uuid.uuid4().hex
    _originals[label] = matches
    try:
        yield Parcel(label, file.getvalue(), frozenset(packages), _surroundings())
    finally:
        del _originals[label]


def play_parcel(parcel: Parcel, job: Job) -> list[Played] | UnsendableError:
    """One job, in a worker. The error is returned, since each back end wraps one that is raised."""
    if parcel.label in _originals:
        return job.play(_originals[parcel.label])
    _end_with_parent()
    try:
        matches = _unpacked(parcel)
    except Exception as error:
        return UnsendableError(str(error))
    try:
        played = _imported(parcel) or job.play(matches)
    except PolicyError:
        if refusal := _imported(parcel):
            return refusal
        raise
    return _imported(parcel) or played


@lru_cache(maxsize=1)
def _unpacked(parcel: Parcel) -> Any:
    """Once for all of a call's jobs, so that a policy which loads a model on first use keeps it."""
    outdated = parcel.packages | _users_packages()
    for name in [name for name in sys.modules if _package(name) in outdated]:
        del sys.modules[name]
    if parcel.surroundings:
        folder, sys.path[:], variables = pickle.loads(parcel.surroundings)
        importlib.invalidate_caches()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
    return pickle.loads(parcel.matches)


def worker_options() -> dict[str, Any]:
    """For `joblib.Parallel`, so that even a worker that gets no job ends with the caller."""
    return {"initializer": _end_with_parent} if _is_local() else {}


def _is_local() -> bool:
    return isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.LokyBackend)


def _surroundings() -> bytes | None:
    """For joblib's own workers, which keep those of their first call. A cluster is sent none."""
    return pickle.dumps((Path.cwd(), sys.path, dict(os.environ))) if _is_local() else None


def _imported(parcel: Parcel) -> UnsendableError | None:
    names = ", ".join(sorted(parcel.packages & sys.modules.keys()))
    return UnsendableError(f"it needs {names} to be imported by name") if names else None


@cache
def _end_with_parent() -> None:
    """joblib's workers would outlive a caller that is killed. Ray's are not its children."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if multiprocessing.parent_process():
        threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps a module's attributes and its functions' globals one dict. cloudpickle parts them."""

    def __init__(self, file: io.BytesIO, packages: set[str]) -> None:
        super().__init__(file)
        self.packages = packages

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, ModuleType) and _package(thing.__name__) in self.packages:
            state = {k: v for k, v in vars(thing).items() if k not in _IMPORT_MACHINERY}
            return _SentModule, (self.globals_ref.setdefault(id(vars(thing)), {}),), state
        return super().reducer_override(thing)


class _SentModule:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


def _users_packages() -> set[str]:
    """The imported top-level modules that are neither installed nor Python's own."""
    modules = {name: each for name, each in sys.modules.copy().items() if "." not in name}
    return {name for name, each in modules.items() if _is_users(each)} - _NEVER_SENT


def _is_users(module: object) -> bool:
    if type(module) is not ModuleType:
        return False
    file = vars(module).get("__file__")
    if file and not file.endswith(".py"):  # Compiled code cannot travel by value.
        return False
    places = map(Path, [file] if file else vars(module).get("__path__", []))
    return any(
        {"site-packages", "dist-packages"}.isdisjoint(place.parts)
        and not any(map(place.is_relative_to, _LIBRARY_FOLDERS))
        for place in places
    )


def _packages_of_policies(matches: Sequence[Match]) -> set[str]:
    """A package that defines a policy is the user's own, even if it is installed."""
    policies = [policy for match in matches for policy in match.lineup]
    functions = filter(inspect.isfunction, (getattr(each, "function", None) for each in policies))
    names = {_package(str(each.__module__)) for each in (*policies, *functions)}
    return (names & sys.modules.keys()) - sys.stdlib_module_names - _NEVER_SENT


def _package(module: str) -> str:
    return module.partition(".")[0]
