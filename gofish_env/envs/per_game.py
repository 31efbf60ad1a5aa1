"""A batch, asked about each of its games as if that were an environment of its own."""

from collections.abc import Sequence
from typing import Any

from gofish_env.envs.common import EnvCore

METHODS = ("action_masks", "hidden_hands", "render", "set_opponents")


def call_each(
    env: Any, core: EnvCore, name: str, rows: Sequence[int], *args: Any, **kwargs: Any
) -> list[Any]:
    """What one of METHODS returns in each of these rows."""
    if name not in METHODS:
        raise AttributeError(f"the games offer {', '.join(METHODS)}, not {name!r}")
    if name == "render":
        return [core.render(row) for row in rows]
    if name == "set_opponents":
        if len(set(rows)) != core.count:
            raise ValueError("the games of a batch share their opponents; to mix some, use a Pool")
        return [env.set_opponents(*args, **kwargs)] * core.count
    values = getattr(env, name)(*args, **kwargs)
    return [values[row] for row in rows]
