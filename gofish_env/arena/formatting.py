"""Results laid out as grids of plain text, for the terminal and the HTML report alike."""

from collections.abc import Sequence
from typing import NamedTuple

from gofish_env.arena.results import Comparison, Finding, Result, Summary, Tournament, matches_in
from gofish_env.arena.statistics import Estimate
from gofish_env.game.rules import describe_rules

_MISHAPS = {
    "illegal_asks": "Illegal asks",
    "cut_off": "Cut off",
    "forfeits": "Forfeits",
    "unreadable_replies": "Unreadable replies",
    "opponent_illegal_asks": "Opponents' illegal asks",
    "opponent_unreadable_replies": "Opponents' unreadable replies",
}


class Grid(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def grids_for(findings: Sequence[Finding]) -> list[Grid]:
    matches = matches_in([each for each in findings if not isinstance(each, Tournament)])
    grids = match_grids(matches) if matches else []
    for finding in findings:
        if isinstance(finding, Tournament):
            grids += [_standings(finding), _pairings(finding)]
    if comparisons := [each for each in findings if isinstance(each, Comparison)]:
        grids.append(_comparisons(comparisons))
    if summaries := [each for each in findings if isinstance(each, Summary)]:
        grids.append(_summaries(summaries))
    return grids


def footnotes(findings: Sequence[Finding]) -> list[str]:
    """The method, how networks were scored, and anything that went amiss."""
    results = matches_in(findings)
    notes = [
        f"{describe_rules(result.rules)}; {result.games:,} games a match; seed {result.seed}."
        for result in results
    ]
    notes.append("Each deal is played from every seat. Intervals are 95%, over deals.")
    notes += [f"{name}: {mode}." for result in results for name, mode in result.networks.items()]
    totals = {label: sum(getattr(r, name) for r in results) for name, label in _MISHAPS.items()}
    always = list(totals)[:2]
    notes.append(" ".join(f"{k}: {n:,}." for k, n in totals.items() if n or k in always))
    return list(dict.fromkeys(notes))


def match_grids(results: Sequence[Result]) -> list[Grid]:
    players = max(result.rules.num_players for result in results)
    mishaps = [name for name in _MISHAPS if any(getattr(result, name) for result in results)]
    shares = [
        [
            *(result.policy, result.against, f"{result.win_share:.1%}", _span(*result.interval)),
            *(f"{result.book_margin.mean:+.2f}", f"{result.hit_rate:.1%}"),
        ]
        for result in results
    ]
    details = [
        [
            *(result.policy, result.against),
            *(f"{seat.mean:.1%}" for seat in result.by_seat),
            *[""] * (players - len(result.by_seat)),
            *(f"{getattr(result, name):,}" for name in mishaps),
        ]
        for result in results
    ]
    pair, seats = ["Policy", "Against"], [f"Seat {seat}" for seat in range(players)]
    return [
        Grid("Results", [*pair, "Win share", "95% interval", "Book margin", "Hit rate"], shares),
        Grid("By seat", [*pair, *seats, *(_MISHAPS[name] for name in mishaps)], details),
    ]


def _standings(tournament: Tournament) -> Grid:
    rows = [
        [
            *(standing.policy, f"{standing.rating.mean:+.0f}"),
            f"{standing.rating.low:+.0f} to {standing.rating.high:+.0f}",
            *(_give_or_take(standing.worst_case), standing.worst_opponent),
        ]
        for standing in tournament.standings
    ]
    return Grid("Standings", ["Policy", "Rating", "95% interval", "Worst case", "Against"], rows)


def _pairings(tournament: Tournament) -> Grid:
    def cell(policy: str, opponent: str) -> str:
        if policy == opponent:
            return "-"
        result = tournament.result(policy, opponent)
        return _give_or_take(Estimate(result.win_share, *result.interval)).replace(" ", "")

    names = [standing.policy for standing in tournament.standings]
    rows = [[policy, *(cell(policy, opponent) for opponent in names)] for policy in names]
    return Grid("Win share (%) of each row at a table of each column", ["", *names], rows)


def _comparisons(comparisons: Sequence[Comparison]) -> Grid:
    rows = [
        [
            *(each.results[0].policy, each.results[1].policy, each.results[0].against),
            *(f"{each.difference:+.1%}", _span(*each.interval)),
        ]
        for each in comparisons
    ]
    header = ["Policy", "Less", "Against", "Difference", "95% interval"]
    return Grid("Paired on the same deals", header, rows)


def _summaries(summaries: Sequence[Summary]) -> Grid:
    rows = [
        [s.results[0].against, str(len(s.results)), f"{s.win_share:.1%}", _span(*s.interval)]
        for s in summaries
    ]
    return Grid("Over training seeds", ["Against", "Seeds", "Win share", "95% interval"], rows)


def _span(low: float, high: float) -> str:
    return f"{low:.1%} to {high:.1%}"


def _give_or_take(share: Estimate) -> str:
    return (
        f"{100 * share.mean:.1f} ± {100 * max(share.high - share.mean, share.mean - share.low):.1f}"
    )
