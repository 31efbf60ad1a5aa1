"""Policies run in threads, so that none holds up the server or another."""

import asyncio
import logging
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from threading import Event
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from gofish_env.core.checks import brief
from gofish_env.core.policies.loading import checked_for
from gofish_env.core.policies.policy import Policy
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import Rules
from gofish_env.play.opponents import Opponent
from gofish_env.play.table import Table
from gofish_env.web.limits import Limits, Refusal

Result = TypeVar("Result")
_REVIEWS_AT_ONCE = 4
log = logging.getLogger(__name__)


class PolicyThreads:
    """A policy's own error may name its cards or its files, so that goes only to the log."""

    def __init__(self, opponents: Mapping[str, Opponent], limits: Limits) -> None:
        self.opponents, self._limits = opponents, limits
        self._threads = CapacityLimiter(math.inf)  # A table has one call for each turn and bot.
        self._reviews: dict[str | None, set[asyncio.Task[object]]] = defaultdict(set)

    def checked(self, name: str, rules: Rules) -> Policy:
        """The policy of that name, if the operator offers it and it can play these rules."""
        if name not in self.opponents:
            raise Refusal(f"This server offers no opponent called {brief(name)}.")
        try:
            return checked_for(self.opponents[name].policy, rules)
        except Exception as error:
            log.warning("%s refused the rules: %s", name, error)
            raise Refusal(f"{self.opponents[name].label} cannot play these rules.") from None

    async def move(
        self, name: str, game: Game, memory: bytes | None, seed: int
    ) -> tuple[Game, bytes]:
        """A copy of the game after the mover's policy has asked, and what that policy has kept."""
        work = partial(_move, self.checked(name, game.rules), game.copy(), memory, seed)
        return await to_thread.run_sync(work, limiter=self._threads)

    async def review(
        self,
        name: str | None,
        work: Callable[[Event], Result],
        gone: Callable[[], Awaitable[object]],
    ) -> Result:
        """`work` is told to stop when it runs over its time, or when its page is `gone`.

        It keeps its place in the quota until it has stopped, as it keeps its thread.
        """
        running, stop = self._reviews[name], Event()
        if len(running) >= _REVIEWS_AT_ONCE:
            raise Refusal("The server is busy with other reviews. Try again soon.", 429)
        task = asyncio.create_task(to_thread.run_sync(work, stop, limiter=self._threads))
        running.add(task)
        task.add_done_callback(running.discard)
        leaving = asyncio.ensure_future(gone())
        leaving.add_done_callback(lambda _: stop.set())
        await asyncio.wait([task], timeout=self._limits.review_seconds)
        leaving.cancel()
        if not task.done():
            raise Refusal("That review took too long. Try one seat, or another policy.", 504)
        return task.result()


def _move(policy: Policy, game: Game, memory: bytes | None, seed: int) -> tuple[Game, bytes]:
    seat, table = game.current, Table(game, [policy] * game.rules.num_players, seed)
    if memory is not None:
        table.remind(seat, memory)
    table.move()
    return game, table.memory_of(seat)
