"""Playing matches here, on joblib's workers, or on Ray."""

import multiprocessing
import os
import pickle
import sys
import sysconfig
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias
from unittest import mock

import cloudpickle  # type: ignore[import-untyped]
import joblib

from gofish_env.arena.match import Match, Scores
from gofish_env.arena.scorecard import Scorecard
from gofish_env.checks import require_extra, whole_number
from gofish_env.errors import PolicyError

Progress: TypeAlias = Callable[[int, int], object]  # games played, games in all

LOCAL, MAX_WORKERS, _JOBS_A_WORKER = "local", 1024, 16
WORKER_DIED = (
    "a worker process died; it may have run out of memory, or a policy may have crashed it, "
    "so try again with fewer workers"
)
_THIS_PROCESS = uuid.uuid4()  # Some back ends run their jobs in the caller.


def score(
    matches: Sequence[Match], workers: int, progress: Progress | None, keep: bool = False
) -> Iterator[Scorecard]:
    """Each match's scorecard, once it is played. The workers share the jobs of all."""
    jobs = ((number, first) for number, match in enumerate(matches) for first in match.jobs())
    played = (matches[number].play(first) for number, first in jobs)
    if whole_number("workers", workers, 1, MAX_WORKERS) > 1:
        played = _on_workers(matches, jobs, int(workers))
    done, total = 0, sum(match.games for match in matches)
    with closing(played):
        for match in matches:
            card = Scorecard(match, keep)
            for scores in islice(played, len(match.jobs())):
                card.add(scores)
                done += scores.ends[0].size
                if progress:
                    progress(done, total)
            yield card


@contextmanager
def parallel(workers: int) -> Iterator[Any]:
    """A `joblib.Parallel` whose workers end with this process, even if it is killed."""
    options = {"initializer": _end_with_parent} if _is_local() else {}
    try:
        with joblib.Parallel(n_jobs=workers, **options) as run:
            yield run
    except BrokenExecutor as error:
        raise PolicyError(WORKER_DIED) from error


@contextmanager
def ray_cluster(address: str = LOCAL, num_cpus: int | None = None) -> Iterator[None]:
    """Connect to Ray, and send the arena's `workers` there while a `with` block runs.

    Args:
        address: A running cluster's address. "local" starts one on loopback, with no dashboard
            and no usage statistics.
        num_cpus: The size of a local cluster. None takes every core.

    Returns:
        A context manager, which disconnects at the end of the block.

    Raises:
        ImportError: Without the `ray` extra.
        ValueError: If Ray is already running.
    """
    require_extra("ray", "a Ray cluster", "ray")
    variables = {"RAY_USAGE_STATS_ENABLED": "0"}
    if address == LOCAL:  # Despite its name, this keeps Ray on loopback on every system.
        variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    with mock.patch.dict(os.environ, variables), ExitStack() as stack:
        import ray
        from ray.util.joblib import register_ray

        if ray.is_initialized():
            raise ValueError("Ray is already running; use joblib.parallel_config(backend='ray')")
        stack.callback(ray.shutdown)
        if address == LOCAL:
            # Ray reads the switch when it is first imported, which may have been earlier.
            stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # With the dashboard and statistics both off, Ray still starts an API server that
            # queries cloud metadata services. It has no option to leave that server out.
            stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
            ray.init(LOCAL, num_cpus=num_cpus, include_dashboard=False, logging_level="ERROR")
        else:
            ray.init(address, logging_level="ERROR")
        register_ray()
        stack.enter_context(joblib.parallel_config(backend="ray"))
        try:
            yield
        except ray.exceptions.RayActorError as error:
            raise PolicyError(WORKER_DIED) from error


def _on_workers(
    matches: Sequence[Match], jobs: Iterator[tuple[int, int]], workers: int
) -> Generator[Scores, None, None]:
    """From the first job that no worker can play, they are played here, and fail here."""
    try:
        sent, reason = _pickled(matches), ""
    except Exception as error:
        sent, reason = b"", repr(error)
    with parallel(workers) as run:
        # Jobs go out in waves, because Ray's back end cannot stream results.
        while wave := list(islice(jobs, _JOBS_A_WORKER * workers)):
            calls = (joblib.delayed(_play_sent)(sent, *job) for job in wave)
            answers = [reason] * len(wave) if reason else run(calls)
            for (number, first), scores in zip(wave, answers, strict=True):
                if isinstance(scores, str):
                    reason, scores = scores, matches[number].play(first)
                    warnings.warn(
                        f"the games are played in this process alone, because workers cannot play "
                        f"a policy ({reason}); to use them, import your own modules at the top of "
                        "the file, and make any lock or client inside the function that uses it",
                        stacklevel=2,
                    )
                yield scores


def _pickled(matches: Sequence[Match]) -> bytes:
    """The user's modules go by value: a worker would import them as they are on the disk."""
    libraries = sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + os.sep
    own = {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType and module.__name__ == name and "_main_" not in name
        if (file := vars(module).get("__file__") or "").endswith(".py")
        if not file.startswith(libraries) and "-packages" not in file
    }
    with ExitStack() as stack:
        for name in own.keys() - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(own[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, own[name])
        # joblib's own workers keep the surroundings of their first call. A cluster is sent none.
        around = (Path.cwd(), sys.path, dict(os.environ)) if _is_local() else None
        return pickle.dumps(
            (uuid.uuid4(), _THIS_PROCESS, [*own], around, cloudpickle.dumps(matches))
        )


@lru_cache(maxsize=1)
def _unpickled(sent: bytes) -> tuple[list[str], Sequence[Match]]:
    """Once for all of a call's jobs, so that a policy which loads a model on first use keeps it."""
    _, caller, modules, around, matches = pickle.loads(sent)
    if around:
        os.chdir(around[0])
        sys.path[:] = around[1]
        os.environ.update(around[2])
    return modules if caller != _THIS_PROCESS else [], pickle.loads(matches)


def _play_sent(sent: bytes, number: int, first: int) -> Scores | str:
    """One job in a worker, or why it failed. It may not import what the caller holds in memory."""
    modules: list[str] = []
    try:
        modules, matches = _unpickled(sent)
        sys.modules.update(dict.fromkeys(modules))  # type: ignore[arg-type]
        return matches[number].play(first)
    except Exception as error:
        return repr(error.__cause__ or error)
    finally:
        for name in modules:
            sys.modules.pop(name, None)


def _is_local() -> bool:
    return isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.LokyBackend)


def _end_with_parent() -> None:
    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if multiprocessing.parent_process():
        threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
