"""A table in memory: who is there, telling them of each change, and the bots' turns."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeAlias

import msgspec

from gofish_env.engine.rules import BaseRules
from gofish_env.play.browser_game import Json
from gofish_env.policies.lineup import offers_to
from gofish_env.web.limits import Refusal
from gofish_env.web.seated_bot import Answer, SeatedBot
from gofish_env.web.services import Services, in_thread
from gofish_env.web.table_state import TableState
from gofish_env.web.views import game_view, table_view

# A turn's number, and the seats and names of the bots that may move in it, in order.
_BotsTurn: TypeAlias = tuple[int, tuple[tuple[int, str], ...]]
_PAUSE = 1.15  # A bot waits a little longer than a page takes to show the move before its own.
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Viewer:
    """One open page. It has a queue of its own, so a stalled phone delays nobody else."""

    device: str
    backlog: int
    heard_at: float = field(default_factory=monotonic)
    log: tuple[str, bool] = "", True  # a game's id, and whether its log is open
    events_sent: int = 0  # of that log
    outbox: asyncio.Queue[str | None] = field(default_factory=asyncio.Queue)  # None hangs up

    def send(self, message: Json) -> None:
        """A page that has fallen too far behind is cut off. It reconnects, and is told it all."""
        if (waiting := self.outbox.qsize()) < self.backlog:
            self.outbox.put_nowait(msgspec.json.encode(message).decode())
        elif waiting == self.backlog:
            self.hang_up()

    def hang_up(self) -> None:
        self.outbox.put_nowait(None)


class LiveTable:
    """`on_end` is called once the table has been idle for a while, or has been closed."""

    def __init__(self, state: TableState, services: Services, on_end: Callable[[], object]) -> None:
        self.state, self.services, self._on_end = state, services, on_end
        self.viewers: list[Viewer] = []
        self._bots: dict[tuple[int, str, BaseRules], SeatedBot] = {}  # by face, name and rules
        self._thinking: dict[_BotsTurn, asyncio.Task[None]] = {}
        self._declined: _BotsTurn | None = None  # the last in which no bot wanted to move
        self._bot_faults: dict[_BotsTurn | None, str] = {}  # why a bot has not moved
        self._opener_is_away = False
        self._later = asyncio.get_running_loop().call_later
        limits = services.limits
        self._away_timer = self._later(limits.host_away_seconds, self._opener_left)
        self._idle_timer = self._later(limits.idle_seconds, self._end)

    @property
    def host(self) -> str | None:
        """The device that opened the table. While that is away, the first player who is here.

        Before the first deal there is no deputy: the opener has often left to send the link.
        """
        if not self.state.turn or self.state.is_in_study:
            return self.state.opener
        connected = self.connected
        players = (seat.device for seat in sorted(self.state.seats, key=lambda seat: seat.face))
        deputies = (device for device in players if self._opener_is_away and device in connected)
        return next(deputies, None) or self.state.opener

    @property
    def connected(self) -> set[str]:
        return {viewer.device for viewer in self.viewers}

    def join(self, viewer: Viewer) -> None:
        limits, players = self.services.limits, self.state.devices
        devices = [each.device for each in self.viewers]
        if devices.count(viewer.device) >= limits.tabs:
            raise Refusal(f"This table is open in {limits.tabs} of your tabs. Close one.")
        spectators = sum(device not in players for device in devices)
        if viewer.device not in players and spectators >= limits.spectators:
            raise Refusal(f"This table already has {limits.spectators} spectators.")
        self.viewers.append(viewer)
        self._idle_timer.cancel()
        if self.state.is_in_study:  # It has no host, so a reload tries a failed bot again.
            self.retry_bot()
        self.announce()

    def leave(self, viewer: Viewer) -> None:
        if viewer not in self.viewers:  # The table has been closed.
            return
        self.viewers.remove(viewer)
        limits = self.services.limits
        if viewer.device == self.state.opener and viewer.device not in self.connected:
            silence = min(monotonic() - viewer.heard_at, limits.silence_seconds)
            self._away_timer = self._later(limits.host_away_seconds - silence, self._opener_left)
        if not self.viewers:
            self._idle_timer = self._later(limits.idle_seconds, self._end)
        self.announce()

    def commit(self, state: TableState) -> None:
        self.services.save(state)
        self.state = state
        self._dismiss_bots()
        self.announce()

    def close(self) -> None:
        self.services.database.delete(self.state.code)
        while self.viewers:
            viewer = self.viewers.pop()
            viewer.send({"type": "goodbye", "text": "The host has closed this table."})
            viewer.hang_up()
        self._end()

    def announce(self) -> None:
        """Tell each page what it may know, and wake the bot that is to move."""
        if self.state.opener in self.connected:
            self._away_timer.cancel()
            self._opener_is_away = False
        host, turn = self.host, self._bots_turn()
        public = table_view(self.state, host, self.connected)
        public["unfit"] = self.services.unfit(self.state.rules) if host else {}
        public["trouble"] = self._bot_faults.get(turn)
        for viewer in self.viewers:
            viewer.send(public | self._private_view(viewer, host))
        if turn and turn not in (*self._thinking, *self._bot_faults, self._declined):
            self._thinking[turn] = asyncio.create_task(self._play(turn, self.state))

    def _private_view(self, viewer: Viewer, host: str | None) -> Json:
        """It has only the events that the page has not been sent yet."""
        state, game = self.state, None
        seat = state.seat_of(viewer.device)
        if state.game:
            if viewer.log != (current_log := (state.game_id, state.options.log)):
                viewer.log, viewer.events_sent = current_log, 0
            game = game_view(state, seat, viewer.events_sent)
            viewer.events_sent = game["told"] + len(game["events"])
        has_notes = state.game and state.options.notes
        return {
            "you": seat,
            "is_host": viewer.device == host,
            "is_opener": viewer.device == state.opener,
            "waits_as": state.waiting.get(viewer.device),
            "key": state.keys.get(viewer.device),
            "game": game,
            "notes": state.part.notes(state.game, seat, state.names) if has_notes else None,
        }

    def retry_bot(self) -> None:
        """Let a bot that has failed be called again. One that is still thinking is left to it."""
        if self._bots_turn() not in self._thinking:
            self._bot_faults = {}

    def _dismiss_bots(self) -> None:
        """Let go of those that have lost their seats, which ends a package's processes."""
        seated = {(seat.face, seat.bot, self.state.rules) for seat in self.state.seats if seat.bot}
        self._bots = {place: bot for place, bot in self._bots.items() if place in seated}

    def _bots_turn(self) -> _BotsTurn | None:
        """Bots play only while somebody is looking."""
        seats = self.state.seats
        bots = tuple((n, bot) for n in self.state.may_move if (bot := seats[n].bot))
        return (self.state.turn, bots) if self.viewers and bots else None

    async def _play(self, turn: _BotsTurn, state: TableState) -> None:
        """Ask each bot until one moves. No page can tell which were asked out of turn."""
        seconds = _PAUSE * state.seconds_to_show
        pause = asyncio.create_task(asyncio.sleep(seconds))
        try:
            for number, _ in turn[1]:
                answer = await self._ask_bot(turn, state, number, seconds)
                if answer and answer.has_moved:
                    await pause
                if turn != self._bots_turn():
                    return
                if answer:
                    remembering = self.state.remembering(number, answer.memory)
                    if answer.has_moved:
                        self.commit(remembering.moved_by_bot(number, answer.game))
                        return
                    self.state = remembering  # It is saved with the next move.
            self._declined = turn
        except Refusal as refusal:
            self._report(turn, f"{state.names[number]} is stuck. {refusal}")
        except Exception as error:  # It could name the bot's cards, so no page is sent it.
            log.error("table %s: %s", state.code, error)
            self._report(turn, f"{state.names[number]} is stuck: the bot has failed.")
        finally:
            pause.cancel()
            del self._thinking[turn]

    async def _ask_bot(
        self, turn: _BotsTurn, state: TableState, number: int, pause: float
    ) -> Answer | None:
        """A thread cannot be stopped, so a bot always thinks to the end. A late move is dropped."""
        seat, services = state.seats[number], self.services
        assert state.game and seat.bot
        game, policy = state.game.copy(), services.policy(seat.bot, state.rules)
        if number != game.current and not state.part.offer(game, number, offers_to(policy)):
            return None
        if (place := (seat.face, seat.bot, game.rules)) not in self._bots:
            self._bots[place] = services.seat_bot(policy)
        bot = self._bots[place]
        deadline = pause + services.limits.slow_policy_seconds
        timer = self._later(deadline, self._report, turn, f"{seat.name} is taking a long time.")
        try:
            async with bot.lock:
                if turn != self._bots_turn():
                    return None
                seed = services.fresh_seed()
                return await in_thread(bot.answer, game, state.game_id, seat.memory, seed)
        finally:
            timer.cancel()

    def _report(self, turn: _BotsTurn, fault: str) -> None:
        if turn == self._bots_turn():
            # A participant must not learn which seats are bots'.
            self._bot_faults = {turn: "The game is held up." if self.state.is_in_study else fault}
            self.announce()

    def _opener_left(self) -> None:
        self._opener_is_away = True
        self.announce()

    def _end(self) -> None:
        self._bots.clear()  # This ends a package's processes.
        self._on_end()
