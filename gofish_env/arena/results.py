"""What the arena finds. Every interval is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import Meta

from gofish_env.arena.statistics import Estimate, mean_of
from gofish_env.arena.suite import shipped_scores
from gofish_env.core.formats import Count
from gofish_env.core.rules import describe_rules
from gofish_env.go_fish.rules import Rules

# These limits are checked when a file is read.
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Difference: TypeAlias = Annotated[float, Meta(ge=-1, le=1)]

REPLACED = "illegal asks were replaced by random legal ones"


@dataclass(frozen=True)
class Habits:
    """How a policy asks. Each is a share, or None if there was no occasion for it.

    What is sure is judged from the policy's own hand and from what every player can deduce.

    Attributes:
        sure_hits_passed_over: Of the times that it could ask for a sure hit, those when it did not.
        asks_known_to_fail: Of its asks, those that were sure to miss.
        ranks_given_away: Of its asks, those for a rank that it was not yet known to hold.
        moves_when_pond_runs_dry: Of the games that went on after the pond ran dry, those in which
            it made the first ask with the pond empty.
    """

    sure_hits_passed_over: Estimate | None
    asks_known_to_fail: Estimate | None
    ranks_given_away: Estimate | None
    moves_when_pond_runs_dry: Estimate | None


class GameOutcome(NamedTuple):
    """How one game of a match ended for the policy that was scored.

    Attributes:
        deal: With `seat`, it names the game to `arena_game`.
        seat: The policy's seat.
        win_share: Its part of the win.
        book_margin: Its books less the mean of the others'.
    """

    deal: Count
    seat: Count
    win_share: Share
    book_margin: float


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
        calls: The replies that it gave as a text policy, those taken from a transcript included.
            None if it was read from a file that lacks the count.
        opponent_calls: The same count for the other seats.
        habits: How it asks. None if it was read from a file that lacks them.
        outcomes: How each game ended, if `evaluate` was asked to keep that. Otherwise None.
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
    calls: Count | None = None
    opponent_calls: Count | None = None
    habits: Habits | None = None
    outcomes: tuple[GameOutcome, ...] | None = field(default=None, repr=False)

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
            f"{describe_rules(self.rules)}, seed {self.seed}{_remarks([self])}"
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


@dataclass(frozen=True)
class Track:
    """A policy at one table of the benchmark.

    Attributes:
        name: The table, such as "standard-2".
        results: The result against each opponent.
    """

    name: str
    results: tuple[Result, ...]

    @property
    def score(self) -> Estimate:
        """The mean of the win shares, with its interval."""
        return mean_of([Estimate(result.win_share, *result.interval) for result in self.results])

    @property
    def habits(self) -> Habits:
        """The mean of each habit over the opponents."""
        by_opponent = (vars(result.habits).values() for result in self.results)
        measured = ([each for each in habit if each] for habit in zip(*by_opponent, strict=True))
        return Habits(*(mean_of(shares) if shares else None for shares in measured))

    @property
    def shipped(self) -> dict[str, Estimate]:
        """By name, the score of each of the package's bots on this track, at full size."""
        scores = shipped_scores()[self.name]["scores"]
        return {bot: Estimate(*score) for bot, score in scores.items()}

    @property
    def champion_habits(self) -> Habits:
        """Those of `champion-v1` on this track, at full size."""
        habits = shipped_scores()[self.name]["champion_habits"]
        return Habits(*(share and Estimate(*share) for share in habits))


@dataclass(frozen=True)
class Benchmark:
    """A policy on a frozen suite of tables, opponents and deals.

    Attributes:
        suite: The name to cite, such as "gofish-bench-v1".
        size: "full" or "small".
        tracks: One for each table that was played.
    """

    suite: str
    size: str
    tracks: Annotated[tuple[Track, ...], Meta(min_length=1)]

    @property
    def policy(self) -> str:
        """The name of the policy that was scored."""
        return self.results[0].policy

    @property
    def scores(self) -> dict[str, Estimate]:
        """The score on each track, by its name."""
        return {track.name: track.score for track in self.tracks}

    @property
    def results(self) -> tuple[Result, ...]:
        """Every match, one track after another."""
        return tuple(result for track in self.tracks for result in track.results)

    def __str__(self) -> str:
        lines = [f"{self.policy} on {self.suite}, {self.size} size"]
        for track in self.tracks:
            score = "score {:.1%} ({:.1%} to {:.1%})".format(*track.score)
            best, theirs = max(track.shipped.items(), key=lambda bot: bot[1])
            lines.append(f"{track.name}: {score}; the best bot, {best}, scores {theirs.mean:.1%}")
        return "\n".join(lines) + _remarks(self.results).replace("; ", "\n", 1)


Finding: TypeAlias = Result | Comparison | Summary | Tournament | Benchmark


def counted(count: int | None) -> str:
    return "not counted" if count is None else f"{count:,}"


def total(results: Sequence[Result], count: str) -> int | None:
    counts = [getattr(result, count) for result in results]
    return None if None in counts else sum(counts)


def _remarks(results: Sequence[Result]) -> str:
    """What a win share must not be read without. Each remark starts with a semicolon."""
    labels = {"calls": "calls", "unreadable_replies": "unreadable replies"}
    labels = labels if total(results, "calls") else {}
    labels |= {"forfeits": "games forfeited", "cut_off": "games cut off"}
    labels["random_fallbacks"] = "random fallbacks"
    labels["opponent_random_fallbacks"] = "opponents' random fallbacks"
    totals = {label: total(results, count) for count, label in labels.items()}
    remarks = [f"; {label}: {counted(count)}" for label, count in totals.items() if count != 0]
    return "".join(remarks) + f"; {REPLACED}" * (results[0].on_illegal == "random")


def matches_in(findings: Sequence[Finding]) -> list[Result]:
    return [
        result
        for finding in findings
        for result in ([finding] if isinstance(finding, Result) else finding.results)
    ]
