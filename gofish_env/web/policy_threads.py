"""Policies run in threads, with a quota for each, so that none holds up the server or another."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import TypeVar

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
        self._moves = {name: asyncio.Semaphore(limits.tables) for name in opponents}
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
        async with self._moves[name]:
            return await _in_thread(work)

    async def review(self, name: str | None, work: Callable[[], Result]) -> Result:
        """Work that runs over its time keeps its place in the quota, as it keeps its thread."""
        running = self._reviews[name]
        if len(running) >= _REVIEWS_AT_ONCE:
            raise Refusal("The server is busy with other reviews. Try again soon.", 429)
        task = asyncio.create_task(_in_thread(work))
        running.add(task)
        task.add_done_callback(running.discard)
        await asyncio.wait([task], timeout=self._limits.review_seconds)
        if not task.done():
            raise Refusal("That review took too long. Try one seat, or another policy.", 504)
        return task.result()


async def _in_thread(work: Callable[[], Result]) -> Result:
    """Unlike a thread pool's, this thread does not keep the process alive if it never returns."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def _move(policy: Policy, game: Game, memory: bytes | None, seed: int) -> tuple[Game, bytes]:
    seat, table = game.current, Table(game, [policy] * game.rules.num_players, seed)
    if memory is not None:
        table.remind(seat, memory)
    table.move()
    return game, table.memory_of(seat)
