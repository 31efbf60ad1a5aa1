"""Results laid out as tables of plain text, for the terminal and every kind of report alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
from gofish_env.arena.tracks import Benchmark, Track, row_name, suite_of, worst_row
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import describe_rules

AnyResult: TypeAlias = Result | Comparison | Tournament | CrossPlay | Benchmark
Kind = TypeVar("Kind")
_DEALING_NOTES = {
    True: "Each deal is played from every seat or side.",
    False: "Where a policy remembers games, each seat has deals of its own.",
}


class Table(NamedTuple):
    title: str
    rows: Sequence[dict[str, str]]  # each cell by its column's heading

    def grid(self) -> list[list[str]]:
        """The headings, and then each row."""
        header = list(dict.fromkeys(name for row in self.rows for name in row))
        return [header, *([row.get(name, "") for name in header] for row in self.rows)]


def give_or_take(share: Estimate) -> str:
    """In percent, with both ends of a lopsided interval. Only an exact figure gets ± 0.0."""
    mean, low, high = (100 * each for each in share)
    if abs(high + low - 2 * mean) > 0.2:
        return f"{mean:.1f} ({low:.1f} to {high:.1f})"
    reach = max(high - mean, mean - low)
    return f"{mean:.1f} ± {max(reach, 0.1) if reach else 0:.1f}"


def matches_in(results: Sequence[AnyResult]) -> list[Result]:
    return [r for each in results for r in ([each] if isinstance(each, Result) else each.results)]


def of_kind(results: Sequence[AnyResult], kind: type[Kind]) -> list[Kind]:
    return [each for each in results if isinstance(each, kind)]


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
    habits = [_players(r) | habit_cells(r.habits, r.rules) for r in (*matches, *beside) if r.habits]
    tables = [*match_tables(matches), Table("Habits (%)", habits)]
    for tournament in of_kind(results, Tournament):
        tables += _tournament_tables(tournament)
    for cross_play in of_kind(results, CrossPlay):
        tables += _cross_play_tables(cross_play)
    if benchmarks := of_kind(results, Benchmark):
        tables += _benchmark_tables(benchmarks)
    tables += [_seeds_table(matches), differences(of_kind(results, Comparison))]
    return [table for table in tables if table.rows]


def footnotes(results: Sequence[AnyResult], with_habits: bool = True) -> list[str]:
    """The method, all that decided the results, and anything that went amiss."""
    tournaments = of_kind(results, Tournament)
    pairings = matches_in(tournaments)
    others = lone_matches(results)
    others += matches_in([each for each in results if isinstance(each, Benchmark | CrossPlay)])
    matches = others + pairings

    notes = _tables_and_seeds(results)
    for benchmark in of_kind(results, Benchmark):
        notes += [
            f"{benchmark.suite}, {benchmark.size} size. A track's figures are means over its "
            "matches. A bot's figures are what it gets at full size.",
            "No other network of the package has trained with or against the held-out bots: "
            f"{', '.join(suite_of(benchmark.tracks[0]).held_out)}.",
        ]
    for tournament in tournaments:
        if far := ", ".join(each.policy for each in tournament.standings if not each.is_anchor):
            notes.append(f"Ratings average 0 without {far}: their pairings are too one-sided.")
    if with_habits:
        notes += [scoring(match.rules).habits_note for match in others if match.habits]
    notes += [_DEALING_NOTES[match.deals_replayed] for match in matches]
    notes += _interval_notes(matches)
    if of_kind(results, CrossPlay):
        notes.append("The gap is that of these policies. Other training seeds may have another.")
        notes.append("A much weaker policy widens the gap, even if there are no conventions.")
    distinct = others + [r for each in tournaments for r in each_game_once(each.results)]
    notes += [f"{phrase.capitalize()}." for phrase in describe_counts(matches, distinct)]
    notes += [f"{phrase}." for phrase in describe_settings(matches)]
    return list(dict.fromkeys(notes))


def _interval_notes(matches: Sequence[Result]) -> Iterator[str]:
    if not any(match.runs for match in matches):
        yield "Intervals are 95%, over deals."
        return
    yield "Intervals are 95%, over deals and training seeds."
    if single_runs := ", ".join(dict.fromkeys(r.policy for r in matches if not r.runs)):
        yield f"For {single_runs}, they cover deals only, in a row and in a difference alike."


def _tables_and_seeds(results: Sequence[AnyResult]) -> list[str]:
    """A benchmark's are fixed by its name."""
    seeds = defaultdict[str, set[int]](set)
    for match in matches_in([each for each in results if not isinstance(each, Benchmark)]):
        for run in match.runs or [match]:
            seeds[f"{describe_rules(run.rules)}; {run.games:,} games a match"].add(run.seed)
    return [
        f"{table}; {'seeds' if len(used) > 1 else 'seed'} {', '.join(map(str, sorted(used)))}."
        for table, used in seeds.items()
    ]


def match_tables(results: Sequence[Result]) -> list[Table]:
    shares = [
        _players(r)
        | _with_interval("Win share", share_of(r))
        | _per_game(r)
        | {_heading(f"{definition(r.rules).points[:-1]} margin"): f"{r.book_margin.mean:+.2f}"}
        | {"Hit rate": f"{r.hit_rate:.1%}"}
        for r in results
    ]
    seats = [
        _players(r) | {f"Seat {seat}": f"{each.mean:.1%}" for seat, each in enumerate(r.by_seat)}
        for r in results
    ]
    return [
        Table("Results", shares),
        Table("By seat", seats),
        _counts_table([(_players(r), [r]) for r in results]),
    ]


def _seeds_table(matches: Sequence[Result]) -> Table:
    rows = [
        {"Method": team_name(r), "Against": r.against, "Seeds": str(len(r.runs))}
        | _with_interval("Win share", share_of(r))
        | {"Each seed": ", ".join(f"{run.win_share:.1%}" for run in r.runs)}
        for r in matches
        if r.runs
    ]
    return Table("Over training seeds", rows)


def differences(comparisons: Sequence[Comparison]) -> Table:
    rows, title = [], "Paired on the same deals"
    for each in comparisons:
        first, second = each.results
        row = {"Policy": team_name(first), "Minus": team_name(second), "Against": first.against}
        difference = Estimate(each.difference, *each.interval)
        rows.append(row | _with_interval("Difference", difference, "+.1%"))
        if (first.seed, first.deals_replayed) != (second.seed, second.deals_replayed):
            title = "Compared, not all paired"
    return Table(f"{title}: differences in win share", rows)


def habit_cells(habits: Any, rules: Any = None) -> dict[str, str]:
    shares = zip(scoring(rules).habit_counts, vars(habits).values(), strict=True)
    return {heading: give_or_take(share) if share else "-" for heading, share in shares}


def _tournament_tables(tournament: Tournament) -> Iterator[Table]:
    rows = [
        {"Policy": s.policy}
        | _with_interval("Rating", s.rating, "+.0f")
        | {"Worst case": give_or_take(s.worst_case), "Against": s.worst_opponent}
        | {"Forfeits": format_count(s.forfeits)}
        for s in tournament.standings
    ]
    yield Table("Standings", rows)
    names = [standing.policy for standing in tournament.standings]
    shares = {(r.policy, r.opponents[0]): share_of(r) for r in tournament.results}
    yield _cross_table("Win share (%) of each row at a table of each column", names, shares)
    if tournament.results[0].per_game:
        yield match_tables(tournament.results)[0]
    yield _counts_table([(_players(r), [r]) for r in tournament.results])


def _cross_play_tables(outcome: CrossPlay) -> Iterator[Table]:
    names = [result.policy for result in outcome.results if not result.partners]
    against = outcome.results[0].against
    title = f"Win share (%) of each row beside copies of each column, against {against}"
    yield _cross_table(title, names, outcome.table)
    yield _counts_table([(_players(r), [r]) for r in outcome.results])
    means = [
        {"": "With itself"} | _with_interval("Win share", outcome.with_itself),
        {"": "With strangers"} | _with_interval("Win share", outcome.with_strangers),
        {"": "Gap"} | _with_interval("Win share", outcome.gap, "+.1%"),
    ]
    yield Table("Cross-play", means)


def _cross_table(
    title: str, names: Sequence[str], shares: Mapping[tuple[str, str], Estimate]
) -> Table:
    cells = {pair: give_or_take(share).replace(" ± ", "±") for pair, share in shares.items()}
    return Table(title, [{"": a} | {b: cells.get((a, b), "-") for b in names} for a in names])


def _benchmark_tables(benchmarks: Sequence[Benchmark]) -> Iterator[Table]:
    tracks = [track for each in benchmarks for track in each.tracks]
    baselines = {track.name: track for track in tracks}  # the last of each name
    yield from map(_track_table, tracks)
    yield _track_habits_table(tracks)
    yield _counts_table([(_label(track), track.results) for track in tracks])
    yield _bots_table(baselines)
    suites = dict.fromkeys(f"{each.suite}, {each.size} size" for each in benchmarks)
    yield Table(f"Scores on {' and '.join(suites)}", list(map(_score_row, tracks)))
    gaps = [
        _label(track)
        | {"Minus": baseline.results[0].policy}
        | _with_interval("Difference", track.minus(baseline), "+.1%")
        for track in tracks
        if (baseline := baselines[track.name]) is not track
    ]
    yield Table("Differences in score", gaps)


def _track_habits_table(tracks: Sequence[Track]) -> Table:
    """The strongest bot's row for a track comes once, after the last policy's."""
    rows = []
    for track in tracks:
        if track.habits:
            rules, strongest = track.results[0].rules, {"Policy": suite_of(track).beside[-1]}
            rows.append(_label(track) | habit_cells(track.habits, rules))
            rows.append(_label(track) | strongest | habit_cells(track.champion_habits, rules))
    return Table("Habits (%)", [row for n, row in enumerate(rows) if row not in rows[n + 1 :]])


def _bots_table(tracks: Mapping[str, Track]) -> Table:
    """A row for each track, or for each bot if that is narrower."""
    by_track, by_bot = [], dict[str, dict[str, str]]()
    for name, track in tracks.items():
        scores = {bot: give_or_take(score) for bot, score in track.shipped.items()}
        by_track.append({"Track": name} | scores)
        for bot, score in scores.items():
            by_bot.setdefault(bot, {"Bot": bot})[name] = score
    return Table("Scores (%) of the bots", max(by_track, list(by_bot.values()), key=len))


def _score_row(track: Track) -> dict[str, str]:
    row = _label(track)
    if runs := track.results[0].runs:
        row["Seeds"] = str(len(runs))
    row |= _with_interval("Score", track.score)
    row["Held out (%)"] = give_or_take(track.held_out) if track.held_out else "-"
    return row | {"Worst row": worst_row(track)}


def _track_table(track: Track) -> Table:
    suite, first = suite_of(track), track.results[0]
    shipped = suite.shipped[track.name]["win_shares"]
    rows = [
        ({"Partners": r.partners[0]} if r.partners else {})
        | {"Against": r.against}
        | _with_interval("Win share", share_of(r))
        | _per_game(r)
        | {bot: f"{own[row_name(r)]:.1%}" for bot, own in shipped.items() if bot in suite.beside}
        for r in track.results
    ]
    title = f"Win shares of {first.policy} on {track.name}, in {first.games:,} games each"
    return Table(title, rows)


def _label(track: Track) -> dict[str, str]:
    return {"Track": track.name, "Policy": track.results[0].policy}


def _counts_table(rows: Sequence[tuple[dict[str, str], Sequence[Result]]]) -> Table:
    """A row for each group of matches in which something is worth showing."""
    names = notable_counts([result for _, results in rows for result in results])
    cells = [
        label | {_heading(COUNT_LABELS[name]): format_count(total(results, name)) for name in names}
        for label, results in rows
        if notable_counts(results)
    ]
    return Table("Counts", cells)


def _players(result: Result) -> dict[str, str]:
    return {"Policy": team_name(result), "Against": result.against}


def _per_game(result: Result) -> dict[str, str]:
    return {_heading(name): f"{each.mean:.2f}" for name, each in result.per_game.items()}


def _with_interval(heading: str, figure: Estimate, style: str = ".1%") -> dict[str, str]:
    mean, low, high = (format(each, style) for each in figure)
    return {heading: mean, "95% interval": f"{low} to {high}"}


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize()
