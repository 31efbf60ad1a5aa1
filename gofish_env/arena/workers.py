"""Playing matches here, on joblib's workers, or on Ray."""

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
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias
from unittest import mock

import cloudpickle  # type: ignore[import-untyped]
import joblib
import psutil

from gofish_env.arena.match import Match, Scores
from gofish_env.arena.scorecard import Scorecard
from gofish_env.checks import require_extra, whole_number
from gofish_env.errors import PolicyError

Progress: TypeAlias = Callable[[int, int], object]  # games played, games in all

LOCAL = "local"
MAX_WORKERS = 1024
_JOBS_A_WORKER = 16  # in one wave
WORKER_DIED = (
    "a worker process died; it may have run out of memory, or a policy may have crashed it, "
    "so try again with fewer workers"
)
_THIS_PROCESS = uuid.uuid4()  # Some back ends run their jobs in the caller.
_LIBRARIES = sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + os.sep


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
                done += scores.outcomes[0].size
                if progress:
                    progress(done, total)
            yield card


@contextmanager
def parallel(workers: int) -> Iterator[Any]:
    """A `joblib.Parallel` whose workers end with this process, even if it is killed."""
    options = {"initializer": _end_with, "initargs": (os.getpid(),)} if _is_local() else {}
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
    """Each job's scores, in order. Once a worker has failed, the jobs are played in this process.

    So a policy that cannot be sent still plays, and one with a fault raises its own error here.
    """
    payload, failure = b"", ""
    try:
        payload = _pack(matches)
    except Exception as error:
        failure = repr(error)
    with parallel(workers) as run:
        # Jobs go out in waves, because Ray's back end cannot stream results.
        while wave := list(islice(jobs, _JOBS_A_WORKER * workers)):
            calls = (joblib.delayed(_play_job)(payload, *job) for job in wave)
            answers = [failure] * len(wave) if failure else run(calls)
            for (number, first), answer in zip(wave, answers, strict=True):
                if isinstance(answer, str):
                    failure = answer
                    answer = matches[number].play(first)
                    warnings.warn(
                        f"the games are played in this process alone, because workers cannot play "
                        f"a policy ({failure}); to use them, import your own modules at the top of "
                        "the file, and make any lock or client inside the function that uses it",
                        stacklevel=2,
                    )
                yield answer


class _Payload(NamedTuple):
    """What a worker is sent with each job."""

    call_id: uuid.UUID  # so that no worker reuses the policies of an earlier call
    caller_id: uuid.UUID
    user_modules: list[str]  # Their code and values are inside `matches`.
    process_state: tuple[Path, list[str], dict[str, str]] | None  # folder, sys.path, environment
    matches: bytes


def _pack(matches: Sequence[Match]) -> bytes:
    """The user's modules go by value: a worker would import them as they are on the disk."""
    modules = {name: each for name, each in sys.modules.copy().items() if _is_user_code(name, each)}
    with ExitStack() as stack:
        for name in modules.keys() - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, modules[name])
        pickled = cloudpickle.dumps(matches)
    # joblib's own workers keep the state that they started with. A cluster is sent none.
    process_state = (Path.cwd(), sys.path, dict(os.environ)) if _is_local() else None
    return pickle.dumps(_Payload(uuid.uuid4(), _THIS_PROCESS, [*modules], process_state, pickled))


def _is_user_code(name: str, module: object) -> bool:
    if type(module) is not ModuleType or module.__name__ != name or "_main_" in name:
        return False
    file = vars(module).get("__file__") or ""
    return file.endswith(".py") and not file.startswith(_LIBRARIES) and "-packages" not in file


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> tuple[list[str], Sequence[Match]]:
    """Once for all of a call's jobs, so that a policy which loads a model on first use keeps it."""
    payload: _Payload = pickle.loads(packed)
    if payload.process_state:
        folder, import_path, environment = payload.process_state
        os.chdir(folder)
        sys.path[:] = import_path
        os.environ.update(environment)
    stale_modules = [] if payload.caller_id == _THIS_PROCESS else payload.user_modules
    return stale_modules, pickle.loads(payload.matches)


def _play_job(packed: bytes, number: int, first: int) -> Scores | str:
    """One job in a worker: its scores, or why it failed."""
    stale_modules: list[str] = []
    try:
        stale_modules, matches = _unpack(packed)
        # On the disk, these may differ from the caller's. None in their place blocks an import.
        sys.modules.update(dict.fromkeys(stale_modules))  # type: ignore[arg-type]
        return matches[number].play(first)
    except Exception as error:
        return repr(error.__cause__ or error)
    finally:
        for name in stale_modules:
            sys.modules.pop(name, None)


def _is_local() -> bool:
    return isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.LokyBackend)


def _end_with(caller: int) -> None:
    """Have this worker watch the calling process. On Windows, `getppid` would never change."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(caller)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    if caller != os.getpid():
        threading.Thread(target=watch, daemon=True).start()
