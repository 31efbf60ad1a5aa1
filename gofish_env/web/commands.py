"""All that a browser may say to the server."""

import hashlib
import re
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec

from gofish_env.go_fish.rules import MAX_PLAYERS
from gofish_env.web.limits import Refusal

Pace: TypeAlias = Literal["slow", "steady", "fast", "instant"]
Message = TypeVar("Message")


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hints: bool = False
    notes: bool = False
    pace: Pace = "steady"


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    players: Annotated[int, msgspec.Meta(ge=2, le=MAX_PLAYERS)] = 2
    preset: str = "standard"
    house_rules: dict[str, bool | int | str] = {}


class NewTable(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    against: str | None = None  # a bot to play alone, at once


class _Command(msgspec.Struct, tag=str.lower, forbid_unknown_fields=True):
    """A `turn` is the one that the sender last saw, so a repeated or late command does nothing."""


class Hello(_Command):
    token: str


class Ping(_Command):
    pass


class Sit(_Command):
    name: str


class Ask(_Command):
    turn: int
    target: int
    rank: int


class Hint(_Command):
    pass


class Assign(_Command):
    """Have a bot play a seat. None gives it back to its person, or opens it to one."""

    face: int
    bot: str | None


class Vacate(_Command):
    face: int


class Claim(_Command):
    """Move a person's seat to this device. With no key, ask for the key to be shown to them."""

    face: int
    key: str | None = None


class Arrange(_Command):
    """Change these fields of the `Setup`. House rules add to those in force; a preset ends them."""

    setup: dict[str, Any]


class Allow(_Command):
    """Change these fields of the `Options`."""

    options: dict[str, Any]


class Deal(_Command):
    turn: int


class Gather(_Command):
    """Put the game away, so that the seats and the rules can change."""

    abandon: bool = False  # even if it is not over; it then counts for nobody


class Close(_Command):
    pass


Command: TypeAlias = (
    Ping | Sit | Ask | Hint | Assign | Vacate | Claim | Arrange | Allow | Deal | Gather | Close
)


def decoded(text: str | bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Refusal(f"The server cannot read that message: {error}") from None


def changed(settings: Message, changes: dict[str, Any]) -> Message:
    return decoded(msgspec.json.encode(msgspec.to_builtins(settings) | changes), type(settings))


def device_of(token: str) -> str:
    """What the server knows a device by. The token itself is never stored or sent on."""
    if not re.fullmatch("[0-9a-f]{32}", token):
        raise Refusal("A device's token is 32 random hexadecimal digits.", 401)
    return hashlib.sha256(token.encode()).hexdigest()
