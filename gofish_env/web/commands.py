"""All that a page may say to its table, and who may say it."""

import inspect
import logging
import operator
import secrets
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from gofish_env.play.browser_game import Move
from gofish_env.web.limits import Refusal
from gofish_env.web.live_table import LiveTable, Viewer
from gofish_env.web.table_state import changed

Message = TypeVar("Message")
_STALE = {"type": "stale"}
log = logging.getLogger(__name__)


class _Commands:
    """A message's `type` names a public method, and its other fields are the arguments.

    A `turn` is the one that the sender last saw, so a repeated or late command does nothing.
    """

    def __init__(self, table: LiveTable, viewer: Viewer) -> None:
        self.table, self.state, self.services = table, table.state, table.services
        self.device, self.reply = viewer.device, viewer.send

    def ping(self) -> None:
        self.reply({"type": "pong"})

    def sit(self, name: str) -> None:
        self.table.commit(self.state.joined(self.device, name))

    def move(self, turn: int, move: Move) -> None:
        if self.state.is_late(turn, self.device, move):
            self.reply(_STALE)
        else:
            self.table.commit(self.state.moved(self.device, move))

    def hint(self) -> None:
        if not self.state.options.hints:
            raise Refusal("The host has not allowed hints.")
        advice = self.state.part.hint(self.state.game_waiting_for(self.device), self.state.names)
        self.reply({"type": "hint", "turn": self.state.turn} | advice._asdict())

    def assign(self, face: int, bot: str | None) -> None:
        """Have a bot play a seat. None gives it back to its person, or opens it to one."""
        if bot is not None or self.state.seat_with(face).device != self.device:
            self._check_host()
        if bot is not None:
            self.services.policy(bot, self.state.rules)
        self.table.retry_bot()
        self.table.commit(self.state.assigned(face, bot))

    def vacate(self, face: int) -> None:
        if (holder := self.state.seat_with(face).device) != self.device:
            self._check_host()
            if holder == self.state.opener:
                raise Refusal("The person who opened this table keeps their seat.")
        self.table.commit(self.state.vacated(face))

    def swap(self, face: int, other: int) -> None:
        """Have two seats change places, and so teams."""
        self._check_host()
        self.table.commit(self.state.swapped(face, other))

    def dismiss(self, name: str) -> None:
        """Take someone off the list for the next game."""
        if self.state.waiting.get(self.device) != name:
            self._check_host()
        self.table.commit(self.state.dismissed(name))

    def claim(self, face: int | None, key: str | None = None) -> None:
        """Move a person's place and past games to this device. With no key, have it shown.

        It goes only to those who can see that hand anyway: the person's pages, and the operator.
        A `face` of None is an opener who has no seat.
        """
        state, holder = self.state, self.state.holder_of(face)
        if not holder or state.has_place_for(self.device):
            raise Refusal("Only someone with no seat can take over a person's seat.")
        place = "the table" if face is None else f"{state.seat_with(face).name}'s seat"
        self.services.rates.spend("claims", state.code)
        if key is None:
            key = state.keys.get(holder, f"{secrets.randbelow(10**6):06}")
            log.warning("table %s: the key to %s is %s", state.code, place, key)
            self.table.commit(replace(state, keys=state.keys | {holder: key}))
        elif key == state.keys.get(holder):
            self.table.commit(state.claimed(holder, self.device))
            self.services.database.share_results(holder, self.device)
        else:
            raise Refusal(f"That is not the key to {place}.")

    def arrange(self, setup: dict[str, Any]) -> None:
        self._check_host()
        self.table.commit(self.state.arranged(setup))

    def allow(self, options: dict[str, Any]) -> None:
        self._check_host()
        self.table.commit(replace(self.state, options=changed(self.state.options, options)))

    def deal(self, turn: int) -> None:
        """Someone who waits for a seat, and is away, waits for one more game."""
        if turn != self.state.turn:
            self.reply(_STALE)
            return
        self._check_host()
        waiting, connected = self.state.waiting.items(), self.table.connected
        here = {device: name for device, name in waiting if device in connected}
        away = {device: name for device, name in waiting if device not in connected}
        dealt = self.services.deal(replace(self.state, waiting=here))
        self.table.commit(replace(dealt, waiting=away))

    def gather(self, abandon: bool = False) -> None:
        self._check_host()
        self.table.commit(self.state.gathered(abandon=abandon))

    def close(self) -> None:
        if self.device != self.state.opener:
            raise Refusal("Only the person who opened this table can close it.")
        self.table.close()

    def _check_host(self) -> None:
        if self.device != self.table.host:
            raise Refusal("Only the host can do that.")


def _message_type(name: str, method: Callable[..., None]) -> type[msgspec.Struct]:
    _, *parameters = inspect.signature(method).parameters.values()
    fields = [
        (p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default)
        for p in parameters
    ]
    return msgspec.defstruct(name, fields, tag=name, forbid_unknown_fields=True)


_TYPES = [_message_type(*each) for each in vars(_Commands).items() if not each[0].startswith("_")]
_ANY_COMMAND: Any = reduce(operator.or_, _TYPES)


def obey(table: LiveTable, viewer: Viewer, text: str | bytes) -> None:
    command = decoded(text, _ANY_COMMAND)
    if viewer not in table.viewers:
        raise Refusal("This table is closed.")
    getattr(_Commands(table, viewer), type(command).__name__)(*astuple(command))


def decoded(text: str | bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Refusal(f"The server cannot read that message: {error}") from None
