"""The messages of `fishlab-json-v1`. Each is one JSON object on a line."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

Seat: TypeAlias = Annotated[int, Meta(ge=0, le=5)]
SetNumber: TypeAlias = Annotated[int, Meta(ge=0, le=8)]  # in the host's order
SixSeats: TypeAlias = Annotated[list[Seat], Meta(min_length=6, max_length=6)]
HandSizes: TypeAlias = Annotated[list[int], Meta(min_length=6, max_length=6)]


class Asked(Struct, tag_field="t", tag="ask"):
    actor: Seat
    target: Seat
    card: str
    success: bool
    counts: HandSizes  # after the event


class Declared(Struct, tag_field="t", tag="declare"):
    actor: Seat
    set: SetNumber
    forced: bool
    success: bool
    winner: int
    owner: SixSeats  # as claimed
    counts: HandSizes


class Passed(Struct, tag_field="t", tag="pass"):
    actor: Seat
    target: Seat
    counts: HandSizes


PastEvent: TypeAlias = Asked | Declared | Passed


class TableRules(Struct):
    out_of_turn_declare: bool = True
    cardless_may_declare: bool = True
    max_asks: int = 400
    deck_sets: Literal[9] = 9


class State(Struct):
    seat: Seat
    turn: Seat
    deck_sets: Literal[9]
    hand: list[str]  # now, not as dealt
    hand_counts: HandSizes
    score: list[int]
    set_active: list[bool]
    set_winner: list[int | None]
    n_asks: int
    rules: TableRules
    history: list[PastEvent]


class Hello(Struct, tag_field="op", tag="hello", kw_only=True):
    protocol: str
    engine: str = ""
    seats: Literal[6] = 6
    set_size: Literal[6] = 6
    timeout_ms: float = 0
    cards: list[str]
    sets: list[str] = []


class NewGame(Struct, tag_field="op", tag="new_game"):
    seat: Seat
    deck_sets: Literal[9]
    hand: list[str]  # as dealt
    rules: TableRules


class PollRequest(Struct, tag_field="op", tag="declare_poll"):
    state: State


class AskRequest(Struct, tag_field="op", tag="ask"):
    state: State


class PassRequest(Struct, tag_field="op", tag="pass"):
    candidates: list[Seat]
    state: State


class ForcedRequest(Struct, tag_field="op", tag="forced"):
    set: SetNumber
    threshold: float
    last_resort: bool
    state: State


Request: TypeAlias = Hello | NewGame | PollRequest | AskRequest | PassRequest | ForcedRequest


class Ready(Struct, omit_defaults=True):
    """The reply to `hello` and to `new_game`."""

    ok: Literal[True]
    name: str | None = None
    version: object = None
    protocol: Literal["fishlab-json-v1"] | None = None


class Decline(Struct, tag_field="action", tag="none"):
    pass


class Declare(Struct, tag_field="action", tag="declare"):
    set: SetNumber
    owner: SixSeats
    confidence: float = 1.0


class Ask(Struct, tag_field="action", tag="ask"):
    card: Annotated[str, Meta(pattern=r"^([2-9TJQKA][SHDC]|[RB]J)\Z")]
    target: Seat


class Pass(Struct, tag_field="action", tag="pass"):
    to: Seat
