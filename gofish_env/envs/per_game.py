"""What a batch tells of each of its games."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gofish_env.checks import whole_number
from gofish_env.engine.game import as_game
from gofish_env.envs.common import Copyable, EnvCore
from gofish_env.jit.records import Array

METHODS = ("action_masks", "hidden_hands", "render", "set_opponents")


class Batched(Copyable):
    """For an environment of many games."""

    _core: EnvCore

    def hidden_hands(self) -> Array:
        """Show every hand, as labels to learn from. Never give them to a policy.

        Returns:
            [game, seat from the observer's own, rank or card] counts, in the observation's order.
        """
        return self._core.hidden_hands()

    def state(self) -> Array:
        """Show every card, for a centralised critic.

        Returns:
            [game, size] float32: every hand by seat, then all that is public, as seat 0 sees it.
        """
        return self._core.state()

    def game(self, row: int, previous: bool = False) -> Any:
        """Copy one game out of the batch.

        Args:
            row: Which game.
            previous: Whether to take the last game that ended in that row and was dealt again.

        Returns:
            The copy, with its whole history.

        Raises:
            ValueError: Without `keep_games=True`, or if no game has ended in that row yet.
        """
        core = self._core
        if not (core.keep_games if previous else core.has_whole_logs):
            raise ValueError("a batch keeps its games only if it is made with keep_games=True")
        row, store = whole_number("row", row, 0, core.count - 1), core.store
        if previous:
            store = core.driver.ended
            if not store.games["public"]["over"][row]:
                raise ValueError("no game has ended and been dealt again in this row yet")
        with core.lock:
            return as_game(store.take(np.array([row])))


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
