"""What each difference between two policies shows, in a sentence."""

from collections.abc import Iterator, Sequence

from gofish_env.arena.results import Comparison, team_name
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.tables import AnyResult, of_type, with_baselines
from gofish_env.arena.tracks import Benchmark


def verdicts(results: Sequence[AnyResult]) -> Iterator[str]:
    """Of several benchmarks, each is compared with the last one that has the same track."""
    for each in of_type(results, Comparison):
        first, second = each.results
        difference = Estimate(each.difference, *each.interval)
        finding = _finding(team_name(first), team_name(second), difference)
        yield f"Against {first.against}, {finding}."
    for reports, baselines in with_baselines(of_type(results, Benchmark)):
        for track in (track for report in reports for track in report.tracks):
            if (baseline := baselines[track.name]) is not track:
                names = track.results[0].policy, baseline.results[0].policy
                yield f"On {track.name}, {_finding(*names, track.minus(baseline))}."


def _finding(first: str, second: str, difference: Estimate) -> str:
    if difference.low <= 0 <= difference.high:
        return f"these results do not show whether {first} or {second} is better"
    return f"{first} is {'better' if difference.low > 0 else 'worse'} than {second}"
