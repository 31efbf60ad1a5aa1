"""A table in memory: who is there, who may do what, and telling them of each change."""

import asyncio
import logging
import secrets
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import assert_never

from msgspec.structs import replace

from gofish_env.go_fish.game import Game
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.web import commands
from gofish_env.web.bot_turns import SECONDS_AN_ASK, BotTurns
from gofish_env.web.database import Database
from gofish_env.web.limits import Limits, Refusal
from gofish_env.web.policy_threads import PolicyThreads
from gofish_env.web.rate_limit import RateLimit
from gofish_env.web.table_state import Seat, TableState
from gofish_env.web.viewer import Viewer
from gofish_env.web.views import Json, game_view, table_view

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    """What all tables share."""

    database: Database
    policies: PolicyThreads
    limits: Limits
    fresh_seed: Callable[[], int]

    def save(self, state: TableState) -> None:
        try:
            self.database.save(state)
        except sqlite3.Error as error:
            log.error("cannot save table %s: %s", state.code, error)
            raise Refusal("The server could not save that, so it did not happen.", 503) from None

    def deal(self, state: TableState) -> TableState:
        state = state.gathered()
        if state.rules.max_asks > self.limits.asks:
            raise Refusal(f"A game on this server has up to {self.limits.asks:,} asks.")
        for seat in state.seats:
            if seat.bot:
                self.policies.checked(seat.bot, state.rules)
        return state.dealt(Game(state.rules, self.fresh_seed()), secrets.token_hex(12))


class LiveTable:
    """`on_end` is called once the table has been idle for a while, or has been closed."""

    def __init__(self, state: TableState, services: Services, on_end: Callable[[], object]) -> None:
        self.state, self._services, self._on_end = state, services, on_end
        self._viewers: list[Viewer] = []
        self._bots = BotTurns(self, services.policies, services.limits, services.fresh_seed)
        self._keys: dict[str, str] = {}  # by device, for seats that another has asked to take
        self._claims = RateLimit(services.limits.claims, "Too many tries. Wait a minute.")
        self._opener_is_away = False
        self._away_timer = self._after(services.limits.host_away_seconds, self._miss_opener)
        self._idle_timer = self._after(services.limits.idle_seconds, self._end)

    @property
    def host(self) -> str:
        """The device that opened the table. While that is away, the first player who is here."""
        here = self._here()
        players = (seat.device for seat in sorted(self.state.seats, key=lambda seat: seat.face))
        deputies = (device for device in players if self._opener_is_away and device in here)
        return next(deputies, None) or self.state.opener

    def join(self, viewer: Viewer) -> None:
        limits, players = self._services.limits, self.state.devices
        devices = [each.device for each in self._viewers]
        if devices.count(viewer.device) >= limits.tabs:
            raise Refusal(f"This table is open in {limits.tabs} of your tabs. Close one.", 429)
        spectators = sum(device not in players for device in devices)
        if viewer.device not in players and spectators >= limits.spectators:
            raise Refusal(f"This table already has {limits.spectators} spectators.", 429)
        self._viewers.append(viewer)
        self._idle_timer.cancel()
        self.announce()

    def leave(self, viewer: Viewer) -> None:
        if viewer not in self._viewers:  # The table has been closed.
            return
        self._viewers.remove(viewer)
        limits = self._services.limits
        if viewer.device == self.state.opener and viewer.device not in self._here():
            silence = min(monotonic() - viewer.heard_at, limits.silence_seconds)
            self._away_timer = self._after(limits.host_away_seconds - silence, self._miss_opener)
        if not self._viewers:
            self._idle_timer = self._after(limits.idle_seconds, self._end)
        self.announce()

    def obey(self, viewer: Viewer, command: commands.Command) -> None:
        state, device = self.state, viewer.device
        if viewer not in self._viewers:
            raise Refusal("This table is closed.")
        match command:
            case commands.Ping():
                viewer.send({"type": "pong"})
            case commands.Ask(turn) | commands.Deal(turn) if turn != state.turn:
                viewer.send({"type": "stale"})
            case commands.Ask(_, target, rank):
                self.commit(state.asked(device, target, rank))
            case commands.Hint():
                viewer.send(self._hint(device))
            case commands.Sit(name):
                self.commit(state.joined(device, name))
            case commands.Vacate(face):
                self._check_host(device, or_holder_of=state.seat_with(face))
                if state.seat_with(face).device == state.opener != device:
                    raise Refusal("The person who opened this table keeps their seat.", 403)
                self.commit(state.vacated(face))
            case commands.Claim(face, key):
                self._claim(device, state.seat_with(face), key)
            case commands.Assign(face, bot):
                self._check_host(
                    device, or_holder_of=state.seat_with(face) if bot is None else None
                )
                if bot is not None:
                    self._services.policies.checked(bot, state.rules)
                self._bots.try_again()
                self.commit(state.assigned(face, bot))
            case commands.Arrange(setup):
                self._check_host(device)
                self.commit(state.arranged(setup))
            case commands.Allow(options):
                self._check_host(device)
                self.commit(replace(state, options=commands.changed(state.options, options)))
            case commands.Deal():
                self._check_host(device)
                self.commit(self._services.deal(state))
            case commands.Gather(abandon):
                self._check_host(device)
                self.commit(state.gathered(abandon=abandon))
            case commands.Close():
                self._close(device)
            case _:
                assert_never(command)

    def commit(self, state: TableState) -> None:
        self._services.save(state)
        self.state = state
        self.announce()

    def announce(self) -> None:
        """Tell each page what it may know. Bots play only while somebody is looking."""
        if not self._viewers:
            return
        if self.state.opener in self._here():
            self._away_timer.cancel()
            self._opener_is_away = False
        state, host, here = self.state, self.host, self._here()
        public = table_view(state) | {
            "type": "table",
            "seats": [self._seat_view(seat, host, here) for seat in state.seats],
            "seconds_an_ask": SECONDS_AN_ASK[state.options.pace],
            "trouble": self._bots.trouble,
        }
        for viewer in self._viewers:
            seat, game = state.seat_of(viewer.device), None
            if state.game:
                told = viewer.told if viewer.game_id == state.game_id else 0
                game = game_view(state.game, seat, state.names, told)
                viewer.game_id, viewer.told = state.game_id, told + len(game["events"])
            own = {
                "you": seat,
                "is_host": viewer.device == host,
                "is_opener": viewer.device == state.opener,
                "is_waiting": viewer.device in state.waiting,
                "key": self._keys.get(viewer.device),
            }
            viewer.send(public | own | {"game": game})
        self._bots.wake()

    def _seat_view(self, seat: Seat, host: str, here: set[str]) -> Json:
        return {
            "face": seat.face,
            "name": seat.name,
            "bot": seat.bot,
            "is_person": seat.device is not None,
            "is_away": seat.device is not None and seat.device not in here,
            "is_host": seat.device == host,
            "is_opener": seat.device == self.state.opener,
        }

    def _claim(self, device: str, seat: Seat, key: str | None) -> None:
        """The key goes only to those who can see that hand anyway: its pages, and the operator."""
        state = self.state
        if not seat.device or state.seat_of(device) is not None or device in state.waiting:
            raise Refusal("Only someone with no seat can take over a person's seat.")
        self._claims.spend(state.code)
        if key is None:
            key = self._keys[seat.device] = f"{secrets.randbelow(10**6):06}"
            log.warning("table %s: the key to %s's seat is %s", state.code, seat.name, key)
            self.announce()
        elif key == self._keys.get(seat.device):
            del self._keys[seat.device]
            self.commit(state.claimed(seat.face, device))
        else:
            raise Refusal(f"That is not the key to {seat.name}'s seat.", 403)

    def _hint(self, device: str) -> Json:
        state = self.state
        if not state.options.hints:
            raise Refusal("The host has not allowed hints.")
        if not (state.game and state.mover and state.mover.device == device):
            raise Refusal("It is not your turn.")
        hint = hint_for(state.game)
        ask = {"target": hint.target, "rank": hint.rank}
        return {"type": "hint", "turn": state.turn, "text": hint.words(state.names)} | ask

    def _check_host(self, device: str, or_holder_of: Seat | None = None) -> None:
        if device != self.host and not (or_holder_of and or_holder_of.device == device):
            raise Refusal("Only the host can do that.", 403)

    def _close(self, device: str) -> None:
        if device != self.state.opener:
            raise Refusal("Only the person who opened this table can close it.", 403)
        self._services.database.delete(self.state.code)
        while self._viewers:
            viewer = self._viewers.pop()
            viewer.send({"type": "goodbye", "text": "The host has closed this table."})
            viewer.hang_up()
        self._end()

    def _here(self) -> set[str]:
        return {viewer.device for viewer in self._viewers}

    def _miss_opener(self) -> None:
        self._opener_is_away = True
        self.announce()

    def _end(self) -> None:
        self._away_timer.cancel()
        self._bots.stop()
        self._on_end()

    @staticmethod
    def _after(seconds: float, action: Callable[[], None]) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(seconds, action)
