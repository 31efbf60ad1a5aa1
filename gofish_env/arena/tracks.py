"""What a benchmark finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any

from msgspec import Meta

from gofish_env.arena.results import (
    Result,
    describe_counts,
    describe_settings,
    format_share,
    join_names,
    require,
    share_of,
)
from gofish_env.arena.scoring import Suite, TrackPlan, scoring, suite_named
from gofish_env.arena.statistics import Estimate, between_methods, mean_of, over_seeds
from gofish_env.checks import one_of
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import BaseRules


@dataclass(frozen=True)
class Track:
    """A policy, or a method, on one track of a benchmark.

    Attributes:
        name: Such as "standard-2" or "stranger".
        results: The result of each match.
        suite: The name of the benchmark that it is a track of.
    """

    name: str
    results: Annotated[tuple[Result, ...], Meta(min_length=1)]
    suite: str

    @property
    def score(self) -> Estimate:
        """The mean of the win shares, with its interval.

        On the track "small" of "literature-bench-v2", it is the share of the sets instead.
        """
        return over_seeds(_by_run(self.results, _measure(self)))

    @property
    def held_out(self) -> Estimate | None:
        """The mean win share in the matches with bots that nobody may train with, if it has any."""
        names = suite_of(self).held_out
        return _mean([result for result in self.results if row_name(result) in names])

    @property
    def worst(self) -> Result:
        """The result with the lowest win share."""
        return min(self.results, key=lambda result: result.win_share)

    @property
    def habits(self) -> Any:
        """The mean of each habit over the matches, or None if a saved file lacks them."""
        if not all(result.habits for result in self.results):
            return None
        first = self.results[0].habits
        return type(first)(*(_mean(self.results, attrgetter(f"habits.{n}")) for n in vars(first)))

    @property
    def shipped(self) -> dict[str, Estimate]:
        """By name, the score of each of the package's bots on this track, at full size."""
        scores = suite_of(self).shipped[self.name]["scores"]
        return {bot: Estimate(*score) for bot, score in scores.items()}

    @property
    def champion_habits(self) -> Any:
        """Those of `champion-v1` on this track, at full size. None in "literature-bench-v1"."""
        if not (shares := suite_of(self).shipped[self.name].get("champion_habits")):
            return None
        return scoring(self.results[0].rules).habits(*(each and Estimate(*each) for each in shares))

    def minus(self, other: "Track") -> Estimate:
        """Compare two policies, or two methods.

        Args:
            other: The same track of another benchmark.

        Returns:
            This score minus the other, with a 95% interval over deals and any training seeds.
        """
        one_of("suite", other.suite, [self.suite])
        one_of("track", other.name, [self.name])
        return between_methods(*(_by_run(each.results, _measure(self)) for each in (self, other)))


@dataclass(frozen=True)
class Benchmark:
    """A policy on a frozen suite of tables, opponents and deals.

    Attributes:
        suite: The name to cite, such as "gofish-bench-v1".
        size: "full" or "small".
        tracks: Those that were played.
    """

    suite: str
    size: str
    tracks: Annotated[tuple[Track, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        for track in self.tracks:
            plan = plan_of(track)
            games = plan.games[one_of("size", self.size, plan.games)]
            lineups = tuple((r.against, join_names(r.partners) or None) for r in track.results)
            is_as_planned = all(_is_match_of(result, plan.rules, games) for result in track.results)
            agrees = self.suite == track.suite and lineups == plan.lineups and is_as_planned
            require(agrees, "results", "suite' or 'size")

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
            parts = [f"{track.name}: score {format_share(track.score)}"]
            if track.held_out:
                parts.append(f"held out {format_share(track.held_out)}")
            parts.append(f"worst {worst_row(track)}")
            best, score = max(track.shipped.items(), key=lambda item: item[1])
            parts.append(f"the best bot, {best}, scores {score.mean:.1%}")
            lines.append("; ".join(parts))
        lines.append("; ".join(describe_counts(self.results) + describe_settings(self.results)))
        return "\n".join(lines)


def suite_of(track: Track) -> Suite:
    return suite_named(track.suite)


def plan_of(track: Track) -> TrackPlan:
    plans = suite_of(track).tracks
    return plans[one_of("track", track.name, plans)]


def share_of_points(result: Result) -> Estimate:
    """With two teams, the margin on a scale from 0 to 1. A point that neither scores is shared."""
    most = definition(result.rules).most_points(result.rules)
    return Estimate(*((most + margin) / (2 * most) for margin in result.book_margin))


def row_name(result: Result) -> str:
    """The bot that tells a match from the others of its track."""
    return join_names(result.partners or result.opponents)


def worst_row(track: Track) -> str:
    worst = track.worst
    return (
        f"{_measure(track)(worst).mean:.1%} {'with' if worst.partners else 'v'} {row_name(worst)}"
    )


def _measure(track: Track) -> Callable[[Result], Estimate]:
    return share_of_points if plan_of(track).scores_points else share_of


def _by_run(results: Sequence[Result], figure: Callable[[Result], Any]) -> list[Estimate]:
    """Each run's mean over the matches. A strong seed is strong in all, so seeds come last."""
    runs = zip(*(result.runs or [result] for result in results), strict=True)
    measured = ([each for each in map(figure, run) if each] for run in runs)
    return [mean_of(each) for each in measured if each]


def _mean(results: Sequence[Result], figure: Callable[[Result], Any] = share_of) -> Estimate | None:
    return over_seeds(runs) if (runs := _by_run(results, figure)) else None


def _is_match_of(result: Result, rules: BaseRules, games: int) -> bool:
    """Whether it has these rules, and each run that many games, rounded up to whole deals."""
    extra_games = (result.runs or [result])[0].games - games
    return result.rules == rules and 0 <= extra_games < len(result.by_seat)
