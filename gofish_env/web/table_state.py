"""All that is saved of one table. A change makes a new state, so a refused one changes nothing."""

import time
from dataclasses import fields
from typing import Any, Literal, Self, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from gofish_env.checks import one_of
from gofish_env.engine.definition import playable
from gofish_env.engine.game import AnyGame
from gofish_env.engine.rules import MOST_PLAYERS, game_of, resolve_rules
from gofish_env.play.browser_game import AnyBrowserGame, Move, browser_game
from gofish_env.play.score_pad import Score, scored
from gofish_env.text.names import checked_name, name_key
from gofish_env.text.words import YOU, bot_names
from gofish_env.web.limits import Refusal

SECONDS_AN_ASK = {"slow": 4.5, "steady": 2.8, "fast": 1.2, "instant": 0}
Pace: TypeAlias = Literal["slow", "steady", "fast", "instant"]
Settings = TypeVar("Settings")


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hints: bool = False
    notes: bool = False
    log: bool = True
    pace: Pace = "steady"


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    players: int = 2
    preset: str = "standard"
    house_rules: dict[str, bool | int | str | None] = {}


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
    played_by: tuple[str, ...] = ()  # the bots that have moved for it in this game

    @property
    def is_open(self) -> bool:
        return not self.device and not self.bot


class TableState(msgspec.Struct, frozen=True):
    code: str
    opener: str | None  # the host's device. A study's table has none.
    seats: tuple[Seat, ...]
    setup: Setup
    options: Options = Options()
    kind: str = "go_fish"  # the game's name
    scores: dict[str, Score] = {}
    game: AnyGame | None = None
    game_id: str = ""
    turn: int = 0  # counts deals and moves, over all games
    times: tuple[float, ...] = ()  # of this game's deal, and of each move
    remarks: dict[int, str] = {}  # on this game's events, by their numbers
    waiting: dict[str, str] = {}  # by device, the names of those who join after this game
    keys: dict[str, str] = {}  # by device, for places that another has asked to take

    @classmethod
    def opened(cls, code: str, opener: str, preset: str) -> Self:
        rules = resolve_rules(preset)
        seats = tuple(map(Seat, range(rules.num_players)))
        return cls(code, opener, seats, Setup(len(seats), preset), kind=game_of(rules))

    @property
    def part(self) -> AnyBrowserGame:
        return browser_game(self.kind)

    @property
    def rules(self) -> Any:
        return self.game.rules if self.game else self._rules_of(self.setup)

    @property
    def is_in_study(self) -> bool:
        return self.opener is None

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]

    @property
    def devices(self) -> set[str]:
        seated = (seat.device for seat in self.seats)
        return {device for device in (self.opener, *self.waiting, *seated) if device}

    @property
    def mover(self) -> Seat | None:
        return self.seats[self.game.current] if self.game and not self.game.over else None

    @property
    def may_move(self) -> list[int]:
        """The seats that could move next: any from the mover's left, and then the mover."""
        if not self.game or self.game.over:
            return []
        game, size = self.game, len(self.seats)
        round_the_table = ((game.current + places) % size for places in range(1, size + 1))
        return [seat for seat in round_the_table if playable(game.rules).may_move(game, seat)]

    @property
    def seconds_to_show(self) -> float:
        """For the last move. A remark takes as long again, the first time that a game has it."""
        remark = self.remarks.get(len(self.game.history()) - 1, "") if self.game else ""
        is_new = [*self.remarks.values()].count(remark) == 1
        return SECONDS_AN_ASK[self.options.pace] * (2 if is_new else 1)

    @property
    def why_no_room(self) -> str | None:
        """Why the next person to come would be turned away."""
        try:
            (self._cleared() if self.game else self)._with_open_seat()
        except Refusal as refusal:
            return str(refusal)
        return None

    def credited_names(self, *, by_label: bool) -> list[str]:
        """Who played each seat, as in "Ann (with Pike)". No person gets a bot's credit."""
        ladder, names = self.part.ladder if by_label else {}, []
        for seat in self.seats:
            bots = ", ".join(ladder[bot].label if bot in ladder else bot for bot in seat.played_by)
            credit = f" ({'with ' if seat.device else ''}{bots})"
            names.append(seat.name + credit if bots else seat.name)
        return names

    def seat_of(self, device: str) -> int | None:
        return next((n for n, seat in enumerate(self.seats) if seat.device == device), None)

    def seat_with(self, face: int) -> Seat:
        for seat in self.seats:
            if seat.face == face:
                return seat
        raise Refusal("This table has no such seat.")

    def has_place_for(self, device: str | None) -> bool:
        return device in self.waiting or any(seat.device == device for seat in self.seats)

    def game_waiting_for(self, device: str) -> AnyGame:
        if not (self.game and self.mover and self.mover.device == device):
            raise Refusal("It is not your turn.")
        return self.game

    def joined(self, device: str, typed_name: str) -> Self:
        """Room is made if no seat is open. During a game, the person waits for the next."""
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
        keys = {each: key for each, key in self.keys.items() if each != holder}
        return replace(self, seats=tuple(seats), opener=opener, keys=keys)

    def dismissed(self, name: str) -> Self:
        """Without this person among those who wait for the next game."""
        waiting = {device: each for device, each in self.waiting.items() if each != name}
        return replace(self, waiting=waiting)

    def vacated(self, face: int) -> Self:
        self._check_no_game()
        return self._with(Seat(self.seat_with(face).face))

    def swapped(self, face: int, other: int) -> Self:
        self._check_no_game()
        places = {face: self.seat_with(other), other: self.seat_with(face)}
        return replace(self, seats=tuple(places.get(seat.face, seat) for seat in self.seats))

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
        for name in setup.house_rules:
            one_of("rules option", name, [each.name for each in fields(self.rules) if each.kw_only])
        if (size := setup.players) not in (sizes := self.part.sizes):
            raise Refusal(f"This game is for {', '.join(map(str, sizes))} players.")
        self._rules_of(setup)
        if size < sum(seat.device is not None for seat in self.seats):
            raise Refusal("Every seat has a person in it. Free one first.")
        return replace(self, setup=setup, seats=self._resized(size))

    def dealt(self, game: AnyGame, game_id: str) -> Self:
        if any(seat.is_open for seat in self.seats):
            raise Refusal("A seat is still open. Wait for someone, or give it to a bot.")
        return replace(self, game_id=game_id, times=(), remarks={})._advanced(game)

    def gathered(self, *, abandon: bool = False) -> Self:
        """With the game put away. One that is abandoned counts for nobody."""
        if self.mover and not abandon:
            raise Refusal("This game is not over yet.")
        return self._cleared() if self.game else self

    def is_late(self, turn: int, device: str, move: Move) -> bool:
        """Whether a move that was chosen at that turn has been overtaken."""
        seat, is_of_this_game = self.seat_of(device), self.turn - turn in range(len(self.times))
        if self.game and seat is not None and turn != self.turn and is_of_this_game:
            return not self.part.outlasts_turn(self.game, seat, move)
        return turn != self.turn

    def moved(self, device: str, move: Move) -> Self:
        if not self.game or (seat := self.seat_of(device)) is None or seat not in self.may_move:
            raise Refusal("It is not your turn.")
        if self.seats[seat].bot:
            raise Refusal("A bot is playing for you. Take your seat back first.")
        self.part.play(game := self.game.copy(), seat, move)
        return self._advanced(game)

    def remembering(self, number: int, memory: bytes) -> Self:
        return self._with(replace(self.seats[number], memory=memory))

    def moved_by_bot(self, number: int, game: AnyGame) -> Self:
        seat = self.seats[number]
        assert seat.bot is not None
        played_by = tuple(dict.fromkeys([*seat.played_by, seat.bot]))
        return self._with(replace(seat, played_by=played_by))._advanced(game)

    def _advanced(self, game: AnyGame) -> Self:
        remarks = self.remarks | (self.part.remarks(self.game, game) if self.game else {})
        times = *self.times, round(time.time(), 3)
        state = replace(self, game=game, turn=self.turn + 1, times=times, remarks=remarks)
        if not game.over:
            return state
        askers = {event.seat for event in game.history() if event.kind == "ask"}
        for number, seat in enumerate(self.seats):
            if seat.bot and number not in askers:
                state = state._with(replace(seat, played_by=(seat.bot,)))
        players = state.credited_names(by_label=True)
        return replace(state, scores=scored(self.scores, game, players))

    def _cleared(self) -> Self:
        """With the game put away and latecomers seated. The first move goes to the left."""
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
        state = self._with_open_seat()
        face = next(seat.face for seat in state.seats if seat.is_open)
        return state._with(Seat(face, name, device))._with_bots_named()

    def _with_open_seat(self) -> Self:
        """The table grows. But teams must stay even, so there a bot gives way first."""
        if any(seat.is_open for seat in self.seats):
            return self
        bots = [seat for seat in self.seats if not seat.device]
        if bots and self.rules.num_teams < len(self.seats):
            return self.vacated(bots[0].face)
        if not (larger := [size for size in self.part.sizes if size > len(self.seats)]):
            raise Refusal("This table is full. You can watch, or ask the host to free a seat.")
        try:
            return self.arranged({"players": larger[0]})
        except ValueError as error:
            raise Refusal(f"Nobody else can sit down under the host's rules. {error}") from None

    def _resized(self, size: int) -> tuple[Seat, ...]:
        """Open seats go first, and then bots. Teams lose one each, so they stay as they are."""
        unused = sorted(set(range(MOST_PLAYERS)) - {seat.face for seat in self.seats})
        seats = [*self.seats, *map(Seat, unused)]
        teams = self.rules.num_teams if self.rules.num_teams < len(self.seats) else 1

        def first(some: list[Seat], count: int) -> list[Seat]:
            kept = sorted(some, key=lambda seat: (not seat.device, not seat.bot))[:count]
            return [seat for seat in some if seat in kept]

        by_team = [first(seats[team::teams], size // teams) for team in range(teams)]
        even = [seat for row in zip(*by_team, strict=True) for seat in row]
        leaves_a_person_out = any(seat.device and seat not in even for seat in seats)
        return tuple(first(seats, size) if leaves_a_person_out else even)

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

    def _rules_of(self, setup: Setup) -> Any:
        return self.part.rules(setup.preset, setup.players, setup.house_rules)

    def _check_no_game(self) -> None:
        if self.game:
            raise Refusal("The seats and the rules can change only between games.")
