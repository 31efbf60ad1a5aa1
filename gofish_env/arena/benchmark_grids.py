"""A benchmark as grids of plain text."""

from gofish_env.arena.grids import Grid, give_or_take, span
from gofish_env.arena.habit_grids import HABITS, habit_cells
from gofish_env.arena.results import Benchmark, Track, counted, total
from gofish_env.arena.suite import shipped_scores
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS, STRONGEST

_BESIDE = ("memory", "belief", "champion", STRONGEST)


def benchmark_grids(benchmark: Benchmark) -> list[Grid]:
    by_opponent = [_by_opponent(track) for track in benchmark.tracks]
    calls = [_calls(benchmark)] if total(benchmark.results, "calls") else []
    return [*by_opponent, _habits(benchmark), *calls, _shipped(benchmark), _scores(benchmark)]


def benchmark_notes(benchmark: Benchmark) -> list[str]:
    return [
        f"{benchmark.suite}, {benchmark.size} size. A score is the mean win share over the "
        "opponents. A bot's column or row is what that bot gets in this policy's place, at full "
        "size.",
        "Habits are means over the opponents. To see them against the one that you lose to, run "
        "gofish eval POLICY --opponents NAME.",
        f"No network of the package has trained against {', '.join(HELD_OUT_BOTS)}.",
    ]


def _scores(benchmark: Benchmark) -> Grid:
    rows = [
        [
            *(track.name, f"{track.score.mean:.1%}", span(*track.score[1:])),
            f"{sum(result.games for result in track.results):,}",
            *(f"{track.shipped[bot].mean:.1%}" for bot in _BESIDE),
        ]
        for track in benchmark.tracks
    ]
    title = f"Score of {benchmark.policy} on {benchmark.suite}, {benchmark.size} size"
    return Grid(title, ["Track", "Score", "95% interval", "Games", *_BESIDE], rows)


def _by_opponent(track: Track) -> Grid:
    shares = shipped_scores()[track.name]["win_shares"]
    rows = [
        [
            *(result.against, f"{result.win_share:.1%}", span(*result.interval)),
            *(f"{shares[bot][result.against]:.1%}" for bot in _BESIDE),
        ]
        for result in track.results
    ]
    title = f"Win shares on {track.name}, in {track.results[0].games:,} games each"
    return Grid(title, ["Against", "Win share", "95% interval", *_BESIDE], rows)


def _shipped(benchmark: Benchmark) -> Grid:
    tracks = benchmark.tracks
    rows = [
        [bot, *(give_or_take(track.shipped[bot]) for track in tracks)] for bot in tracks[0].shipped
    ]
    rows.append([benchmark.policy, *(give_or_take(track.score) for track in tracks)])
    header = [track.name for track in tracks]
    title = f"Scores (%) of the bots and of {benchmark.policy}"
    if len(tracks) <= len(rows):
        return Grid(title, ["Policy", *header], rows)
    names, *columns = map(list, zip(*rows, strict=True))  # The longer side goes down the page.
    by_track = [[name, *column] for name, column in zip(header, columns, strict=True)]
    return Grid(title, ["Track", *names], by_track)


def _calls(benchmark: Benchmark) -> Grid:
    counts = "calls", "unreadable_replies", "illegal_asks", "random_fallbacks"
    rows = [
        [track.name, *(counted(total(track.results, count)) for count in counts)]
        for track in benchmark.tracks
    ]
    return Grid("Replies", ["Track", *(c.replace("_", " ").capitalize() for c in counts)], rows)


def _habits(benchmark: Benchmark) -> Grid:
    rows = [
        [track.name, name, *habit_cells(habits)]
        for track in benchmark.tracks
        for name, habits in ((benchmark.policy, track.habits), (STRONGEST, track.champion_habits))
    ]
    return Grid("Habits (%)", ["Track", "Policy", *HABITS], rows)
