"""The bots' scores on every track of the benchmark: for the package, and for the leaderboard.

python evaluation/leaderboard.py
"""

import json
from typing import Any

from figures import WORKERS, markdown, publish

from gofish_env import Estimate, Track, benchmark
from gofish_env.arena.tables import give_or_take, habit_cells
from gofish_env.core.files import write_text
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.scoring import SCORING, SUITE


def rounded(estimate: Estimate | None) -> list[float] | None:
    return None if estimate is None else [round(each, 6) for each in estimate]


def shipped(played: dict[str, Track]) -> dict[str, Any]:
    return {
        "scores": {bot: rounded(track.score) for bot, track in played.items()},
        "win_shares": {
            bot: {result.against: round(result.win_share, 6) for result in track.results}
            for bot, track in played.items()
        },
        "champion_habits": list(map(rounded, vars(played[STRONGEST].habits).values())),
    }


def save(tracks: dict[str, dict[str, Track]]) -> None:
    """A line for each track."""
    lines = ",\n".join(f'"{name}": {json.dumps(shipped(each))}' for name, each in tracks.items())
    write_text(SUITE.file, f'{{"suite": "{SUITE.name}", "tracks": {{\n{lines}\n}}}}\n')


def show(tracks: dict[str, dict[str, Track]]) -> None:
    bots = [f"`{bot}`" for bot in SUITE.opponents]
    rows = [
        [
            name,
            f"{SUITE.tracks[name].games['full']:,}",
            *(give_or_take(t.score) for t in played.values()),
        ]
        for name, played in tracks.items()
    ]
    publish("results/leaderboard.md", "scores", markdown(["Track", "Games", *bots], rows))
    duels = tracks[SUITE.default_tracks[0]].values()
    shares = [
        [bot, *(f"{100 * result.win_share:.1f}" for result in track.results)]
        for bot, track in zip(bots, duels, strict=True)
    ]
    reach = max(r.interval[1] - r.win_share for track in duels for r in track.results)
    note = f"\n\nNo interval is wider than ±{100 * reach:.1f}."
    publish("results/leaderboard.md", "duels", markdown(["", *bots], shares) + note)
    habits = [
        [bot, *habit_cells(track.habits).values()] for bot, track in zip(bots, duels, strict=True)
    ]
    publish("results/leaderboard.md", "habits", markdown(["", *SCORING.habit_counts], habits))


if __name__ == "__main__":
    reports = {bot: benchmark(bot, tracks="all", workers=WORKERS) for bot in SUITE.opponents}
    measured = {
        name: {bot: report.tracks[number] for bot, report in reports.items()}
        for number, name in enumerate(SUITE.tracks)
    }
    save(measured)
    show(measured)
    small = benchmark("search", size="small", workers=WORKERS)
    row = ["`search`", *map(give_or_take, small.scores.values())]
    publish("results/leaderboard.md", "search", markdown(["", *small.scores], [row]))
