"""Results laid out as tables of plain text, for the terminal and every kind of report alike.

A row is a dict of cells by heading. Each `_cells` function gives a few, and `|` joins them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias, TypeVar

from gofish_env.arena.results import (
    COUNT_LABELS,
    Comparison,
    CrossPlay,
    Result,
    Tournament,
    describe_counts,
    describe_settings,
    each_game_once,
    format_count,
    notable_counts,
    share_of,
    team_name,
    total,
)
from gofish_env.arena.scoring import scoring
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.tracks import Benchmark, Track, plan_of, row_name, suite_of, worst_row
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import describe_rules

AnyResult: TypeAlias = Result | Comparison | Tournament | CrossPlay | Benchmark
ResultType = TypeVar("ResultType")
_TRACKS_A_TABLE = 5  # as many as fit on a page
_DEALING_NOTES = {
    True: "Each deal is played once from every position.",
    False: "Where a policy remembers games, each seat has deals of its own.",
}


class Role(IntEnum):
    """A command prints its tables in this order, so that it ends with its answer."""

    DETAIL = 0  # only with --details
    SUPPORT = 1
    ANSWER = 2


class Table(NamedTuple):
    title: str
    rows: Sequence[dict[str, str]]  # each cell by its column's heading
    role: Role = Role.ANSWER

    def grid(self) -> list[list[str]]:
        """The headings, and then each row."""
        header = list(dict.fromkeys(name for row in self.rows for name in row))
        return [header, *([row.get(name, "") for name in header] for row in self.rows)]


def give_or_take(share: Estimate, sign: str = "-") -> str:
    """In percent, with both ends of a lopsided interval. Only an exact figure gets ± 0.0."""
    mean, low, high = (100 * each for each in share)
    if abs(high + low - 2 * mean) > 0.2:
        return f"{mean:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"
    half_width = max(high - mean, mean - low)
    return f"{mean:{sign}.1f} ± {max(half_width, 0.1) if half_width else 0:.1f}"


def matches_in(results: Sequence[AnyResult]) -> list[Result]:
    """Every type of result but a match itself has its matches in `results`."""
    return [match for each in results for match in getattr(each, "results", [each])]


def of_type(results: Sequence[AnyResult], result_type: type[ResultType]) -> list[ResultType]:
    return [each for each in results if isinstance(each, result_type)]


def lone_matches(results: Sequence[AnyResult]) -> list[Result]:
    """Those that are part of no larger table, each once. A method is one."""
    found: list[Result] = []
    for each in results:
        if isinstance(each, Result | Comparison):
            found += [result for result in matches_in([each]) if result not in found]
    return found


def tables_for(results: Sequence[AnyResult], beside: Sequence[Result] = ()) -> list[Table]:
    """Every table that these results fill. `beside` are matches whose habits alone are shown."""
    matches = lone_matches(results)
    tables = [*match_tables(matches), _habits_table([*matches, *beside])]
    for tournament in of_type(results, Tournament):
        tables += _tournament_tables(tournament)
    for cross_play in of_type(results, CrossPlay):
        tables += _cross_play_tables(cross_play)
    tables += _benchmark_tables(of_type(results, Benchmark))
    tables += [_seeds_table(matches), _differences_table(of_type(results, Comparison))]
    return [table for table in tables if table.rows]


def paper_table(results: Sequence[AnyResult], methods: Sequence[str]) -> Table:
    """A row for each method and for each difference, and a column for each table of opponents."""
    rows = {method: {"Method": method} for method in methods}
    for match in lone_matches(results):
        rows[match.policy]["Seeds"] = str(len(match.runs) or 1)
        rows[match.policy][f"v {match.against}"] = give_or_take(share_of(match))
    for each in of_type(results, Comparison):
        first, second = each.results
        pair, difference = f"{first.policy} minus {second.policy}", each.difference
        row = rows.setdefault(pair, {"Method": pair})
        row[f"v {first.against}"] = give_or_take(Estimate(difference, *each.interval), "+")
    return Table("Win share (%), with 95% intervals", list(rows.values()))


def footnotes(results: Sequence[AnyResult], with_habits: bool = True) -> list[str]:
    """The method, all that decided the results, and anything that went amiss."""
    tournaments = of_type(results, Tournament)
    pairings = matches_in(tournaments)
    others = lone_matches(results)
    others += matches_in([each for each in results if isinstance(each, Benchmark | CrossPlay)])
    matches = others + pairings

    notes = _tables_and_seeds(results)
    for benchmark in of_type(results, Benchmark):
        notes += _benchmark_notes(benchmark)
    for tournament in tournaments:
        outliers = ", ".join(each.policy for each in tournament.standings if not each.is_anchor)
        if outliers:
            notes.append(f"Ratings average 0 without {outliers}: their pairings are too one-sided.")
    if with_habits:
        notes += [scoring(match.rules).habits_note for match in others if match.habits]
    notes += [_DEALING_NOTES[match.deals_replayed] for match in matches]
    notes += _interval_notes(matches)
    if of_type(results, CrossPlay):
        notes.append("The gap is that of these policies. Other training seeds may have another.")
        notes.append("A much weaker policy widens the gap, even if there are no conventions.")
    distinct = others + [match for each in tournaments for match in each_game_once(each.results)]
    notes += [f"{phrase.capitalize()}." for phrase in describe_counts(matches, distinct)]
    notes += [f"{phrase}." for phrase in describe_settings(matches)]
    return list(dict.fromkeys(notes))


def _benchmark_notes(benchmark: Benchmark) -> Iterator[str]:
    yield (
        f"{benchmark.suite}, {benchmark.size} size. "
        "A track's score is the mean win share over its matches."
    )
    if benchmark.size != "full":
        yield "The bots' scores are from the full size."
    for track in benchmark.tracks:
        if plan_of(track).scores_points:
            points = definition(plan_of(track).rules).points
            yield f"On {track.name}, the score is the share of the {points}, and not of the wins."
        if track.held_out:
            yield (
                "The package's own bots never trained with or against the held-out bots: "
                f"{', '.join(suite_of(track).held_out)}."
            )


def _interval_notes(matches: Sequence[Result]) -> Iterator[str]:
    if not any(match.runs for match in matches):
        yield "Intervals are 95%, over deals."
        return
    yield "Intervals are 95%, over deals and training seeds."
    if single_runs := ", ".join(dict.fromkeys(match.policy for match in matches if not match.runs)):
        yield f"For {single_runs}, they cover deals only, in a row and in a difference alike."


def _tables_and_seeds(results: Sequence[AnyResult]) -> list[str]:
    """A benchmark's are fixed by its name."""
    seeds = defaultdict[str, set[int]](set)
    for match in matches_in([each for each in results if not isinstance(each, Benchmark)]):
        for run in match.runs or [match]:
            table = f"Rules: {describe_rules(run.rules)}. Each match has {run.games:,} games"
            seeds[table].add(run.seed)
    return [
        f"{table}, dealt from seed{'s' * (len(used) > 1)} {', '.join(map(str, sorted(used)))}."
        for table, used in seeds.items()
    ]


def match_tables(matches: Sequence[Result]) -> list[Table]:
    return [_results_table(matches), _seats_table(matches), _match_counts_table(matches)]


def _results_table(matches: Sequence[Result]) -> Table:
    rows = []
    for match in matches:
        row = _player_cells(match) | _share_cells(match)
        point = definition(match.rules).points.removesuffix("s")
        row[_heading(f"{point} margin")] = f"{match.book_margin.mean:+.2f}"
        rows.append(row | {"Hit rate": f"{match.hit_rate:.1%}"})
    return Table("Results", rows)


def _seats_table(matches: Sequence[Result]) -> Table:
    rows = []
    for match in matches:
        shares = {f"Seat {seat}": f"{share.mean:.1%}" for seat, share in enumerate(match.by_seat)}
        rows.append(_player_cells(match) | shares)
    return Table("By seat", rows, Role.DETAIL)


def _habits_table(matches: Sequence[Result]) -> Table:
    measured = [match for match in matches if match.habits]
    rows = [_player_cells(match) | habit_cells(match.habits, match.rules) for match in measured]
    return Table("Habits (%)", rows, Role.DETAIL)


def _seeds_table(matches: Sequence[Result]) -> Table:
    rows = [
        {"Method": team_name(match), "Against": match.against, "Seeds": str(len(match.runs))}
        | {"Each seed": ", ".join(f"{run.win_share:.1%}" for run in match.runs)}
        for match in matches
        if match.runs
    ]
    return Table("Win share of each training seed", rows, Role.SUPPORT)


def _differences_table(comparisons: Sequence[Comparison]) -> Table:
    rows, title = [], "Paired on the same deals"
    for each in comparisons:
        first, second = each.results
        row = {"Policy": team_name(first), "Minus": team_name(second), "Against": first.against}
        difference = Estimate(each.difference, *each.interval)
        rows.append(row | _interval_cells("Difference", difference, "+.1%"))
        if (first.seed, first.deals_replayed) != (second.seed, second.deals_replayed):
            title = "Compared, not all paired"
    return Table(f"{title}: differences in win share", rows)


def habit_cells(habits: Any, rules: Any = None) -> dict[str, str]:
    shares = zip(scoring(rules).habit_counts, vars(habits).values(), strict=True)
    return {heading: give_or_take(share) if share else "-" for heading, share in shares}


def _tournament_tables(tournament: Tournament) -> Iterator[Table]:
    rows = [
        {"Policy": standing.policy}
        | _interval_cells("Rating", standing.rating, "+.0f")
        | {"Worst case": give_or_take(standing.worst_case), "Against": standing.worst_opponent}
        | {"Forfeits": format_count(standing.forfeits)}
        for standing in tournament.standings
    ]
    yield Table("Standings", rows)
    names = [standing.policy for standing in tournament.standings]
    shares = {(match.policy, match.opponents[0]): share_of(match) for match in tournament.results}
    yield _cross_table("Win share (%) of each row at a table of each column", names, shares)
    if tournament.results[0].per_game:
        yield _results_table(tournament.results)._replace(role=Role.DETAIL)
    yield _match_counts_table(tournament.results)


def _cross_play_tables(outcome: CrossPlay) -> Iterator[Table]:
    names = [result.policy for result in outcome.results if not result.partners]
    against = outcome.results[0].against
    title = f"Win share (%) of each row beside copies of each column, against {against}"
    yield _cross_table(title, names, outcome.table)
    yield _match_counts_table(outcome.results)
    means = [
        {"": "With itself"} | _interval_cells("Win share", outcome.with_itself),
        {"": "With strangers"} | _interval_cells("Win share", outcome.with_strangers),
        {"": "Gap"} | _interval_cells("Win share", outcome.gap, "+.1%"),
    ]
    yield Table("Cross-play", means)


def _cross_table(
    title: str, names: Sequence[str], shares: Mapping[tuple[str, str], Estimate]
) -> Table:
    cells = {pair: give_or_take(share).replace(" ± ", "±") for pair, share in shares.items()}
    rows = [{"": a} | {b: cells.get((a, b), "-") for b in names} for a in names]
    return Table(title, rows, Role.SUPPORT)


def _benchmark_tables(benchmarks: Sequence[Benchmark]) -> Iterator[Table]:
    tracks = [track for each in benchmarks for track in each.tracks]
    yield from map(_track_table, tracks)
    yield _track_habits_table(tracks)
    yield _counts_table([(_track_cells(track), track.results) for track in tracks])
    yield Table("Each track", list(map(_score_row, tracks)), Role.SUPPORT)
    yield from scoreboards(benchmarks)


def with_baselines(
    benchmarks: Sequence[Benchmark],
) -> Iterator[tuple[list[Benchmark], dict[str, Track]]]:
    """The reports of each suite and size, and by name each track of the last one that has it."""
    for suite, size in dict.fromkeys((each.suite, each.size) for each in benchmarks):
        reports = [each for each in benchmarks if (each.suite, each.size) == (suite, size)]
        yield reports, {track.name: track for each in reports for track in each.tracks}


def scoreboards(benchmarks: Sequence[Benchmark]) -> Iterator[Table]:
    """A column for each track. The rows are the bots, the policies, and each minus the last."""
    for reports, by_name in with_baselines(benchmarks):
        suite, size, baselines = reports[0].suite, reports[0].size, list(by_name.values())
        for first in range(0, len(baselines), _TRACKS_A_TABLE):
            rows = _scoreboard_rows(reports, baselines[first : first + _TRACKS_A_TABLE])
            yield Table(f"Scores (%) on {suite}, {size} size, with 95% intervals", rows)


def _scoreboard_rows(
    reports: Sequence[Benchmark], baselines: Sequence[Track]
) -> list[dict[str, str]]:
    """`baselines` are the tracks to show, each from the last report that has it."""
    rows = [
        {"Policy": f"{bot} (bot)"} | {t.name: give_or_take(t.shipped[bot]) for t in baselines}
        for bot in suite_of(baselines[0]).beside
    ]
    by_name, gaps = {track.name: track for track in baselines}, list[dict[str, str]]()
    for report in reports:
        tracks, seeds = [t for t in report.tracks if t.name in by_name], report.results[0].runs
        name = f"{report.policy} ({len(seeds)} seeds)" if seeds else report.policy
        rows.append({"Policy": name} | {t.name: give_or_take(t.score) for t in tracks})
        own_gaps: dict[str, dict[str, str]] = {}
        for track in tracks:
            if (baseline := by_name[track.name]) is not track:
                pair = f"{report.policy} minus {baseline.results[0].policy}"
                row = own_gaps.setdefault(pair, {"Policy": pair})
                row[track.name] = give_or_take(track.minus(baseline), "+")
        gaps += own_gaps.values()
    return [row for row in rows + gaps if len(row) > 1]


def _track_habits_table(tracks: Sequence[Track]) -> Table:
    """The strongest bot's row for a track comes once, after the last policy's."""
    rows = []
    for track in tracks:
        if track.habits:
            rules, strongest = track.results[0].rules, {"Policy": suite_of(track).beside[-1]}
            rows.append(_track_cells(track) | habit_cells(track.habits, rules))
            if habits := track.champion_habits:
                rows.append(_track_cells(track) | strongest | habit_cells(habits, rules))
    return Table(
        "Habits (%)", [row for n, row in enumerate(rows) if row not in rows[n + 1 :]], Role.DETAIL
    )


def _score_row(track: Track) -> dict[str, str]:
    row = _track_cells(track)
    if runs := track.results[0].runs:
        row["Seeds"] = str(len(runs))
    row |= _interval_cells("Score", track.score)
    row["v held-out bots (%)"] = give_or_take(track.held_out) if track.held_out else "-"
    return row | {"Worst row": worst_row(track)}


def _track_table(track: Track) -> Table:
    suite, rows = suite_of(track), []
    for match in track.results:
        row = {"Partners": match.partners[0]} if match.partners else {}
        row |= {"Against": match.against} | _share_cells(match)
        for bot, shares in suite.shipped[track.name]["win_shares"].items():
            if bot in suite.beside:
                row[bot] = f"{shares[row_name(match)]:.1%}"
        rows.append(row)
    first = track.results[0]
    title = f"Win shares of {first.policy} on {track.name}, in {first.games:,} games each"
    return Table(title, rows, Role.DETAIL)


def _track_cells(track: Track) -> dict[str, str]:
    return {"Track": track.name, "Policy": track.results[0].policy}


def _match_counts_table(matches: Sequence[Result]) -> Table:
    return _counts_table([(_player_cells(match), [match]) for match in matches])


def _counts_table(rows: Sequence[tuple[dict[str, str], Sequence[Result]]]) -> Table:
    """A row for each group of matches in which something is worth showing."""
    names = notable_counts([result for _, results in rows for result in results])
    cells = [
        label | {_heading(COUNT_LABELS[name]): format_count(total(results, name)) for name in names}
        for label, results in rows
        if notable_counts(results)
    ]
    return Table("Counts", cells, Role.SUPPORT)


def _player_cells(result: Result) -> dict[str, str]:
    return {"Policy": team_name(result), "Against": result.against}


def _share_cells(result: Result) -> dict[str, str]:
    """The win share, and any means for a game, such as its sets."""
    means = {_heading(name): f"{figure.mean:.2f}" for name, figure in result.per_game.items()}
    return _interval_cells("Win share", share_of(result)) | means


def _interval_cells(heading: str, figure: Estimate, style: str = ".1%") -> dict[str, str]:
    mean, low, high = (format(each, style) for each in figure)
    return {heading: mean, "95% interval": f"{low} to {high}"}


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize()
