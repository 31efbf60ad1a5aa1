"""What the arena finds. Every interval is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gofish_env.arena.statistics import Estimate
from gofish_env.game.rules import Rules, describe_rules


@dataclass(frozen=True)
class Result:
    """One policy against one table of opponents.

    Attributes:
        policy: Its name.
        opponents: The others' names, from its left.
        networks: For each network at the table, whether it was "sampled" or played "argmax".
        rules: The rules played.
        seed: The seed of the match.
        games: Games played.
        win_share: Its mean part of the win. A shared win is split, so an even share is 1/N.
        interval: The 95% interval of that, over deals.
        book_margin: Its books less the mean of the others'.
        by_seat: Its win share from each seat.
        variance_saved: The share of variance saved by playing each deal from every seat, beside
            as many separate deals. None if the results do not vary.
        asks: Its legal asks.
        hits: Those of its asks that got cards.
        table_asks: The legal asks of all seats.
        cut_off: Games that reached `max_asks`. They are scored by the books laid down.
        forfeits: Games that any seat lost by making 100 illegal asks in a row.
        illegal_asks: Its asks that the rules did not allow.
        unreadable_replies: Its replies, as a text policy, in which no ask was found.
        opponent_illegal_asks: The same count for the other seats.
        opponent_unreadable_replies: The same count for the other seats.
    """

    policy: str
    opponents: tuple[str, ...]
    networks: dict[str, str]
    rules: Rules
    seed: int
    games: int
    win_share: float
    interval: tuple[float, float]
    book_margin: Estimate
    by_seat: tuple[Estimate, ...]
    variance_saved: float | None
    asks: int
    hits: int
    table_asks: int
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
        """The opponents in one name, such as "memory" or "random + belief"."""
        return self.opponents[0] if len(set(self.opponents)) == 1 else " + ".join(self.opponents)

    def __str__(self) -> str:
        return (
            f"{self.policy} against {self.against}: win share {self.win_share:.1%} "
            f"({self.interval[0]:.1%} to {self.interval[1]:.1%}) in {self.games:,} games; "
            f"{describe_rules(self.rules)}, seed {self.seed}"
        )


@dataclass(frozen=True)
class Comparison:
    """Two policies on the same deals.

    Attributes:
        results: Each one's result.
        difference: The first's win share less the second's.
        interval: The 95% interval of that, over deals.
    """

    results: tuple[Result, Result]
    difference: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Summary:
    """Policies from several training seeds, on the same deals.

    Attributes:
        results: Each one's result.
        win_share: The mean of their win shares.
        interval: The 95% interval of that, over the seeds and the deals together.
    """

    results: tuple[Result, ...]
    win_share: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Standing:
    """How one entrant did in a tournament.

    Attributes:
        policy: Its name.
        rating: Its Bradley-Terry rating, on the Elo scale. The entrants' mean is 0.
        worst_opponent: The entrant that it won least against.
        worst_case: Its win share there.
    """

    policy: str
    rating: Estimate
    worst_opponent: str
    worst_case: Estimate


@dataclass(frozen=True)
class Tournament:
    """Every entrant against every other.

    Attributes:
        results: Each entrant against a full table of each other one.
        standings: One for each entrant, best first.
    """

    results: tuple[Result, ...]
    standings: tuple[Standing, ...]

    def result(self, policy: str, opponent: str) -> Result:
        """Find one pairing.

        Args:
            policy: The name of the entrant that sat alone.
            opponent: The name of the entrant in the other seats.

        Returns:
            That match's result.

        Raises:
            ValueError: If there is no such pairing.
        """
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
