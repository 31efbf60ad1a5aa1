"""Tricks: a whole game in one file.

Two players get four cards each from a deck numbered 0 to 11. One leads a card, and the other
follows with any card. The higher card takes the trick and leads next. Most tricks wins.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol

from gofish_env.engine.definition import GameDefinition
from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.state import BasePublic, BaseRecord, rules_dtype
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import below
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, dtype_of
from gofish_env.registry import register_game

SEATS, CARDS, NO_CARD = 2, 12, -1


@dataclass(frozen=True)
class Rules(BaseRules):
    num_players: Literal[2] = 2
    hand_size: Annotated[int, range(1, CARDS // SEATS + 1)] = 4
    game: str = field(default_factory=lambda: "tricks", init=False)

    @property
    def num_actions(self) -> int:
        return CARDS


class Public(BasePublic, Protocol):
    rules: Annotated[Any, rules_dtype(Rules)]
    led: int  # the card that waits to be followed, or NO_CARD
    played: Annotated[Array, "i1", CARDS]
    tricks: Annotated[Array, "i8", SEATS]


class Record(BaseRecord, Protocol):
    public: Public
    hands: Annotated[Array, "i1", SEATS, CARDS]


def layout(rules: Rules) -> tuple[Field, ...]:
    by_card = (Field(name, (CARDS,), 1) for name in ("hand", "played", "led"))
    return *by_card, Field("tricks", (SEATS,), rules.hand_size)


@compiled
def observe(game: Record, log: Array, seat: int, out: Array) -> None:
    """It is given the whole game, so it must read only `public` and this seat's hand."""
    for card in range(CARDS):
        out[card] = game.hands[seat, card]
        out[CARDS + card] = game.public.played[card]
        out[2 * CARDS + card] = card == game.public.led
    out[3 * CARDS] = game.public.tricks[seat]
    out[3 * CARDS + 1] = game.public.tricks[1 - seat]


class Tricks(GameDefinition[Rules, Record]):
    title, points = "Tricks", "tricks"
    record = dtype_of(Record, seats=SEATS)
    encodings = {"tracked": Encoding("tricks", "tracked", layout, observe)}  # noqa: RUF012

    @staticmethod
    @compiled
    def deal(game: Record, log: Array) -> None:
        public = game.public
        public.num_moves = public.current = public.tricks[0] = public.tricks[1] = 0
        public.over = public.truncated = False
        public.led = NO_CARD
        for card in range(CARDS):
            public.played[card] = game.hands[0, card] = game.hands[1, card] = 0
        dealt = 0
        while dealt < SEATS * public.rules.hand_size:
            card = below(game.deal_rng, 0, CARDS)
            if not game.hands[0, card] and not game.hands[1, card]:
                game.hands[dealt % SEATS, card] = 1
                dealt += 1

    @staticmethod
    @compiled
    def is_legal(game: Record, action: int) -> bool:
        return bool(game.hands[game.public.current, action])

    @staticmethod
    @compiled
    def play(game: Record, action: int, log: Array) -> None:
        public, mover = game.public, game.public.current
        game.hands[mover, action], public.played[action] = 0, 1
        if public.led == NO_CARD:
            public.led, public.current = action, 1 - mover
        else:
            winner = mover if action > public.led else 1 - mover
            public.tricks[winner] += 1
            public.led, public.current = NO_CARD, winner
        public.num_moves += 1
        public.over = public.num_moves == SEATS * public.rules.hand_size

    @staticmethod
    @compiled
    def score(game: Record, team: int) -> int:
        return int(game.public.tricks[team])

    @staticmethod
    @compiled
    def hide(game: Record, log: Array, copy: Record) -> None:
        for card in range(CARDS):
            copy.hands[game.public.current, card] = game.hands[game.public.current, card]

    def most_points(self, rules: Rules) -> int:
        return rules.hand_size

    def hands(self, store: GameStore) -> Array:
        return store.games["hands"]


register_game("tricks", rules=Rules, definition=Tricks)
