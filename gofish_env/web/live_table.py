"""A table in memory: who is there, telling them of each change, and the bots' turns."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeAlias

import msgspec
import numpy as np

from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import Rules
from gofish_env.play.table import play_turn
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import fresh_instance
from gofish_env.web.limits import Refusal
from gofish_env.web.services import Services, in_thread
from gofish_env.web.table_state import SECONDS_AN_ASK, Seat, TableState
from gofish_env.web.views import Json, game_view, table_view

_BotTurn: TypeAlias = tuple[int, str]  # a turn's number, and the bot that is to play it
_PAUSE = 1.15  # A bot waits a little longer than a page takes to show the ask before its own.
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Viewer:
    """One open page. It has a queue of its own, so a stalled phone delays nobody else."""

    device: str
    backlog: int
    heard_at: float = field(default_factory=monotonic)
    game_id: str = ""
    events_sent: int = 0  # of that game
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
        self.keys: dict[str, str] = {}  # by device, for seats that another has asked to take
        self._thinking: dict[_BotTurn, asyncio.Task[None]] = {}
        self._instances: dict[tuple[int, str | None], Policy] = {}  # by seat's face, and bot
        self._bot_faults: dict[_BotTurn | None, str] = {}  # why a bot has not moved
        self._opener_is_away = False
        self._later = asyncio.get_running_loop().call_later
        limits = services.limits
        self._away_timer = self._later(limits.host_away_seconds, self._opener_left)
        self._idle_timer = self._later(limits.idle_seconds, on_end)

    @property
    def host(self) -> str:
        """The device that opened the table. While that is away, the first player who is here.

        Before the first deal there is no deputy: the opener has often left to send the link.
        """
        if not self.state.turn:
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
            self._idle_timer = self._later(limits.idle_seconds, self._on_end)
        self.announce()

    def commit(self, state: TableState) -> None:
        self.services.save(state)
        self.state = state
        self.announce()

    def close(self) -> None:
        self.services.database.delete(self.state.code)
        while self.viewers:
            viewer = self.viewers.pop()
            viewer.send({"type": "goodbye", "text": "The host has closed this table."})
            viewer.hang_up()
        self._on_end()

    def announce(self) -> None:
        """Tell each page what it may know, and wake the bot that is to move."""
        if self.state.opener in self.connected:
            self._away_timer.cancel()
            self._opener_is_away = False
        host, turn = self.host, self._bot_to_move()
        public = table_view(self.state, host, self.connected)
        public["trouble"] = self._bot_faults.get(turn)
        for viewer in self.viewers:
            viewer.send(public | self._private_view(viewer, host))
        if turn and turn not in self._thinking and turn not in self._bot_faults:
            self._thinking[turn] = asyncio.create_task(self._play(turn, self.state))

    def _private_view(self, viewer: Viewer, host: str) -> Json:
        """It has only the events that the page has not been sent yet."""
        state, game = self.state, None
        seat = state.seat_of(viewer.device)
        if state.game:
            if viewer.game_id != state.game_id:
                viewer.game_id, viewer.events_sent = state.game_id, 0
            game = game_view(state.game, seat, state.names, viewer.events_sent)
            viewer.events_sent += len(game["events"])
        return {
            "you": seat,
            "is_host": viewer.device == host,
            "is_opener": viewer.device == state.opener,
            "waits_as": state.waiting.get(viewer.device),
            "key": self.keys.get(viewer.device),
            "game": game,
        }

    def retry_bot(self) -> None:
        """Let a bot that has failed be called again. One that is still thinking is left to it."""
        if self._bot_to_move() not in self._thinking:
            self._bot_faults = {}

    def _bot_to_move(self) -> _BotTurn | None:
        """Bots play only while somebody is looking."""
        seat = self.state.mover
        return (self.state.turn, seat.bot) if self.viewers and seat and seat.bot else None

    async def _play(self, turn: _BotTurn, state: TableState) -> None:
        """A thread cannot be stopped, so a bot always thinks to the end. A late ask is dropped."""
        game, seat, services = state.game, state.mover, self.services
        assert game and seat and seat.bot
        pause = _PAUSE * SECONDS_AN_ASK[state.options.pace]
        deadline = pause + services.limits.slow_policy_seconds
        timer = self._later(deadline, self._report, turn, f"{seat.name} is taking a long time.")
        try:
            policy = services.policy(seat.bot, game.rules)
            player = await in_thread(self._player, policy, seat, game.rules, state.game_id)
            move = in_thread(_bots_move, player, game.copy(), seat.memory, services.fresh_seed())
            (game, memory), _ = await asyncio.gather(move, asyncio.sleep(pause))
            if turn == self._bot_to_move():
                self.commit(self.state.moved_by_bot(game, memory))
        except Refusal as refusal:
            self._report(turn, f"{seat.name} is stuck. {refusal}")
        except Exception as error:  # It could name the bot's cards, so no page is sent it.
            log.error("table %s: %s", state.code, error)
            self._report(turn, f"{seat.name} is stuck: the bot has failed.")
        finally:
            timer.cancel()
            del self._thinking[turn]

    def _player(self, policy: Policy, seat: Seat, rules: Rules, game_id: str) -> Player:
        """Each seat has an instance of its own, which no other table and no review uses."""
        if (key := (seat.face, seat.bot)) not in self._instances:
            self._instances[key] = fresh_instance(policy, rules)
        return Player(self._instances[key], rules, table=game_id)

    def _report(self, turn: _BotTurn, fault: str) -> None:
        if turn == self._bot_to_move():
            self._bot_faults = {turn: fault}
            self.announce()

    def _opener_left(self) -> None:
        self._opener_is_away = True
        self.announce()


def _bots_move(player: Player, game: Game, memory: bytes | None, seed: int) -> tuple[Game, bytes]:
    """The game after the mover has asked, and the bot's memory. Only the saved memory counts."""
    seat = game.current
    row = player.memory[0, seat]  # a view, which the move writes to
    if memory is not None and len(memory) == row.nbytes:  # The operator may have changed the bot.
        player.has_moved[0, seat] = True
        row[:] = np.frombuffer(memory, np.float32)
    play_turn(player, game, np.random.default_rng(seed))
    return game, row.tobytes()
