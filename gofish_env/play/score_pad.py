"""Wins and books over a run of games."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from filelock import FileLock

from gofish_env.core.display.names import aligned, composed
from gofish_env.core.episode import team_scores
from gofish_env.core.formats import Count, Format, reading
from gofish_env.core.game import AnyGame, store_of


class Score(msgspec.Struct):
    games: Count
    wins: Count
    books: Count  # in Literature, the team's sets


class _Saved(msgspec.Struct):
    players: dict[str, Score]
    points: str = "books"


FORMAT = Format("scores", 2, _Saved)
_PATIENCE = 60  # seconds to wait while another table writes


class ScorePad:
    """Kept in `path`, if there is one. A shared win counts for each winner."""

    def __init__(self, path: Path | None, points: str = "books") -> None:
        self.path, self.points = path, points
        self.scores: dict[str, Score] = {}
        self._read()

    def add(self, game: AnyGame, players: Sequence[str]) -> None:
        if self.path is None:
            self._count(game, players)
            return
        file = self.path.resolve()
        with FileLock(file.with_name(f".{file.name}.lock"), timeout=_PATIENCE):
            self._read()  # Another table may have written to the file meanwhile.
            self._count(game, players)
            FORMAT.write(self.path, msgspec.to_builtins(_Saved(self.scores, self.points)))

    def lines(self) -> list[str]:
        rows = [("games", "wins", self.points), *map(msgspec.structs.astuple, self.scores.values())]
        return [
            name + "".join(f"{cell:>7}" for cell in row)
            for name, row in zip(aligned(["Score", *self.scores]), rows, strict=True)
        ]

    def _count(self, game: AnyGame, players: Sequence[str]) -> None:
        spellings = {composed(name): name for name in self.scores}
        (points,) = team_scores(store_of(game).games, game.rules.num_teams)
        for seat, player in enumerate(players):
            score = self.scores.setdefault(spellings.get(composed(player), player), Score(0, 0, 0))
            score.games += 1
            score.wins += seat in game.winners
            score.books += int(points[seat % len(points)])

    def _read(self) -> None:
        if self.path and self.path.exists() and self.path.stat().st_size:
            with reading(self.path, "score pad"):
                saved = FORMAT.read(self.path)
            if saved.points != self.points:
                raise ValueError(
                    f"{self.path} counts another game's {saved.points}; give each game its own file"
                )
            self.scores = saved.players
