"""Results laid out as tables of plain text, for the terminal and every kind of report alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from gofish_env.arena.methods import pooled
from gofish_env.arena.results import (
    REMARKS,
    Comparison,
    CrossPlay,
    Result,
    Summary,
    Tournament,
    counted,
    each_game_once,
    said_counts,
    said_terms,
    share_of,
    total,
    who,
    worth_showing,
)
from gofish_env.arena.scoring import scoring
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.tracks import Benchmark, Track, row_name, suite_of, worst_row
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import describe_rules

AnyResult: TypeAlias = Result | Comparison | Summary | Tournament | CrossPlay | Benchmark
Kind = TypeVar("Kind")
_HOW_DEALT = {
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
        if isinstance(each, Summary):
            each = pooled(each.results, each.method or ", ".join(r.policy for r in each.results))
        if isinstance(each, Result | Comparison):
            found += [result for result in matches_in([each]) if result not in found]
    return found


def tables_for(results: Sequence[AnyResult], beside: Sequence[Result] = ()) -> list[Table]:
    """`beside` are matches whose habits alone are shown."""
    matches = lone_matches(results)
    habits = [_pair(r) | habit_cells(r.habits, r.rules) for r in (*matches, *beside) if r.habits]
    by_seed = [
        {"Method": who(r), "Against": r.against, "Seeds": str(len(r.runs))}
        | _spanned("Win share", share_of(r))
        | {"Each seed": ", ".join(f"{run.win_share:.1%}" for run in r.runs)}
        for r in matches
        if r.runs
    ]
    tables = [*match_tables(matches), Table("Habits (%)", habits)]
    tables += [table for each in of_kind(results, Tournament) for table in _tournament(each)]
    tables += [table for each in of_kind(results, CrossPlay) for table in _cross_play(each)]
    if benchmarks := of_kind(results, Benchmark):
        tables += _benchmarks(benchmarks)
    tables += [Table("Over training seeds", by_seed), differences(of_kind(results, Comparison))]
    return [table for table in tables if table.rows]


def footnotes(results: Sequence[AnyResult], with_habits: bool = True) -> list[str]:
    """The method, all that decided the results, and anything that went amiss."""
    notes, tournaments = _tables_and_seeds(results), of_kind(results, Tournament)
    for each in of_kind(results, Benchmark):
        notes += [
            f"{each.suite}, {each.size} size. A track's figures are means over its matches. "
            "A bot's figures are what it gets at full size.",
            "No other network of the package has trained with or against the held-out bots: "
            f"{', '.join(suite_of(each.tracks[0]).held_out)}.",
        ]
    for tournament in tournaments:
        if far := ", ".join(each.policy for each in tournament.standings if not each.is_anchor):
            notes.append(f"Ratings average 0 without {far}: their pairings are too one-sided.")
    wholes = [each for each in results if isinstance(each, Benchmark | CrossPlay)]
    others = lone_matches(results) + matches_in(wholes)
    matches = others + matches_in(tournaments)
    notes += [scoring(r.rules).habits_note for r in others if r.habits and with_habits]
    notes += [_HOW_DEALT[match.deals_replayed] for match in matches]
    has_seeds = any(match.runs for match in matches)
    notes.append(f"Intervals are 95%, over deals{' and training seeds' if has_seeds else ''}.")
    if has_seeds and (lone := ", ".join({r.policy: 0 for r in matches if not r.runs})):
        notes.append(f"For {lone}, they cover deals only, in a row and in a difference alike.")
    if of_kind(results, CrossPlay):
        notes.append("The gap is that of these policies. Other training seeds may have another.")
        notes.append("A much weaker policy widens the gap, even if there are no conventions.")
    once = others + [r for each in tournaments for r in each_game_once(each.results)]
    notes += [f"{each.capitalize()}." for each in said_counts(matches, once)]
    notes += [f"{each}." for each in said_terms(matches)]
    return list(dict.fromkeys(notes))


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
        _pair(r)
        | _spanned("Win share", share_of(r))
        | _per_game(r)
        | {_heading(f"{definition(r.rules).points[:-1]} margin"): f"{r.book_margin.mean:+.2f}"}
        | {"Hit rate": f"{r.hit_rate:.1%}"}
        for r in results
    ]
    seats = [
        _pair(r) | {f"Seat {seat}": f"{each.mean:.1%}" for seat, each in enumerate(r.by_seat)}
        for r in results
    ]
    return [
        Table("Results", shares),
        Table("By seat", seats),
        _counts([(_pair(r), [r]) for r in results]),
    ]


def differences(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        {"Policy": who(first), "Minus": who(second), "Against": first.against}
        | _spanned("Difference", Estimate(each.difference, *each.interval), "+.1%")
        for each in comparisons
        for first, second in [each.results]
    ]
    deals = [{(r.seed, r.deals_replayed) for r in each.results} for each in comparisons]
    paired = all(len(each) == 1 for each in deals)
    how = "Paired on the same deals" if paired else "Compared, not all paired"
    return Table(f"{how}: differences in win share", rows)


def habit_cells(habits: Any, rules: Any = None) -> dict[str, str]:
    shares = zip(scoring(rules).habit_counts, vars(habits).values(), strict=True)
    return {heading: give_or_take(share) if share else "-" for heading, share in shares}


def _tournament(tournament: Tournament) -> Iterator[Table]:
    rows = [
        {"Policy": s.policy}
        | _spanned("Rating", s.rating, "+.0f")
        | {"Worst case": give_or_take(s.worst_case), "Against": s.worst_opponent}
        | {"Forfeits": counted(s.forfeits)}
        for s in tournament.standings
    ]
    yield Table("Standings", rows)
    names = [standing.policy for standing in tournament.standings]
    shares = {(r.policy, r.opponents[0]): share_of(r) for r in tournament.results}
    yield _square("Win share (%) of each row at a table of each column", names, shares)
    if tournament.results[0].per_game:
        yield match_tables(tournament.results)[0]
    yield _counts([(_pair(r), [r]) for r in tournament.results])


def _cross_play(outcome: CrossPlay) -> Iterator[Table]:
    names = [result.policy for result in outcome.results if not result.partners]
    against = outcome.results[0].against
    title = f"Win share (%) of each row beside copies of each column, against {against}"
    yield _square(title, names, outcome.table)
    yield _counts([(_pair(r), [r]) for r in outcome.results])
    means = [
        {"": "With itself"} | _spanned("Win share", outcome.with_itself),
        {"": "With strangers"} | _spanned("Win share", outcome.with_strangers),
        {"": "Gap"} | _spanned("Win share", outcome.gap, "+.1%"),
    ]
    yield Table("Cross-play", means)


def _square(title: str, names: Sequence[str], shares: Mapping[tuple[str, str], Estimate]) -> Table:
    cells = {pair: give_or_take(share).replace(" ± ", "±") for pair, share in shares.items()}
    return Table(title, [{"": a} | {b: cells.get((a, b), "-") for b in names} for a in names])


def _benchmarks(benchmarks: Sequence[Benchmark]) -> Iterator[Table]:
    tracks = [track for each in benchmarks for track in each.tracks]
    yield from map(_track, tracks)
    habits, scores, gaps, firsts = [], [], [], dict[str, Track]()
    for track in tracks:
        label, rules = _label(track), track.worst.rules
        if track.habits:
            best = {"Policy": suite_of(track).beside[-1]}
            habits.append(label | habit_cells(track.habits, rules))
            habits.append(label | best | habit_cells(track.champion_habits, rules))
        seeds = {"Seeds": str(len(track.worst.runs))} if track.worst.runs else {}
        held_out = {"Held out (%)": give_or_take(track.held_out) if track.held_out else "-"}
        worst = {"Worst row": worst_row(track)}
        scores.append(label | seeds | _spanned("Score", track.score) | held_out | worst)
        if (first := firsts.setdefault(track.name, track)) is not track:
            minus = {"Minus": first.worst.policy}
            gaps.append(label | minus | _spanned("Difference", track.minus(first), "+.1%"))
    yield Table("Habits (%)", [row for n, row in enumerate(habits) if row not in habits[n + 1 :]])
    yield _counts([(_label(track), track.results) for track in tracks])
    by_track = [
        {"Track": name} | {bot: give_or_take(score) for bot, score in track.shipped.items()}
        for name, track in firsts.items()
    ]
    bots = Table("Scores (%) of the bots", by_track)
    yield max(bots, _transposed(bots, "Bot"), key=lambda table: len(table.rows))  # the narrower
    suites = dict.fromkeys(f"{each.suite}, {each.size} size" for each in benchmarks)
    yield Table(f"Scores on {' and '.join(suites)}", scores)
    yield Table("Differences in score", gaps)


def _track(track: Track) -> Table:
    suite, first = suite_of(track), track.results[0]
    shipped = suite.shipped[track.name]["win_shares"]
    rows = [
        ({"Partners": r.partners[0]} if r.partners else {})
        | {"Against": r.against}
        | _spanned("Win share", share_of(r))
        | _per_game(r)
        | {bot: f"{own[row_name(r)]:.1%}" for bot, own in shipped.items() if bot in suite.beside}
        for r in track.results
    ]
    title = f"Win shares of {first.policy} on {track.name}, in {first.games:,} games each"
    return Table(title, rows)


def _label(track: Track) -> dict[str, str]:
    return {"Track": track.name, "Policy": track.results[0].policy}


def _transposed(table: Table, corner: str) -> Table:
    (_, *header), *rows = zip(*table.grid(), strict=True)
    return Table(table.title, [dict(zip([corner, *header], row, strict=True)) for row in rows])


def _counts(rows: Sequence[tuple[dict[str, str], Sequence[Result]]]) -> Table:
    """A row for each group of matches in which something is worth showing."""
    names = worth_showing([result for _, results in rows for result in results])
    cells = [
        label | {_heading(REMARKS[name]): counted(total(results, name)) for name in names}
        for label, results in rows
        if worth_showing(results)
    ]
    return Table("Counts", cells)


def _pair(result: Result) -> dict[str, str]:
    return {"Policy": who(result), "Against": result.against}


def _per_game(result: Result) -> dict[str, str]:
    return {_heading(name): f"{each.mean:.2f}" for name, each in result.per_game.items()}


def _spanned(heading: str, figure: Estimate, style: str = ".1%") -> dict[str, str]:
    mean, low, high = (format(each, style) for each in figure)
    return {heading: mean, "95% interval": f"{low} to {high}"}


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize()
