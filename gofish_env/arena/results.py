"""What the arena finds. Every interval is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from math import dist
from operator import attrgetter
from statistics import fmean
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from msgspec import Meta

from gofish_env.arena.statistics import Estimate
from gofish_env.engine.rules import describe_rules
from gofish_env.storage.formats import Count

# These limits are checked when a file is read.
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Difference: TypeAlias = Annotated[float, Meta(ge=-1, le=1)]

_ACTION_SELECTIONS = {
    "sampled": "actions are sampled",
    "argmax": "the most probable action is played",
}
# The counts that a win share must not be read without, and what reports call them.
COUNT_LABELS = {
    "illegal_asks": "illegal asks",
    "cut_off": "games cut off",
    "forfeits": "games forfeited",
    "calls": "calls",
    "replayed_calls": "replayed calls",
    "unreadable_replies": "unreadable replies",
    "random_fallbacks": "random fallbacks",
    "opponent_illegal_asks": "opponents' illegal asks",
    "opponent_calls": "opponents' calls",
    "opponent_replayed_calls": "opponents' replayed calls",
    "opponent_unreadable_replies": "opponents' unreadable replies",
    "opponent_random_fallbacks": "opponents' random fallbacks",
}
COUNTS = ("games", "asks", "hits", "table_asks", "own_forfeits", *COUNT_LABELS)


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
    """One policy, or one method, against one table of opponents.

    With teams, the shares and counts are those of its team. A count is None, as are the habits,
    if it was read from a file that lacks it.

    Attributes:
        policy: Its name.
        opponents: The opponents' names, from its left.
        networks: For each network at the table, whether it was "sampled" or played "argmax".
        rules: The rules played.
        seed: The seed of the match.
        games: Games played.
        win_share: Its mean part of the win. A shared win is split, so an even share is 1/N.
        interval: The 95% interval of that, over deals, and for a method over its seeds too.
        book_margin: Its books, or its sets, less the mean of the opponents'.
        by_seat: Its win share from each seat, or from each side if it has a whole team.
        variance_saved: The share of variance saved by playing each deal from every seat, beside
            as many separate deals. None if the results do not vary, or no deal was replayed.
        asks: Its legal asks.
        hits: Those of its asks that got cards.
        table_asks: The legal asks of all seats.
        cut_off: Games that reached `max_asks`.
        forfeits: Games that any seat lost by making 100 illegal moves in a row.
        illegal_asks: Its moves that the rules did not allow.
        unreadable_replies: Its replies, as a text policy, in which no move was found.
        opponent_illegal_asks: The same count for the opponents.
        opponent_unreadable_replies: The same count for the opponents.
        random_fallbacks: Its turns, as a text policy, on which no reply could be played, so that
            a random legal move was.
        opponent_random_fallbacks: The same count for the opponents.
        on_illegal: What became of an illegal move: "refuse", or "random" if one was put for it.
        deals_replayed: Whether each deal was played from every seat. If a policy remembers
            games, each game has a new deal instead.
        calls: The calls that were made to it, as a text policy. If `replayed_calls` is None, it
            includes those.
        opponent_calls: The same count for the opponents.
        habits: Its `Habits`, or in Literature its team's `literature.Habits`.
        outcomes: How each game ended, if `evaluate` was asked to keep that. Otherwise None.
        own_forfeits: The forfeits that were its own.
        partners: Its partners' names, from its left, unless it had all the seats of its team.
        per_game: In Literature, its "sets" and "wrong_claims" in a game. Those are "sets_given_up"
            if the claimer knew that the other team held some of the set, or else "mistakes".
        settings: By name, the `settings` of each policy at the table that has any.
        runs: For a method, the result of each seed. Its figures are their means, and its counts
            their sums.
        replayed_calls: Its replies that were taken from a transcript, with no call made.
        opponent_replayed_calls: The same count for the opponents.
    """

    policy: str
    opponents: tuple[str, ...]
    networks: dict[str, str]
    rules: Any
    seed: Count
    games: Annotated[int, Meta(ge=1)]
    win_share: Share
    interval: tuple[Share, Share]
    book_margin: Estimate
    by_seat: tuple[Estimate, ...]
    variance_saved: Annotated[float, Meta(ge=-1e9, le=1)] | None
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
    habits: Any = None
    outcomes: tuple[GameOutcome, ...] | None = field(default=None, repr=False)
    own_forfeits: Count | None = None
    partners: tuple[str, ...] = ()
    per_game: dict[str, Estimate] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    runs: "tuple[Result, ...]" = field(default=(), repr=False)
    replayed_calls: Count | None = 0
    opponent_replayed_calls: Count | None = 0

    def __post_init__(self) -> None:
        require(self.interval[0] <= self.win_share <= self.interval[1], "win_share", "interval")
        sides = self.rules.num_teams, self.rules.num_players
        require(len(self.by_seat) in sides, "by_seat", "rules")
        require(len(self.outcomes or ()) in (0, self.games), "outcomes", "games")
        require(self.hits <= self.asks, "hits", "asks")
        require(self.cut_off <= self.games, "cut_off", "games")
        require(self.forfeits <= self.games, "forfeits", "games")

    @property
    def hit_rate(self) -> float:
        """The share of the policy's asks that got cards."""
        return self.hits / max(self.asks, 1)

    @property
    def against(self) -> str:
        """The opponents in one name, such as "memory" or "random + belief"."""
        return join_names(self.opponents)

    def __str__(self) -> str:
        headline = f"{team_name(self)} against {self.against}: "
        headline += f"win share {format_share(share_of(self))}"
        for name, figure in self.per_game.items():
            headline += f", {name.replace('_', ' ')} {figure.mean:.2f}"
        headline += f" in {self.games:,} games"
        if self.runs:
            headline += f" over {len(self.runs)} training seeds"
        table = f"{describe_rules(self.rules)}, seed {self.seed}"
        return "; ".join([headline, table, *describe_counts([self]), *describe_settings([self])])


@dataclass(frozen=True)
class Comparison:
    """Two policies, or two methods, on the same deals, unless a policy remembers games.

    Attributes:
        results: Each one's result.
        difference: The first's win share minus the second's.
        interval: The 95% interval of that, over deals, and over any training seeds.
    """

    results: tuple[Result, Result]
    difference: Difference
    interval: tuple[Difference, Difference]

    def __post_init__(self) -> None:
        gap = self.results[0].win_share - self.results[1].win_share
        require(abs(gap - self.difference) < 1e-9, "difference", "results")

    def __str__(self) -> str:
        first, second = (result.policy for result in self.results)
        low, high = self.interval
        gap = f"{first} minus {second}: {self.difference:+.1%} ({low:+.1%} to {high:+.1%})"
        return "\n".join([*map(str, self.results), gap])


@dataclass(frozen=True)
class Standing:
    """How one entrant did in a tournament.

    Attributes:
        policy: Its name.
        rating: Its Bradley-Terry rating, on the Elo scale.
        worst_opponent: The entrant that it won least against.
        worst_case: Its win share there.
        forfeits: The games that it forfeited, in all its pairings, each counted once.
        is_anchor: Whether it is one of the entrants whose mean rating is 0. All are, but for any
            that win or lose over 99% of their games against the rest.
    """

    policy: str
    rating: Estimate
    worst_opponent: str
    worst_case: Estimate
    forfeits: Count | None = None
    is_anchor: bool = True


@dataclass(frozen=True)
class Tournament:
    """Every entrant against every other.

    Attributes:
        results: Each entrant against a full table of each other one.
        standings: One for each entrant, best first.
    """

    results: tuple[Result, ...]
    standings: tuple[Standing, ...]

    def __post_init__(self) -> None:
        pairs = permutations([standing.policy for standing in self.standings], 2)
        played = [(result.policy, result.opponents[0]) for result in self.results]
        require(sorted(played) == sorted(pairs), "results", "standings")

    def __str__(self) -> str:
        lines = list(map(str, self.results))
        for standing in self.standings:
            rating = "{:+.0f} ({:+.0f} to {:+.0f})".format(*standing.rating)
            forfeits = format_count(standing.forfeits)
            lines.append(f"{standing.policy}: rating {rating}; forfeits: {forfeits}")
        return "\n".join(lines)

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
            if (result.policy, result.opponents[0]) == (policy, opponent):
                return result
        raise ValueError(f"this tournament has no pairing of {policy!r} with {opponent!r}")


@dataclass(frozen=True)
class CrossPlay:
    """Every policy partnered with every other, against one team. Intervals are over deals only.

    Attributes:
        results: Each policy in one seat, beside copies of each policy in turn.
        with_itself: The mean win share of the teams of one policy.
        with_strangers: The mean win share of the mixed teams.
        gap: The first minus the second.
    """

    results: Annotated[tuple[Result, ...], Meta(min_length=4)]
    with_itself: Estimate
    with_strangers: Estimate
    gap: Estimate

    def __post_init__(self) -> None:
        names = dict.fromkeys(result.policy for result in self.results)
        require(list(self.table) == list(product(names, repeat=2)), "results", "policy")
        alone = fmean(r.win_share for r in self.results if not r.partners)
        mixed = fmean(r.win_share for r in self.results if r.partners)
        means = self.with_itself.mean, self.with_strangers.mean, self.gap.mean
        require(dist(means, (alone, mixed, alone - mixed)) < 1e-9, "gap", "results")

    @property
    def table(self) -> dict[tuple[str, str], Estimate]:
        """Each win share, by the names of the policy in one seat and of its partners."""
        return {(r.policy, (r.partners or [r.policy])[0]): share_of(r) for r in self.results}

    def __str__(self) -> str:
        alone, mixed, gap = map(format_share, (self.with_itself, self.with_strangers, self.gap))
        means = f"with itself {alone}; with strangers {mixed}; gap {gap}"
        return "\n".join([*map(str, self.results), means])


def each_game_once(pairings: Sequence[Result]) -> list[Result]:
    """With two sides on the same deals, A against B and B against A are the same games."""
    distinct: dict[object, Result] = {}
    # If a policy does not play them alike, the one with more forfeits is kept.
    for result in sorted(pairings, key=attrgetter("forfeits")):
        names = result.policy, result.opponents[0]
        has_two_sides = len(result.by_seat) == 2
        distinct[(frozenset(names), result.seed) if has_two_sides else names] = result
    return list(distinct.values())


def share_of(result: Result) -> Estimate:
    return Estimate(result.win_share, *result.interval)


def total(results: Sequence[Result], count: str) -> int | None:
    """The sum of one of the `COUNTS`, or None if a result lacks it."""
    counts = [getattr(result, count) for result in results]
    return None if None in counts else sum(counts)


def format_count(count: int | None) -> str:
    return "not counted" if count is None else f"{count:,}"


def format_share(share: Estimate) -> str:
    return f"{share.mean:.1%} ({share.low:.1%} to {share.high:.1%})"


def join_names(names: Sequence[str]) -> str:
    return names[0] if len(set(names)) == 1 else " + ".join(names)


def team_name(result: Result) -> str:
    if result.partners:
        return f"{result.policy} with {join_names(result.partners)}"
    return result.policy


def notable_counts(results: Sequence[Result]) -> list[str]:
    """The counts that are not 0, and for a text policy, its own even if they are."""
    notable = {name for name in COUNT_LABELS if total(results, name) != 0}
    # The earliest files count no calls at all, for any kind of policy.
    notable -= {name for name in ("calls", "opponent_calls") if total(results, name) is None}
    if notable & {"calls", "replayed_calls"}:
        notable |= {"calls", "unreadable_replies", "random_fallbacks"}
    return [name for name in COUNT_LABELS if name in notable]


def describe_counts(results: Sequence[Result], distinct: Sequence[Result] = ()) -> list[str]:
    """`distinct` leaves out results that repeat another's games, so that each game counts once."""
    phrases = []
    for name in notable_counts(results):
        counts_games = distinct and name in ("cut_off", "forfeits")
        count = total(distinct if counts_games else results, name)
        phrases.append(f"{COUNT_LABELS[name]}: {format_count(count)}")
    return phrases


def describe_settings(results: Sequence[Result]) -> list[str]:
    """All that decided these results, beside their tables and seeds."""
    networks = dict.fromkeys(pair for result in results for pair in result.networks.items())
    phrases = [
        f"{names}: {meaning}"
        for selection, meaning in _ACTION_SELECTIONS.items()
        if (names := ", ".join(name for name, own in networks if own == selection))
    ]
    for result in results:
        for name, settings in result.settings.items():
            listed = ", ".join(f"{key}={value!r}" for key, value in settings.items())
            phrases.append(f"{name}: {listed}")
        if result.on_illegal == "random":
            phrases.append(f"{result.policy}: illegal asks were replaced by random legal ones")
    return list(dict.fromkeys(phrases))


def require(agrees: bool, name: str, other: str) -> None:
    if not agrees:
        raise ValueError(f"field '{name}' does not agree with field '{other}'")
