"""The bots' scores on every track of a benchmark: for the package, and for the docs.

python evaluation/leaderboard.py go_fish
python evaluation/leaderboard.py literature

Finished matches are kept in runs/leaderboard, so a second run plays only those of a changed bot.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from figures import ROOT, WORKERS, markdown, publish

from gofish_env import Estimate, Policy, Track, Turns, benchmark
from gofish_env.arena.scoring import Suite
from gofish_env.arena.tables import give_or_take, habit_cells
from gofish_env.arena.tracks import row_name
from gofish_env.go_fish.scoring import SCORING, SUITE
from gofish_env.literature import scoring as literature_scoring
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import load_policy
from gofish_env.storage.files import write_text

Measured = dict[str, dict[str, Track]]  # by track, and then by bot


def measure(suite: Suite, bots: Sequence[str]) -> Measured:
    """Play the suite with each bot, and write the package's copy of the figures, a line a track."""
    options: Any = {
        "suite": suite.name,
        "workers": WORKERS,
        "checkpoint": ROOT / "runs/leaderboard",
    }
    reports = [benchmark(bot, tracks="all", **options) for bot in bots]
    tracks = {
        name: {report.policy: report.tracks[number] for report in reports}
        for number, name in enumerate(suite.tracks)
    }
    lines = ",\n".join(f'"{n}": {json.dumps(shipped(suite, each))}' for n, each in tracks.items())
    write_text(suite.file, f'{{"suite": "{suite.name}", "tracks": {{\n{lines}\n}}}}\n')
    return tracks


def rounded(estimate: Estimate | None) -> list[float] | None:
    return None if estimate is None else [round(each, 6) for each in estimate]


def shipped(suite: Suite, played: dict[str, Track]) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "scores": {bot: rounded(track.score) for bot, track in played.items()},
        "win_shares": {
            bot: {row_name(result): round(result.win_share, 6) for result in track.results}
            for bot, track in played.items()
        },
    }
    if habits := played[suite.beside[-1]].habits:
        figures["champion_habits"] = list(map(rounded, vars(habits).values()))
    return figures


def shares(played: dict[str, Track]) -> str:
    """A row for each bot, and a column for each match of the track."""
    rows = [
        [f"`{bot}`", *(f"{100 * result.win_share:.1f}" for result in track.results)]
        for bot, track in played.items()
    ]
    header = [f"`{row_name(result)}`" for result in next(iter(played.values())).results]
    reach = max(r.interval[1] - r.win_share for track in played.values() for r in track.results)
    return f"{markdown(['', *header], rows)}\n\nNo interval is wider than ±{100 * reach:.1f}."


class CountingMoves(Policy):
    """A bot, seated as a text policy is. That makes one call for a move, even for a whole claim."""

    remembers_games, moves = True, 0  # The count is the class's, as each seat has an instance.

    def __init__(self, bot: str) -> None:
        self.bot = checked_for(load_policy(bot), literature_scoring.SUITE.tracks["small"].rules)
        self.encoding, self.reads_history = self.bot.encoding, self.bot.reads_history

    @property
    def restrictions(self) -> Mapping[str, Any]:
        return self.bot.restrictions

    def act(self, turns: Turns) -> Any:
        CountingMoves.moves += sum(view.claiming is None for view in turns.views)
        return self.bot.act(turns)


def calls() -> None:
    rows = []
    for bot in "random", "memory", "belief", "adept", literature_scoring.SUITE.beside[-1]:
        CountingMoves.moves = 0
        benchmark(CountingMoves(bot), rules="literature", tracks="small")
        rows.append([f"`{bot}`", f"{CountingMoves.moves:,}"])
    publish("benchmark.md", "calls", markdown(["A model that plays like", "Calls"], rows))


def shipped_scores(suite: Suite) -> str:
    tracks = json.loads(suite.file.read_bytes())["tracks"]
    rows = [
        [f"`{bot}`", *(give_or_take(Estimate(*each["scores"][bot])) for each in tracks.values())]
        for bot in suite.beside
    ]
    return markdown(["Score", *(f"`{name}`" for name in tracks)], rows)


def literature() -> None:
    suite = literature_scoring.SUITE
    tracks = measure(suite, suite.beside)
    parts = [shipped_scores(suite)]
    parts += ["On `team`, each row against each column:", shares(tracks["team"])]
    parts += ["On `stranger`, each row beside two of each column:", shares(tracks["stranger"])]
    publish("results/leaderboard.md", "literature", "\n\n".join(parts))
    publish("results/leaderboard.md", "first-suite", shipped_scores(literature_scoring.FIRST_SUITE))
    calls()


def go_fish() -> None:
    tracks = measure(SUITE, SUITE.opponents)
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
    duels = tracks[SUITE.default_tracks[0]]
    publish("results/leaderboard.md", "duels", shares(duels))
    habits = [[f"`{bot}`", *habit_cells(track.habits).values()] for bot, track in duels.items()]
    publish("results/leaderboard.md", "habits", markdown(["", *SCORING.habit_counts], habits))
    small = benchmark("search", size="small", workers=WORKERS)
    row = ["`search`", *map(give_or_take, small.scores.values())]
    publish("results/leaderboard.md", "search", markdown(["", *small.scores], [row]))


if __name__ == "__main__":
    games = {"go_fish": go_fish, "literature": literature}
    for game in sys.argv[1:] or games:
        games[game]()
