"""From the games of a match to its Result, in constant memory unless each outcome is kept."""

from collections import Counter
from typing import Any

import numpy as np

from gofish_env.arena.match import UNITS, Match, Played
from gofish_env.arena.results import GameOutcome, Habits, Result
from gofish_env.arena.statistics import Ratio, Tally
from gofish_env.go_fish import habits

_ASKS = -1
# For each of `Habits`, the places in `Played.habits` of its part and its whole.
_HABITS = (
    (habits.PASSED_IT_OVER, habits.HAD_SURE_HIT),
    (habits.KNOWN_TO_FAIL, _ASKS),
    (habits.GAVE_RANK_AWAY, _ASKS),
    (habits.MOVED_THEN, habits.POND_RAN_DRY),
)


class Scorecard:
    """Games on one deal are not independent, so each deal's mean is one sample."""

    def __init__(self, match: Match, keep_outcomes: bool = False) -> None:
        self.match = match
        players, books = match.rules.num_players, match.rules.deck_size // match.rules.book_size
        self.share = Tally(UNITS * players, 0, 1)
        self.lead = Tally(UNITS * players, -books, books)
        self.seats = [Tally(UNITS, 0, 1) for _ in range(players)]
        self.counts: Counter[str] = Counter()
        self.habits = [Ratio() for _ in _HABITS]
        self.outcomes: list[GameOutcome] | None = [] if keep_outcomes else None

    def add(self, played: Played) -> None:
        """Jobs must come in the order of their deals."""
        if self.outcomes is not None:
            by_deal = np.stack([played.shares.T, played.leads.T], axis=2) / UNITS
            for deal, seats in enumerate(by_deal.tolist(), start=self.share.count):
                self.outcomes += [GameOutcome(deal, seat, *end) for seat, end in enumerate(seats)]
        for ratio, (part, whole) in zip(self.habits, _HABITS, strict=True):
            ratio.add(played.habits[:, part], played.habits[:, whole])
        self.share.add(played.shares.sum(axis=0))
        self.lead.add(played.leads.sum(axis=0))
        for tally, shares in zip(self.seats, played.shares, strict=True):
            tally.add(shares)
        self.counts.update(played.counts)

    def result(self) -> Result:
        match, players = self.match, len(self.seats)
        share = self.share.estimate()
        counts: dict[str, Any] = dict(self.counts)
        # With a fresh deal for each game, and the seats still rotated, these would simply add.
        independent = sum(tally.variance for tally in self.seats) / players**2
        measurable = independent and match.deals_replayed
        return Result(
            policy=match.lineup[0].name,
            opponents=tuple(policy.name for policy in match.lineup[1:]),
            networks={
                policy.name: policy.action_selection
                for policy in match.lineup[::-1]
                if policy.action_selection
            },
            rules=match.rules,
            seed=match.seed,
            games=match.deals * players,
            win_share=share.mean,
            interval=(share.low, share.high),
            book_margin=self.lead.estimate(),
            by_seat=tuple(tally.estimate() for tally in self.seats),
            variance_saved=1 - self.share.variance / independent if measurable else None,
            on_illegal=match.on_illegal,
            deals_replayed=match.deals_replayed,
            habits=Habits(*(ratio.estimate() for ratio in self.habits)),
            outcomes=None if self.outcomes is None else tuple(self.outcomes),
            **counts,
        )
