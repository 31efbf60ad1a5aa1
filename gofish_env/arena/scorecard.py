"""From the games of a match to its Result, in constant memory unless each game is kept."""

from collections import Counter
from typing import Any

import numpy as np

from gofish_env.arena.match import UNITS, Match, Scores
from gofish_env.arena.results import Result
from gofish_env.arena.scoring import scoring
from gofish_env.arena.statistics import BLOCKS, Ratio
from gofish_env.engine.definition import definition
from gofish_env.jit.records import Array


class Scorecard:
    """Games on one deal are not independent, so each deal's mean is one sample."""

    def __init__(self, match: Match, keep: bool) -> None:
        self.match, self.keep = match, keep
        self.scoring = scoring(match.rules)
        most_points = definition(match.rules).most_points(match.rules)
        self.share, self.lead = Ratio(), Ratio(-most_points, most_points)
        self.by_seat = [Ratio() for _ in range(match.seats)]
        self.per_game = {name: Ratio(0, most_points) for name in self.scoring.per_game}
        self.habits = {counts: Ratio() for counts in self.scoring.habit_counts.values()}
        self.counts = Counter[str]()
        self.wins = np.zeros(BLOCKS, np.int64)  # in UNITS
        self.kept: list[Array] = []  # each job's `outcomes`

    def add(self, scores: Scores) -> None:
        """Jobs must come in the order of their deals."""
        seats = self.match.seats
        shares, leads = scores.outcomes.sum(axis=1)
        np.add.at(self.wins, (self.share.count + np.arange(len(shares))) % BLOCKS, shares)
        self.share.add(shares, UNITS * seats)
        self.lead.add(leads, UNITS * seats)
        for ratio, seat_shares in zip(self.by_seat, scores.outcomes[0], strict=True):
            ratio.add(seat_shares, UNITS)
        for name, ratio in self.per_game.items():
            ratio.add(scores.by_deal[name], seats)
        for (part, whole), ratio in self.habits.items():
            ratio.add(scores.by_deal[part], scores.by_deal[whole])
        self.counts.update(scores.counts)
        if self.keep:
            self.kept.append(scores.outcomes.astype(np.int16))

    def result(self) -> Result:
        match, share = self.match, self.share.estimate()
        counts: dict[str, Any] = dict(self.counts)
        # With a fresh deal for each game, and the seats still rotated, these would simply add.
        independent = sum(ratio.variance for ratio in self.by_seat) / match.seats**2
        measurable = independent and match.deals_replayed
        habits = [ratio.estimate() if ratio.whole else None for ratio in self.habits.values()]
        return Result(
            **players_of(match),
            rules=match.rules,
            seed=match.seed,
            games=match.games,
            win_share=share.mean,
            interval=(share.low, share.high),
            book_margin=self.lead.estimate(),
            by_seat=tuple(ratio.estimate() for ratio in self.by_seat),
            per_game={name: ratio.estimate() for name, ratio in self.per_game.items()},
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
