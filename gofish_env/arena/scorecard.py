"""From the games of a match to its Result, in constant memory unless each game is kept."""

from collections import Counter
from typing import Any

import numpy as np

from gofish_env.arena.match import UNITS, Match, Scores
from gofish_env.arena.results import Result
from gofish_env.arena.scoring import scoring
from gofish_env.arena.statistics import BLOCKS, Ratio, Tally
from gofish_env.engine.definition import definition
from gofish_env.jit.records import Array


class Scorecard:
    """Games on one deal are not independent, so each deal's mean is one sample."""

    def __init__(self, match: Match, keep: bool) -> None:
        self.match, self.keep, self.scoring = match, keep, scoring(match.rules)
        seats, most = match.seats, definition(match.rules).most_points(match.rules)
        self.share, self.lead = Tally(UNITS * seats, 0, 1), Tally(UNITS * seats, -most, most)
        self.seats = [Tally(UNITS, 0, 1) for _ in range(seats)]
        self.per_game = {name: Tally(seats, 0, most) for name in self.scoring.per_game}
        self.habits = {counts: Ratio() for counts in self.scoring.habit_counts.values()}
        self.counts, self.sums = Counter[str](), Counter[str]()
        self.wins = np.zeros(BLOCKS, np.int64)  # in UNITS
        self.kept: list[Array] = []  # each job's `outcomes`

    def add(self, scores: Scores) -> None:
        """Jobs must come in the order of their deals."""
        shares, leads = scores.outcomes.sum(axis=1)
        np.add.at(self.wins, (self.share.count + np.arange(len(shares))) % BLOCKS, shares)
        self.share.add(shares)
        self.lead.add(leads)
        for tally, own in zip(self.seats, scores.outcomes[0], strict=True):
            tally.add(own)
        for name, tally in self.per_game.items():
            tally.add(scores.by_deal[name])
        for (part, whole), ratio in self.habits.items():
            ratio.add(scores.by_deal[part], scores.by_deal[whole])
        self.counts.update(scores.counts)
        self.sums.update({name: int(each.sum()) for name, each in scores.by_deal.items()})
        if self.keep:
            self.kept.append(scores.outcomes.astype(np.int16))

    def result(self) -> Result:
        match, share = self.match, self.share.estimate()
        # A game whose moves are not all asks counts `table_asks` itself.
        asks = {key: self.sums[key] for key in ("asks", "hits", "table_asks") if key in self.sums}
        counts: dict[str, Any] = {**self.counts, **asks}
        # With a fresh deal for each game, and the seats still rotated, these would simply add.
        independent = sum(tally.variance for tally in self.seats) / match.seats**2
        measurable = independent and match.deals_replayed
        habits = [ratio.estimate() for ratio in self.habits.values()]
        return Result(
            **players_of(match),
            rules=match.rules,
            seed=match.seed,
            games=match.games,
            win_share=share.mean,
            interval=(share.low, share.high),
            book_margin=self.lead.estimate(),
            by_seat=tuple(tally.estimate() for tally in self.seats),
            per_game={name: tally.estimate() for name, tally in self.per_game.items()},
            variance_saved=1 - self.share.variance / independent if measurable else None,
            on_illegal=match.on_illegal,
            deals_replayed=match.deals_replayed,
            habits=self.scoring.habits(*habits) if habits else None,
            **counts,
        )

    def outcomes(self) -> Array:
        """[win share | lead, seat, deal] of every game, if they were kept."""
        return np.asarray(np.dstack(self.kept) / UNITS)


def players_of(match: Match) -> dict[str, Any]:
    """The fields of a `Result` that say who played."""
    names, teams = [policy.name for policy in match.lineup], match.rules.num_teams
    players: dict[str, Any] = {}
    for place, policy in enumerate(match.lineup):
        facts = policy.action_selection, dict(policy.settings)
        if players.setdefault(policy.name, facts) != facts:  # Two that differ share a name.
            players[f"{policy.name} ({'opponent' if place % teams else 'partner'})"] = facts
    return {
        "policy": names[0],
        "opponents": tuple(name for place, name in enumerate(names) if place % teams),
        "partners": tuple(names[teams::teams]) if match.has_partners else (),
        "networks": {name: mode for name, (mode, _) in players.items() if mode},
        "settings": {name: settings for name, (_, settings) in players.items() if settings},
    }
