"""Results laid out as grids of plain text, for the terminal and the HTML report alike."""

from collections import defaultdict
from collections.abc import Sequence

from gofish_env.arena.benchmark_grids import benchmark_grids, benchmark_notes
from gofish_env.arena.grids import Grid, give_or_take, span
from gofish_env.arena.habit_grids import HABITS_NOTE, habit_grids
from gofish_env.arena.results import (
    REPLACED,
    Benchmark,
    Comparison,
    Finding,
    Result,
    Summary,
    Tournament,
    counted,
    matches_in,
    total,
)
from gofish_env.arena.statistics import Estimate
from gofish_env.core.rules import describe_rules

_COUNTS = {
    "illegal_asks": "Illegal asks",
    "cut_off": "Games cut off",
    "forfeits": "Forfeits",
    "calls": "Calls",
    "unreadable_replies": "Unreadable replies",
    "random_fallbacks": "Random fallbacks",
    "opponent_illegal_asks": "Opponents' illegal asks",
    "opponent_calls": "Opponents' calls",
    "opponent_unreadable_replies": "Opponents' unreadable replies",
    "opponent_random_fallbacks": "Opponents' random fallbacks",
}
_METHODS = {
    True: "Each deal is played from every seat. Intervals are 95%, over deals.",
    False: "Where a policy remembers games, each seat has deals of its own. Intervals are 95%.",
}


def grids_for(findings: Sequence[Finding]) -> list[Grid]:
    matches = matches_in(
        [each for each in findings if not isinstance(each, Tournament | Benchmark)]
    )
    grids = [*match_grids(matches), *habit_grids(matches)] if matches else []
    for finding in findings:
        if isinstance(finding, Benchmark):
            grids += benchmark_grids(finding)
        if isinstance(finding, Tournament):
            grids += [_standings(finding), _pairings(finding), *_fallbacks(finding)]
    if comparisons := [each for each in findings if isinstance(each, Comparison)]:
        grids.append(_comparisons(comparisons))
    if summaries := [each for each in findings if isinstance(each, Summary)]:
        grids.append(_summaries(summaries))
    return grids


def footnotes(findings: Sequence[Finding]) -> list[str]:
    """The method, how networks were scored, and anything that went amiss."""
    results = matches_in(findings)
    seeds: defaultdict[str, set[int]] = defaultdict(set)
    for result in matches_in([each for each in findings if not isinstance(each, Benchmark)]):
        seeds[f"{describe_rules(result.rules)}; {result.games:,} games a match"].add(result.seed)
    notes = [
        f"{table}; {'seeds' if len(used) > 1 else 'seed'} {', '.join(map(str, sorted(used)))}."
        for table, used in seeds.items()
    ]
    notes += [n for each in findings if isinstance(each, Benchmark) for n in benchmark_notes(each)]
    with_habits = matches_in([each for each in findings if not isinstance(each, Tournament)])
    notes += [HABITS_NOTE for result in with_habits if result.habits]
    notes += [_METHODS[result.deals_replayed] for result in results]
    notes += [f"{whose}: {REPLACED}." for each in findings for whose in _with_replaced_asks(each)]
    notes += [f"{name}: {mode}." for result in results for name, mode in result.networks.items()]
    shown = dict.fromkeys(["illegal_asks", "cut_off", *_worth_showing(results)])
    notes.append(" ".join(f"{_COUNTS[name]}: {counted(total(results, name))}." for name in shown))
    return list(dict.fromkeys(notes))


def match_grids(results: Sequence[Result]) -> list[Grid]:
    players = max(result.rules.num_players for result in results)
    mishaps = _worth_showing(results)
    shares = [
        [
            *(result.policy, result.against, f"{result.win_share:.1%}", span(*result.interval)),
            *(f"{result.book_margin.mean:+.2f}", f"{result.hit_rate:.1%}"),
        ]
        for result in results
    ]
    details = [
        [
            *(result.policy, result.against),
            *(f"{seat.mean:.1%}" for seat in result.by_seat),
            *[""] * (players - len(result.by_seat)),
            *(counted(getattr(result, name)) for name in mishaps),
        ]
        for result in results
    ]
    pair, seats = ["Policy", "Against"], [f"Seat {seat}" for seat in range(players)]
    return [
        Grid("Results", [*pair, "Win share", "95% interval", "Book margin", "Hit rate"], shares),
        Grid("By seat", [*pair, *seats, *(_COUNTS[name] for name in mishaps)], details),
    ]


def _with_replaced_asks(finding: Finding) -> list[str]:
    replaced = [result for result in matches_in([finding]) if result.on_illegal == "random"]
    if isinstance(finding, Benchmark):
        return [result.policy for result in replaced]
    return [f"{result.policy} against {result.against}" for result in replaced]


def _worth_showing(results: Sequence[Result]) -> list[str]:
    """The counts that are not 0, and for a text policy, its own even if they are."""
    of_text = ("unreadable_replies", "random_fallbacks") if total(results, "calls") else ()
    return [
        name
        for name in _COUNTS
        if name in of_text or total(results, name) not in ((0, None) if "calls" in name else (0,))
    ]


def _standings(tournament: Tournament) -> Grid:
    rows = [
        [
            *(standing.policy, f"{standing.rating.mean:+.0f}"),
            f"{standing.rating.low:+.0f} to {standing.rating.high:+.0f}",
            *(give_or_take(standing.worst_case), standing.worst_opponent),
        ]
        for standing in tournament.standings
    ]
    return Grid("Standings", ["Policy", "Rating", "95% interval", "Worst case", "Against"], rows)


def _pairings(tournament: Tournament) -> Grid:
    def cell(policy: str, opponent: str) -> str:
        if policy == opponent:
            return "-"
        result = tournament.result(policy, opponent)
        return give_or_take(Estimate(result.win_share, *result.interval)).replace(" ", "")

    names = [standing.policy for standing in tournament.standings]
    rows = [[policy, *(cell(policy, opponent) for opponent in names)] for policy in names]
    return Grid("Win share (%) of each row at a table of each column", ["", *names], rows)


def _fallbacks(tournament: Tournament) -> list[Grid]:
    rows = [
        [r.policy, r.against, counted(r.random_fallbacks), counted(r.opponent_random_fallbacks)]
        for r in tournament.results
        if (r.random_fallbacks, r.opponent_random_fallbacks) != (0, 0)
    ]
    header = ["Policy", "Against", "Its own", "Opponents'"]
    return [Grid("Random fallbacks", header, rows)] if rows else []


def _comparisons(comparisons: Sequence[Comparison]) -> Grid:
    rows = [
        [
            *(each.results[0].policy, each.results[1].policy, each.results[0].against),
            *(f"{each.difference:+.1%}", span(*each.interval)),
        ]
        for each in comparisons
    ]
    header = ["Policy", "Minus", "Against", "Difference", "95% interval"]
    deals = [{(r.seed, r.deals_replayed) for r in each.results} for each in comparisons]
    paired = all(len(each) == 1 for each in deals)
    return Grid("Paired on the same deals" if paired else "Compared, not all paired", header, rows)


def _summaries(summaries: Sequence[Summary]) -> Grid:
    rows = [
        [s.results[0].against, str(len(s.results)), f"{s.win_share:.1%}", span(*s.interval)]
        for s in summaries
    ]
    return Grid("Over training seeds", ["Against", "Seeds", "Win share", "95% interval"], rows)
