"""All that a browser may say to the server."""

import hashlib
import re
from typing import Literal, TypeAlias, TypeVar

import msgspec

from gofish_env.web.limits import Refusal

Pace: TypeAlias = Literal["slow", "steady", "fast", "instant"]
HouseRule: TypeAlias = Literal[
    "num_ranks", "hand_size", "book_size", "give", "lucky_draw", "refill", "end"
]
Message = TypeVar("Message")


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hints: bool = False
    notes: bool = False
    pace: Pace = "steady"


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    players: int = 2
    preset: str = "standard"
    house_rules: dict[HouseRule, bool | int | str] = {}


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


class Arrange(_Command):
    setup: Setup


class Allow(_Command):
    options: Options


class Deal(_Command):
    turn: int


class Gather(_Command):
    """Put a finished game away, so that the seats and the rules can change."""


class Close(_Command):
    pass


Command: TypeAlias = (
    Ping | Sit | Ask | Hint | Assign | Vacate | Arrange | Allow | Deal | Gather | Close
)


def decoded(text: str | bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Refusal(f"The server cannot read that message: {error}") from None


def device_of(token: str) -> str:
    """What the server knows a device by. The token itself is never stored or sent on."""
    if not re.fullmatch("[0-9a-f]{32}", token):
        raise Refusal("A device's token is 32 random hexadecimal digits.", 401)
    return hashlib.sha256(token.encode()).hexdigest()
