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

# The counts that a win share must not be read without.
REMARKS = {
    "illegal_asks": "illegal asks",
    "cut_off": "games cut off",
    "forfeits": "games forfeited",
    "calls": "calls",
    "unreadable_replies": "unreadable replies",
    "random_fallbacks": "random fallbacks",
    "opponent_illegal_asks": "opponents' illegal asks",
    "opponent_calls": "opponents' calls",
    "opponent_unreadable_replies": "opponents' unreadable replies",
    "opponent_random_fallbacks": "opponents' random fallbacks",
}
COUNTS = ("games", "asks", "hits", "table_asks", "own_forfeits", *REMARKS)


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
        calls: The replies that it gave as a text policy, those taken from a transcript included.
        opponent_calls: The same count for the opponents.
        habits: In Go Fish, its `Habits`.
        outcomes: How each game ended, if `evaluate` was asked to keep that. Otherwise None.
        own_forfeits: The forfeits that were its own.
        partners: Its partners' names, from its left, unless it had all the seats of its team.
        per_game: In Literature, its "sets" and "wrong_claims" in a game.
        settings: By name, the `settings` of each policy at the table that has any.
        runs: For a method, the result of each seed. Its figures are their means, and its counts
            their sums.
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

    def __post_init__(self) -> None:
        require(self.interval[0] <= self.win_share <= self.interval[1], "win_share", "interval")
        sides = self.rules.num_teams, self.rules.num_players
        require(len(self.by_seat) in sides, "by_seat", "rules")
        require(len(self.outcomes or ()) in (0, self.games), "outcomes", "games")
        for part, whole in ("hits", "asks"), ("cut_off", "games"), ("forfeits", "games"):
            require(vars(self)[part] <= vars(self)[whole], part, whole)

    @property
    def hit_rate(self) -> float:
        """The share of the policy's asks that got cards."""
        return self.hits / max(self.asks, 1)

    @property
    def against(self) -> str:
        """The opponents in one name, such as "memory" or "random + belief"."""
        return joined(self.opponents)

    def __str__(self) -> str:
        means = "".join(f", {n.replace('_', ' ')} {e.mean:.2f}" for n, e in self.per_game.items())
        seeds = f" over {len(self.runs)} training seeds" if self.runs else ""
        share = f"win share {spelt(share_of(self))}{means} in {self.games:,} games{seeds}"
        said = [f"{describe_rules(self.rules)}, seed {self.seed}", *said_counts([self])]
        said += said_terms([self])
        return "; ".join([f"{who(self)} against {self.against}: {share}", *said])


@dataclass(frozen=True)
class Comparison:
    """Two policies, or two methods, on the same deals, unless a policy remembers games.

    Attributes:
        results: Each one's result.
        difference: The first's win share less the second's.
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
        gap = f"{first} less {second}: {self.difference:+.1%} ({low:+.1%} to {high:+.1%})"
        return "\n".join([*map(str, self.results), gap])


@dataclass(frozen=True)
class Summary:
    """Policies from several training seeds, on the same deals unless a policy remembers games.

    Attributes:
        results: Each one's result.
        win_share: The mean of their win shares.
        interval: The 95% interval of that, over the seeds and the deals together.
        method: The sweep's folder, or the policies' names.
    """

    results: Annotated[tuple[Result, ...], Meta(min_length=2)]
    win_share: Share
    interval: tuple[Share, Share]
    method: str = ""

    def __str__(self) -> str:
        mean = f"over {len(self.results)} seeds: {spelt(share_of(self))}"
        return "\n".join([*map(str, self.results), mean])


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
        line = "{}: rating {:+.0f} ({:+.0f} to {:+.0f}); forfeits: {}"
        ratings = [line.format(s.policy, *s.rating, counted(s.forfeits)) for s in self.standings]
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
        gap: The first less the second.
    """

    results: Annotated[tuple[Result, ...], Meta(min_length=4)]
    with_itself: Estimate
    with_strangers: Estimate
    gap: Estimate

    def __post_init__(self) -> None:
        names = dict.fromkeys(result.policy for result in self.results)
        require(list(self.table) == list(product(names, repeat=2)), "results", "policy")
        own = fmean(r.win_share for r in self.results if not r.partners)
        mixed = fmean(r.win_share for r in self.results if r.partners)
        means = self.with_itself.mean, self.with_strangers.mean, self.gap.mean
        require(dist(means, (own, mixed, own - mixed)) < 1e-9, "gap", "results")

    @property
    def table(self) -> dict[tuple[str, str], Estimate]:
        """Each win share, by the names of the policy in one seat and of its partners."""
        return {(r.policy, (r.partners or [r.policy])[0]): share_of(r) for r in self.results}

    def __str__(self) -> str:
        own, mixed, gap = map(spelt, (self.with_itself, self.with_strangers, self.gap))
        means = f"with itself {own}; with strangers {mixed}; gap {gap}"
        return "\n".join([*map(str, self.results), means])


def each_game_once(pairings: Sequence[Result]) -> list[Result]:
    """With two sides on the same deals, A against B and B against A are the same games."""

    def games(r: Result) -> object:
        mirrored = len(r.by_seat) == 2 and r.deals_replayed
        return (frozenset if mirrored else tuple)((r.policy, r.opponents[0]))

    # If a policy does not play them alike, the one with more forfeits stands.
    return list({games(r): r for r in sorted(pairings, key=attrgetter("forfeits"))}.values())


def share_of(result: Result | Summary) -> Estimate:
    return Estimate(result.win_share, *result.interval)


def total(results: Sequence[Result], count: str) -> int | None:
    counts = [getattr(result, count) for result in results]
    return None if None in counts else sum(counts)


def counted(count: int | None) -> str:
    return "not counted" if count is None else f"{count:,}"


def spelt(share: Estimate) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(*share)


def who(result: Result) -> str:
    return f"{result.policy} with {joined(result.partners)}" if result.partners else result.policy


def worth_showing(results: Sequence[Result]) -> list[str]:
    """The counts that are not 0, and for a text policy, its own even if they are."""
    of_text = ("unreadable_replies", "random_fallbacks") if total(results, "calls") else ()
    unremarkable = {name: (0, None) if "calls" in name else (0,) for name in REMARKS}
    return [n for n in REMARKS if n in of_text or total(results, n) not in unremarkable[n]]


def said_counts(results: Sequence[Result], once: Sequence[Result] = ()) -> list[str]:
    """`once` leaves out results that repeat another's games, so that no game is counted twice."""
    of_games = dict.fromkeys(("cut_off", "forfeits"), once or results)
    totals = {name: total(of_games.get(name, results), name) for name in worth_showing(results)}
    return [f"{REMARKS[name]}: {counted(count)}" for name, count in totals.items()]


def said_terms(results: Sequence[Result]) -> list[str]:
    """All that decided these results, beside their tables and seeds."""
    said = []
    for result in results:
        said += [f"{name}: {mode}" for name, mode in result.networks.items()]
        for name, settings in result.settings.items():
            said.append(f"{name}: {', '.join(f'{k}={v!r}' for k, v in settings.items())}")
        if result.on_illegal == "random":
            said.append(f"{result.policy}: illegal asks were replaced by random legal ones")
    return list(dict.fromkeys(said))


def joined(names: Sequence[str]) -> str:
    return names[0] if len(set(names)) == 1 else " + ".join(names)


def require(agrees: bool, name: str, other: str) -> None:
    if not agrees:
        raise ValueError(f"field '{name}' does not agree with field '{other}'")
