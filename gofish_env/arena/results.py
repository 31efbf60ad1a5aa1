"""What the arena finds. Every interval is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from gofish_env.arena.statistics import Estimate
from gofish_env.formats import Count
from gofish_env.game.rules import Rules, describe_rules

# These limits are checked when a file is read.
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Difference: TypeAlias = Annotated[float, Meta(ge=-1, le=1)]

REPLACED = "illegal asks were replaced by random legal ones"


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
            as many separate deals. None if the results do not vary, or no deal was replayed.
        asks: Its legal asks.
        hits: Those of its asks that got cards.
        table_asks: The legal asks of all seats.
        cut_off: Games that reached `max_asks`. They are scored by the books laid down.
        forfeits: Games that any seat lost by making 100 illegal asks in a row.
        illegal_asks: Its asks that the rules did not allow.
        unreadable_replies: Its replies, as a text policy, in which no ask was found.
        opponent_illegal_asks: The same count for the other seats.
        opponent_unreadable_replies: The same count for the other seats.
        random_fallbacks: Its turns, as a text policy, on which no reply could be played, so that
            a random legal ask was. None if it was read from a file that lacks the count.
        opponent_random_fallbacks: The same count for the other seats.
        on_illegal: What became of an illegal ask: "refuse", or "random" if a random legal ask
            was played in its place.
        deals_replayed: Whether each deal was played from every seat. If a policy remembers
            games, each game has a new deal instead.
    """

    policy: str
    opponents: tuple[str, ...]
    networks: dict[str, str]
    rules: Rules
    seed: Count
    games: Annotated[int, Meta(ge=1)]
    win_share: Share
    interval: tuple[Share, Share]
    book_margin: Estimate
    by_seat: tuple[Estimate, ...]
    variance_saved: Annotated[float, Meta(le=1)] | None
    asks: Count
    hits: Count
    table_asks: Count
    cut_off: Count
    forfeits: Count
    illegal_asks: Count
    unreadable_replies: Count
    opponent_illegal_asks: Count
    opponent_unreadable_replies: Count
    random_fallbacks: Count | None = 0
    opponent_random_fallbacks: Count | None = 0
    on_illegal: Literal["refuse", "random"] = "refuse"
    deals_replayed: bool = True

    @property
    def hit_rate(self) -> float:
        """The share of the policy's asks that got cards."""
        return self.hits / max(self.asks, 1)

    @property
    def against(self) -> str:
        """The opponents in one name, such as "memory" or "random + belief"."""
        return self.opponents[0] if len(set(self.opponents)) == 1 else " + ".join(self.opponents)

    def __str__(self) -> str:
        mishaps = {
            "games forfeited": self.forfeits,
            "games cut off": self.cut_off,
            "random fallbacks": self.random_fallbacks,
            "opponents' random fallbacks": self.opponent_random_fallbacks,
        }
        notes = [f"; {whose}: {counted(count)}" for whose, count in mishaps.items() if count != 0]
        if self.on_illegal == "random":
            notes.append(f"; {REPLACED}")
        return (
            f"{self.policy} against {self.against}: win share {self.win_share:.1%} "
            f"({self.interval[0]:.1%} to {self.interval[1]:.1%}) in {self.games:,} games; "
            f"{describe_rules(self.rules)}, seed {self.seed}{''.join(notes)}"
        )


@dataclass(frozen=True)
class Comparison:
    """Two policies on the same deals, unless a policy remembers games.

    Attributes:
        results: Each one's result.
        difference: The first's win share less the second's.
        interval: The 95% interval of that, over deals.
    """

    results: tuple[Result, Result]
    difference: Difference
    interval: tuple[Difference, Difference]

    def __str__(self) -> str:
        first, second = (result.policy for result in self.results)
        low, high = self.interval
        gap = f"{first} less {second}: {self.difference:+.1%} ({low:+.1%} to {high:+.1%})"
        return "\n".join([*map(str, self.results), gap])


@dataclass(frozen=True)
class Summary:
    """Policies from several training seeds, on the same deals unless a policy remembers games.

    Attributes:
        results: Each one's result.
        win_share: The mean of their win shares.
        interval: The 95% interval of that, over the seeds and the deals together.
    """

    results: Annotated[tuple[Result, ...], Meta(min_length=2)]
    win_share: Share
    interval: tuple[Share, Share]

    def __str__(self) -> str:
        low, high = self.interval
        mean = f"over {len(self.results)} seeds: {self.win_share:.1%} ({low:.1%} to {high:.1%})"
        return "\n".join([*map(str, self.results), mean])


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

    def __str__(self) -> str:
        ratings = [
            "{}: rating {:+.0f} ({:+.0f} to {:+.0f})".format(standing.policy, *standing.rating)
            for standing in self.standings
        ]
        return "\n".join([*map(str, self.results), *ratings])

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


def counted(count: int | None) -> str:
    return "not counted" if count is None else f"{count:,}"


def matches_in(findings: Sequence[Finding]) -> list[Result]:
    return [
        result
        for finding in findings
        for result in ([finding] if isinstance(finding, Result) else finding.results)
    ]
