"""A game as one fixed-size record, whose public part is a record of its own."""

from typing import Annotated, Any, Protocol, TypeAlias

from gofish_env.engine.state import BasePublic, BaseRecord, rules_dtype
from gofish_env.jit.records import Array, Int8, Int32, Records, dtype_of
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE, Rules

NO_SET = -1
CANCELLED = 2  # in place of the team that scores a set

CardsBySeat: TypeAlias = Annotated[Array, "i8", MAX_PLAYERS]


class PublicRecord(BasePublic, Protocol):
    """All that every player knows."""

    rules: Annotated[Any, rules_dtype(Rules)]
    turn: Int8  # whose turn it is; `current` is another seat while that one is offered a claim
    num_asks: Int32
    idle_asks: Int32  # the count that `max_idle_asks` limits; see `play.count_idle_asks`
    idle_streak: Int32  # idle asks in a row, since any other ask or a claim; frozen bots read it
    hand_sizes: Annotated[Array, "i1", MAX_PLAYERS]
    scores: Annotated[Array, "i1", CANCELLED + 1]  # by team
    in_play: int  # the cards of the sets that are unclaimed
    concealed: int  # those that left the game in a wrong claim, and whose holders nobody saw
    shown: int  # These three are explained in knowledge.py.
    may_hold: CardsBySeat
    holds_one: CardsBySeat


class GameRecord(BaseRecord, Protocol):
    public: PublicRecord
    hands: CardsBySeat
    deduced: CardsBySeat  # those that it can hold, as far as `public.current` can tell
    offer: int  # the cards of the sets that it has been offered, if it is out of turn
    dealt_to: Annotated[Array, "i1", MAX_CARDS]  # a seat
    claiming: Int8  # the set of a claim that the mover has begun, or NO_SET
    named: Annotated[Array, "i1", SET_SIZE]  # a seat for each card of that set, or NOBODY so far


GAME = dtype_of(GameRecord, seats=MAX_PLAYERS)
Games: TypeAlias = Records[GameRecord]
