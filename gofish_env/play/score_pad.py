"""Wins and books over a run of games."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from filelock import FileLock

from gofish_env.formats import Count, Format, reading
from gofish_env.game.game import Game


class Score(msgspec.Struct):
    games: Count
    wins: Count
    books: Count


class _Saved(msgspec.Struct):
    players: dict[str, Score]


FORMAT = Format("scores", 1, _Saved)
_PATIENCE = 60  # seconds to wait while another table writes


class ScorePad:
    """Kept in `path`, if there is one. A shared win counts for each winner."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.scores: dict[str, Score] = {}
        self._read()

    def add(self, game: Game, players: Sequence[str]) -> None:
        if self.path is None:
            self._count(game, players)
            return
        file = self.path.resolve()
        with FileLock(file.with_name(f".{file.name}.lock"), timeout=_PATIENCE):
            self._read()  # Another table may have written to the file meanwhile.
            self._count(game, players)
            FORMAT.write(self.path, {"players": msgspec.to_builtins(self.scores)})

    def lines(self) -> list[str]:
        rows = [("Score", Score.__struct_fields__)]
        rows += [(player, msgspec.structs.astuple(score)) for player, score in self.scores.items()]
        width = max(len(name) for name, _ in rows)
        return [f"{name:{width}}" + "".join(f"{n:>7}" for n in cells) for name, cells in rows]

    def _count(self, game: Game, players: Sequence[str]) -> None:
        for seat, player in enumerate(players):
            score = self.scores.setdefault(player, Score(0, 0, 0))
            score.games += 1
            score.wins += seat in game.winners
            score.books += int(game.books[seat])

    def _read(self) -> None:
        if self.path and self.path.exists() and self.path.stat().st_size:
            with reading(self.path, "score pad"):
                self.scores = FORMAT.read(self.path).players
