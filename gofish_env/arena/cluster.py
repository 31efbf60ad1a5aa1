"""Ray as joblib's back end."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

import joblib

from gofish_env.arena.workers import WORKER_DIED
from gofish_env.core.checks import require_extra
from gofish_env.core.errors import PolicyError

LOCAL = "local"
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name, this is the switch that keeps Ray on loopback on every system.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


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
    local = address == LOCAL
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, _QUIET | (_LOOPBACK if local else {})))
        import ray
        from ray.util.joblib import register_ray

        if ray.is_initialized():
            raise ValueError("Ray is already running; use joblib.parallel_config(backend='ray')")
        stack.callback(ray.shutdown)
        if local:
            # Ray reads the switch when it is first imported, which may have been earlier.
            stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # With the dashboard and statistics both off, Ray still starts an API server that
            # queries cloud metadata services. A local job has no use for that server.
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
