"""Each participant's way through a study: a table, a rating, and then the next table."""

from collections.abc import Callable
from time import monotonic

import msgspec
from msgspec.structs import replace

from gofish_env.engine.rules import MOST_PLAYERS, game_of, resolve_rules
from gofish_env.play.browser_game import Json
from gofish_env.web.database import Database
from gofish_env.web.limits import Refusal
from gofish_env.web.services import Services, new_game, new_game_id, saving
from gofish_env.web.study.design import Design
from gofish_env.web.study.file import Study
from gofish_env.web.table_state import Seat, Setup, TableState

# People and bots alike are called after the page's picture for their seat.
_ANIMALS = "Fish", "Turtle", "Octopus", "Crab", "Whale", "Starfish", "Jellyfish", "Penguin"
_GONE_SECONDS = 120  # A browser lets a hidden tab ask only once a minute.


class Participant(msgspec.Struct, frozen=True):
    number: int  # from 1
    device: str
    group: int
    place: int  # in the group. It gives them one seat in every game.
    ratings: tuple[int | None, ...] = ()  # None is for a game that they went on without.

    @property
    def position(self) -> int:
        """That of their current game."""
        return len(self.ratings)

    def table_code(self, design: Design, position: int) -> str:
        is_shared = design.condition(self.group, position).people > 1
        return f"{self.group}-{position}-{0 if is_shared else self.place}"


def saved_participants(database: Database) -> list[Participant]:
    return [msgspec.json.decode(each, type=Participant) for each in database.participants()]


def saved_design(database: Database) -> Design | None:
    saved = database.study_design()
    return None if saved is None else msgspec.json.decode(saved, type=Design)


class Participants:
    """`state_of` gives the table with a code, if there is one."""

    def __init__(
        self, study: Study, services: Services, state_of: Callable[[str], TableState | None]
    ) -> None:
        self._file, self._design = study.file, study.design
        self._services, self._state_of = services, state_of
        if saved_design(services.database) not in (None, study.design):
            raise ValueError(
                "participants have begun this study with other rules, deals, conditions, pace, "
                "log, notes or size of scale; put those back, or give another --data folder"
            )
        self._by_device = {each.device: each for each in saved_participants(services.database)}
        self._waits: dict[str, tuple[object, float]] = {}  # by device: for what, and since when
        self._heard_at = dict.fromkeys(self._by_device, monotonic())  # An open page keeps asking.

    def __contains__(self, device: str) -> bool:
        return device in self._by_device

    def enrol(self, device: str) -> None:
        """They join the latest group if it still waits for someone."""
        number, group, place = len(self._by_device) + 1, 0, 0
        if number > self._services.limits.tables:
            raise Refusal("This study is full.", 503)
        if last := next(reversed(self._by_device.values()), None):
            joins = self._awaits_partner(last)
            group, place = (last.group, last.place + 1) if joins else (last.group + 1, 0)
        self._save(Participant(number, device, group, place))
        self._heard_at[device] = monotonic()

    def answer(self, device: str, position: int, rating: int | None) -> None:
        """Rate a game, or with None go on without it. A repeated answer does nothing."""
        if (person := self._by_device.get(device)) is None:
            raise Refusal("You have not begun this study.", 403)
        if position != person.position or position == len(self._design.deals):
            return
        table = self._table(person)
        if rating is None:
            if not self._has_waited(person, table):
                raise Refusal("This game can go on now.")
        elif table is None or table.mover:
            raise Refusal("This game is not over yet.")
        elif not 1 <= rating <= self._design.highest_rating:
            raise Refusal(f"A rating is from 1 to {self._design.highest_rating}.")
        self._save(replace(person, ratings=(*person.ratings, rating)))

    def view(self, device: str) -> Json:
        """What their page shows now. It names no condition."""
        file, games = self._file, len(self._design.deals)
        view: Json = {"title": file.title, "games": games}
        if (person := self._by_device.get(device)) is None:
            return view | {"stage": "opening", "text": file.opening}
        self._heard_at[device] = monotonic()
        while person.position < games and self._was_left(person):
            self._save(person := replace(person, ratings=(*person.ratings, None)))
        if person.position == games:
            return view | {"stage": "closing", "text": file.closing, "number": person.number}
        table = self._table(person)
        return view | {
            "stage": "playing" if table else "waiting",
            "position": person.position,
            "code": table and table.code,
            "may_skip": self._has_waited(person, table),
            "question": file.question,
            "scale": file.scale,
        }

    def _awaits_partner(self, person: Participant) -> bool:
        """One who has left would take a newcomer from the partner with whom they were invited."""
        is_here = monotonic() - self._heard_at[person.device] < _GONE_SECONDS
        return is_here and person.place + 1 < self._design.group_size and None not in person.ratings

    def _players(self, person: Participant) -> list[Participant]:
        """The people of their current game who have enrolled so far."""
        if self._design.condition(person.group, person.position).people == 1:
            return [person]
        return [each for each in self._by_device.values() if each.group == person.group]

    def _was_left(self, person: Participant) -> bool:
        """Whether their partner has gone on without this game."""
        if all(each.position <= person.position for each in self._players(person)):
            return False
        table = self._state_of(person.table_code(self._design, person.position))
        return table is None or table.mover is not None

    def _has_waited(self, person: Participant, table: TableState | None) -> bool:
        """Whether others have long made no move. Time without a server does not count."""
        if table and (not table.mover or table.mover.device == person.device):
            return False
        moment = [self._progress(each) for each in self._players(person)]
        awaited, since = self._waits.get(person.device, (None, 0.0))
        if awaited != moment:
            self._waits[person.device] = moment, (since := monotonic())
        return monotonic() - since >= 60 * self._file.wait_minutes

    def _progress(self, person: Participant) -> tuple[int, int | None]:
        """It changes with each move of their own game, which may be an earlier one than ours."""
        table = self._state_of(person.table_code(self._design, person.position))
        return person.position, table.turn if table else None

    def _table(self, person: Participant) -> TableState | None:
        """That of their current game. It is dealt once all of its people have come to it."""
        design, position = self._design, person.position
        if table := self._state_of(code := person.table_code(design, position)):
            return table
        condition, rules = design.condition(person.group, position), resolve_rules(design.rules)
        ready = [each for each in self._players(person) if each.position == position]
        if len(ready) < condition.people:
            return None
        devices = {each.place * rules.num_teams: each.device for each in ready}
        partners, opponents, seats = iter(condition.partners), iter(condition.opponents), []
        for seat in range(rules.num_players):
            bots = opponents if seat % rules.num_teams else partners
            face = (seat + position) % MOST_PLAYERS  # so that a new partner has a new name
            bot = None if seat in devices else next(bots)
            seats.append(Seat(face, _ANIMALS[face], devices.get(seat), bot))
        table = TableState(code, None, tuple(seats), Setup(), design.options, game_of(rules))
        table = table.dealt(new_game(rules, design.deals[position]), new_game_id())
        self._services.save(table)
        return table

    def _save(self, person: Participant) -> None:
        progress, design = map(msgspec.json.encode, (person, self._design))
        with saving(f"participant {person.number}"):
            self._services.database.save_participant(person.number, progress, design)
        self._by_device[person.device] = person
