"""What the arena finds. Every interval is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gofish_env.arena.statistics import Estimate
from gofish_env.game.rules import Rules, describe_rules


@dataclass(frozen=True)
class Result:
    """One policy against one table of opponents."""

    policy: str
    opponents: tuple[str, ...]  # from the policy's left
    networks: dict[str, str]  # each network at the table: "sampled" or "argmax"
    rules: Rules
    seed: int
    games: int
    win_share: float
    interval: tuple[float, float]
    book_margin: Estimate  # the policy's books less the mean of the others'
    by_seat: tuple[Estimate, ...]
    variance_saved: float | None  # by replaying deals, beside as many independent games
    asks: int
    hits: int
    table_asks: int  # by all seats
    cut_off: int
    forfeits: int
    illegal_asks: int
    unreadable_replies: int
    opponent_illegal_asks: int
    opponent_unreadable_replies: int

    @property
    def hit_rate(self) -> float:
        """The share of the policy's asks that got cards."""
        return self.hits / max(self.asks, 1)

    @property
    def against(self) -> str:
        return self.opponents[0] if len(set(self.opponents)) == 1 else " + ".join(self.opponents)

    def __str__(self) -> str:
        return (
            f"{self.policy} against {self.against}: win share {self.win_share:.1%} "
            f"({self.interval[0]:.1%} to {self.interval[1]:.1%}) in {self.games:,} games; "
            f"{describe_rules(self.rules)}, seed {self.seed}"
        )


@dataclass(frozen=True)
class Comparison:
    """Two policies on the same deals. `difference` is the first's win share less the second's."""

    results: tuple[Result, Result]
    difference: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Summary:
    """Policies from several training seeds. The interval is over those seeds."""

    results: tuple[Result, ...]
    win_share: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Standing:
    policy: str
    rating: Estimate  # Bradley-Terry on the Elo scale; the field's mean is 0
    worst_opponent: str
    worst_case: Estimate


@dataclass(frozen=True)
class Tournament:
    """`results` has each entrant against a table of each other one; `standings` is best first."""

    results: tuple[Result, ...]
    standings: tuple[Standing, ...]

    def result(self, policy: str, opponent: str) -> Result:
        for result in self.results:
            if (result.policy, result.against) == (policy, opponent):
                return result
        raise ValueError(f"this tournament has no pairing of {policy!r} with {opponent!r}")


Finding: TypeAlias = Result | Comparison | Summary | Tournament


def matches_in(findings: Sequence[Finding]) -> list[Result]:
    return [
        result
        for finding in findings
        for result in ([finding] if isinstance(finding, Result) else finding.results)
    ]
