"""The bots' turns at one table, at a pace that people can follow."""

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple, Protocol

from gofish_env.web.commands import Pace
from gofish_env.web.limits import Limits, Refusal
from gofish_env.web.policy_threads import PolicyThreads
from gofish_env.web.table_state import TableState

SECONDS_AN_ASK: dict[Pace, float] = {"slow": 4.5, "steady": 2.8, "fast": 1.2, "instant": 0}
_PAUSE = 1.15  # A bot waits a little longer than a page takes to show the ask before its own.
log = logging.getLogger(__name__)


class BotTable(Protocol):
    state: TableState

    def commit(self, state: TableState) -> None: ...

    def announce(self) -> None: ...


class _Call(NamedTuple):
    turn: int
    bot: str


class BotTurns:
    """A thread cannot be stopped, so a call always runs out. Its ask is dropped if it is late."""

    def __init__(
        self,
        table: BotTable,
        policies: PolicyThreads,
        limits: Limits,
        fresh_seed: Callable[[], int],
    ) -> None:
        self._table, self._policies = table, policies
        self._limits, self._fresh_seed = limits, fresh_seed
        self._running: dict[_Call, asyncio.Task[None]] = {}
        self._trouble: tuple[_Call, str] | None = None
        self._stopped = False

    @property
    def trouble(self) -> str | None:
        """Why the bot that is to move has not."""
        return self._trouble[1] if self._trouble and self._trouble[0] == self._due() else None

    def wake(self) -> None:
        if (call := self._due()) and call not in self._running and not self.trouble:
            self._running[call] = asyncio.create_task(self._play(call, self._table.state))

    def try_again(self) -> None:
        if self._due() not in self._running:
            self._trouble = None

    def stop(self) -> None:
        self._stopped = True

    def _due(self) -> _Call | None:
        state = self._table.state
        seat = None if self._stopped else state.mover
        return _Call(state.turn, seat.bot) if seat and seat.bot else None

    async def _play(self, call: _Call, state: TableState) -> None:
        assert state.game and state.mover
        name, pause = state.mover.name, _PAUSE * SECONDS_AN_ASK[state.options.pace]
        patience = pause + self._limits.slow_policy_seconds
        timer = asyncio.get_running_loop().call_later(
            patience, self._report, call, f"{name} is taking a long time."
        )
        try:
            move = self._policies.move(call.bot, state.game, state.mover.memory, self._fresh_seed())
            (game, memory), _ = await asyncio.gather(move, asyncio.sleep(pause))
            if call == self._due():
                self._table.commit(self._table.state.moved_by_bot(game, memory))
        except Refusal as refusal:
            self._report(call, f"{name} is stuck. {refusal}")
        except Exception as error:
            log.error("table %s: %s", state.code, error)
            self._report(call, f"{name} is stuck: the bot has failed.")
        finally:
            timer.cancel()
            del self._running[call]

    def _report(self, call: _Call, trouble: str) -> None:
        if call == self._due():
            self._trouble = call, trouble
            self._table.announce()
