"""The games of one pairing. Each has a deal of its own, so an entry gains nothing from notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gofish_env.arena.checkpoints import Pairing
from gofish_env.arena.match import Match
from gofish_env.arena.scorecard import Scorecard
from gofish_env.contest.entries import Entry, Log
from gofish_env.contest.seats import Recording, Seat, seat_class
from gofish_env.contest.settings import Settings
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import learners_scores
from gofish_env.engine.game import as_game
from gofish_env.engine.record import record_text
from gofish_env.engine.state import NOBODY
from gofish_env.jit.records import Array
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.policy import Policy


@dataclass(frozen=True)
class ContestMatch(Match):
    logs: Sequence[Log] = ()  # Each side's is given a game that it lost.
    is_mirror: bool = False  # Of two sides, the scored one is the one that was the opponent.

    @property
    def deals_replayed(self) -> bool:
        return False

    def mirror(self) -> "ContestMatch":
        """The same games, with the other side as the scored one."""
        return replace(self, lineup=self.lineup[1:] + self.lineup[:1], logs=(), is_mirror=True)

    def game_seeds(self, deals: range, seats: Sequence[int]) -> Array:
        return super().game_seeds(deals, [1 - seat for seat in seats] if self.is_mirror else seats)

    def play_seats(self, *arguments: Any, **_: Any) -> Driver[Lineup]:
        driver = super().play_seats(*arguments, keep_logs=bool(self.logs))  # type: ignore[misc]
        for side, log in enumerate(self.logs):
            if not log.lost_by_forfeit:
                self._keep_lost_game(driver, side, log)
        return driver

    def _keep_lost_game(self, driver: Driver[Lineup], side: int, log: Log) -> None:
        """The shortest game that the side forfeited, or else the shortest that it lost outright."""
        games = driver.store.games
        forfeited = games["forfeiter"] != NOBODY
        forfeiting_side = np.sign((games["forfeiter"] - games["learner"]) % self.rules.num_teams)
        lost = forfeited & (forfeiting_side == side)
        log.lost_by_forfeit = bool(lost.any())
        if not lost.any() and not log.lost_game:
            first_sides_share = learners_scores(games)[0]
            lost = ~forfeited & (first_sides_share == (0.0 if side == 0 else 1.0))
        if lost.any():
            row = np.where(lost, games["public"]["num_moves"], np.inf).argmin(0, keepdims=True)
            names = np.roll([each.name for each in self.lineup], games["learner"][row])
            log.lost_game = record_text(as_game(driver.store.take(row)), names.tolist())


def play_match(one: Entry, many: Entry | Policy, settings: Settings, seed: int) -> list[Pairing]:
    """One entry's team at a table of another's. Two sides of entries get a result each."""
    rules, sides = settings.rules, (one, many)
    mirrored = rules.num_teams == 2 and isinstance(many, Entry)
    recording = Recording() if mirrored else None
    logs = Log(mirrored=mirrored), Log(mirrored=mirrored)
    lineup, seats = list[Policy](), list[Seat]()
    for place in range(rules.num_players):
        side = int(place % rules.num_teams > 0)
        entry = sides[side]
        if not isinstance(entry, Entry):  # a bot, as in `--check`
            lineup.append(entry)
            continue
        entry.logs[one.name, many.name] = logs[side]
        if mirrored:
            entry.logs[many.name, one.name] = logs[side]
        number = sum(seat.entry is entry for seat in seats)
        seats.append(seat_class(entry)(entry, number, logs[side], settings, recording))
        lineup.append(seats[-1])

    match = ContestMatch(rules, tuple(lineup), settings.deals, seed, logs=logs)
    mirror = match.mirror()
    cards = [Scorecard(each, keep=False) for each in ([match, mirror] if mirrored else [match])]
    for first in match.jobs():
        cards[0].add(match.play(first))
        if recording:
            recording.is_replaying = True
            cards[1].add(mirror.play(first))
            recording.is_replaying = False
    for seat in seats:
        seat.finish()
    return [Pairing(card.result(), card.wins.tolist()) for card in cards]
