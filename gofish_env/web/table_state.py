"""All that is saved of one table. A change makes a new state, so a refused one changes nothing."""

from typing import Annotated, Any, Literal, Self, TypeVar

import msgspec
from msgspec.structs import replace

from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.play.opponents import LADDER
from gofish_env.play.score_pad import Score, scored
from gofish_env.text.names import checked_name, name_key
from gofish_env.text.words import YOU, bot_names
from gofish_env.web.limits import Refusal

SECONDS_AN_ASK = {"slow": 4.5, "steady": 2.8, "fast": 1.2, "instant": 0}
Settings = TypeVar("Settings")


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hints: bool = False
    notes: bool = False
    pace: Literal["slow", "steady", "fast", "instant"] = "steady"


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    players: Annotated[int, msgspec.Meta(ge=2, le=MAX_PLAYERS)] = 2
    preset: str = "standard"
    house_rules: dict[str, bool | int | str] = {}


def changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(msgspec.to_builtins(settings) | changes, type(settings))
    except msgspec.ValidationError as error:
        raise Refusal(f"The server cannot make that change: {error}") from None


class Seat(msgspec.Struct, frozen=True):
    """With a device and a bot, the bot stands in for the person. With neither, it is open."""

    face: int  # its picture, which stays with it as the seats rotate
    name: str = ""
    device: str | None = None
    bot: str | None = None
    memory: bytes | None = None  # the bot's, once it has had a turn in this game
    played_by: tuple[str, ...] = ()  # the bots that have asked for it in this game

    def credited_name(self, *, by_label: bool) -> str:
        """Who played it, so that no person is credited with a bot's game: "Ann (with Pike)"."""
        bots = [LADDER[bot][0] if by_label and bot in LADDER else bot for bot in self.played_by]
        if not bots:
            return self.name
        return f"{self.name} ({'with ' if self.device else ''}{', '.join(bots)})"


class TableState(msgspec.Struct, frozen=True):
    code: str
    opener: str  # the host's device
    seats: tuple[Seat, ...] = (Seat(0), Seat(1))
    setup: Setup = Setup()
    options: Options = Options()
    scores: dict[str, Score] = {}
    game: Game | None = None
    game_id: str = ""
    turn: int = 0  # counts deals and asks, over all games
    waiting: dict[str, str] = {}  # by device, the names of those who join after this game

    @property
    def rules(self) -> Rules:
        return Rules.preset(self.setup.preset, self.setup.players, **self.setup.house_rules)

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]

    @property
    def devices(self) -> set[str]:
        return {self.opener, *self.waiting} | {seat.device for seat in self.seats if seat.device}

    @property
    def mover(self) -> Seat | None:
        return self.seats[self.game.current] if self.game and not self.game.over else None

    @property
    def deck_is_short(self) -> bool:
        """Whether the next person to come would be turned away for lack of cards."""
        size = len(self.seats) + len(self.waiting) + 1
        must_grow = all(seat.device or seat.bot for seat in self.seats)
        return must_grow and size <= MAX_PLAYERS and not _goes_round(self.setup, size)

    def seat_of(self, device: str) -> int | None:
        return next((n for n, seat in enumerate(self.seats) if seat.device == device), None)

    def seat_with(self, face: int) -> Seat:
        for seat in self.seats:
            if seat.face == face:
                return seat
        raise Refusal("This table has no such seat.")

    def has_place_for(self, device: str) -> bool:
        return self.seat_of(device) is not None or device in self.waiting

    def game_waiting_for(self, device: str) -> Game:
        if not (self.game and self.mover and self.mover.device == device):
            raise Refusal("It is not your turn.")
        return self.game

    def joined(self, device: str, typed_name: str) -> Self:
        """The table grows if no seat is open. During a game, the person waits for the next."""
        if self.has_place_for(device):
            return self
        name = checked_name(typed_name)
        taken = {name_key(seat.name) for seat in self.seats if seat.bot and not seat.device}
        if (self.game or self.scores) and name_key(name) in taken:
            raise Refusal(f"A bot here plays as {name}. Add an initial, or choose another name.")
        if self.game:
            self._cleared()._seated(device, name)  # Refuse now what would be refused then.
            return replace(self, waiting=self.waiting | {device: name})
        return self._seated(device, name)

    def holder_of(self, face: int | None) -> str | None:
        """The device in that seat. With no face, the opener's, if they have stood up."""
        if face is not None:
            return self.seat_with(face).device
        return None if self.has_place_for(self.opener) else self.opener

    def claimed(self, holder: str, device: str) -> Self:
        """With a person's seat, and the table if they opened it, moved to another device."""
        seats = [
            replace(seat, device=device) if seat.device == holder else seat for seat in self.seats
        ]
        opener = device if holder == self.opener else self.opener
        return replace(self, seats=tuple(seats), opener=opener)

    def dismissed(self, name: str) -> Self:
        """Without this person among those who wait for the next game."""
        waiting = {device: each for device, each in self.waiting.items() if each != name}
        return replace(self, waiting=waiting)

    def vacated(self, face: int) -> Self:
        self._check_no_game()
        return self._with(Seat(self.seat_with(face).face))

    def assigned(self, face: int, bot: str | None) -> Self:
        seat = self.seat_with(face)
        if bot is None and seat.device is None:
            return self.vacated(face)
        if bot == seat.bot:
            return self
        return self._with(replace(seat, bot=bot, memory=None))._with_bots_named()

    def arranged(self, changes: dict[str, Any]) -> Self:
        """With fields of the `Setup` changed. House rules add up, until a preset ends them."""
        self._check_no_game()
        setup = changed(replace(self.setup, house_rules={}), changes)
        if "preset" not in changes:
            setup = replace(setup, house_rules=self.setup.house_rules | setup.house_rules)
        _check_playable(setup)
        size = setup.players
        if size < sum(seat.device is not None for seat in self.seats):
            raise Refusal("Every seat has a person in it. Free one first.")
        unused = sorted(set(range(MAX_PLAYERS)) - {seat.face for seat in self.seats})
        seats = [*self.seats, *map(Seat, unused)]
        kept = sorted(seats, key=lambda seat: (not seat.device, not seat.bot))[:size]
        return replace(self, setup=setup, seats=tuple(seat for seat in seats if seat in kept))

    def dealt(self, game: Game, game_id: str) -> Self:
        if not all(seat.device or seat.bot for seat in self.seats):
            raise Refusal("A seat is still open. Wait for someone, or give it to a bot.")
        return replace(self, game_id=game_id)._advanced(game)

    def gathered(self, *, abandon: bool = False) -> Self:
        """With the game put away. One that is abandoned counts for nobody."""
        if self.mover and not abandon:
            raise Refusal("This game is not over yet.")
        return self._cleared() if self.game else self

    def asked(self, device: str, target: int, rank: int) -> Self:
        game = self.game_waiting_for(device).copy()
        if self.seats[game.current].bot:
            raise Refusal("A bot is playing for you. Take your seat back first.")
        game.ask(target, rank)
        return self._advanced(game)

    def moved_by_bot(self, game: Game, memory: bytes) -> Self:
        seat = self.mover
        assert seat is not None and seat.bot is not None
        played_by = tuple(dict.fromkeys([*seat.played_by, seat.bot]))
        return self._with(replace(seat, memory=memory, played_by=played_by))._advanced(game)

    def _advanced(self, game: Game) -> Self:
        state = replace(self, game=game, turn=self.turn + 1)
        if not game.over:
            return state
        askers = {event.seat for event in game.history() if event.kind == "ask"}
        for number, seat in enumerate(self.seats):
            if seat.bot and number not in askers:
                state = state._with(replace(seat, played_by=(seat.bot,)))
        players = [seat.credited_name(by_label=True) for seat in state.seats]
        return replace(state, scores=scored(self.scores, game, players))

    def _cleared(self) -> Self:
        """With the game put away and latecomers seated. The first ask moves to the left."""
        first, *others = (replace(seat, memory=None, played_by=()) for seat in self.seats)
        state = replace(self, seats=(*others, first), game=None, waiting={})
        for device, name in self.waiting.items():
            state = state._seated(device, name)
        return state

    def _seated(self, device: str, name: str) -> Self:
        if name_key(name) == name_key(YOU):
            raise Refusal(f'"{YOU}" would confuse the others. Choose another name.')
        if name_key(name) in (name_key(seat.name) for seat in self.seats if seat.device):
            raise Refusal(f"Someone here is called {name}. Choose a name of your own.")
        if vacant := [seat for seat in self.seats if not seat.device and not seat.bot]:
            return self._with(Seat(vacant[0].face, name, device))._with_bots_named()
        if len(self.seats) == MAX_PLAYERS:
            raise Refusal("This table is full. You can watch, or ask the host to free a seat.")
        if self.deck_is_short:
            raise Refusal("The deck is too small for another player. Ask the host to change it.")
        return self.arranged({"players": len(self.seats) + 1})._seated(device, name)

    def _with(self, seat: Seat) -> Self:
        seats = tuple(seat if each.face == seat.face else each for each in self.seats)
        return replace(self, seats=seats)

    def _with_bots_named(self) -> Self:
        """A bot keeps its name, and so its score, unless a person has taken that name."""
        state, people = self, [seat.name for seat in self.seats if seat.device]
        for seat in self.seats:
            if seat.bot and not seat.device and seat.name not in bot_names(people):
                state = state._with(replace(seat, name=bot_names(state.names)[0]))
        return state

    def _check_no_game(self) -> None:
        if self.game:
            raise Refusal("The seats and the rules can change only between games.")


def _check_playable(setup: Setup) -> None:
    """Cards that do not go round are told in a family's words. A page offers no other fault."""
    name, house_rules = setup.preset, setup.house_rules
    roomy = Rules.preset(name, 3, **house_rules | {"hand_size": 1, "num_ranks": MAX_RANKS})
    if not _goes_round(setup, setup.players):
        raise Refusal(
            f"The deck is too small for {setup.players} players. Deal fewer cards, "
            "or put more ranks in the deck."
            if roomy.pond
            else "A game with all the cards dealt needs three or more players."
        )


def _goes_round(setup: Setup, players: int) -> bool:
    try:
        Rules.preset(setup.preset, players, **setup.house_rules)
    except ValueError:
        return False
    return True
