"""Wins and books over a run of games."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from filelock import FileLock

from gofish_env.engine.episode import team_scores
from gofish_env.engine.game import AnyGame, store_of
from gofish_env.storage.formats import Count, Format, reading
from gofish_env.text.names import aligned, folded


class Score(msgspec.Struct, frozen=True):
    games: Count
    wins: Count
    books: Count  # in Literature, the team's sets


class _Saved(msgspec.Struct):
    players: dict[str, Score]
    points: str = "books"


FORMAT = Format("scores", 2, _Saved)
_PATIENCE = 60  # seconds to wait while another table writes


def points_by_seat(game: AnyGame) -> list[int]:
    """Each seat has its team's."""
    (points,) = team_scores(store_of(game).games, game.rules.num_teams).tolist()
    return [points[seat % len(points)] for seat in range(game.rules.num_players)]


def scored(before: Mapping[str, Score], game: AnyGame, players: Sequence[str]) -> dict[str, Score]:
    """The scores, with one more game counted. A shared win counts for each winner.

    "sam" goes on with the row of "Sam".
    """
    scores, spellings = dict(before), {folded(name): name for name in before}
    for seat, (player, points) in enumerate(zip(players, points_by_seat(game), strict=True)):
        name = player if player in scores else spellings.get(folded(player), player)
        old = scores.get(name, Score(0, 0, 0))
        wins, books = old.wins + (seat in game.winners), old.books + points
        scores[name] = Score(old.games + 1, wins, books)
    return scores


class ScorePad:
    """A terminal's scores, which are kept in `path` if there is one."""

    def __init__(self, path: Path | None, points: str = "books") -> None:
        self.path, self.points = path, points
        self.scores = self._saved()

    def add(self, game: AnyGame, players: Sequence[str]) -> None:
        if self.path is None:
            self.scores = scored(self.scores, game, players)
            return
        file = self.path.resolve()
        with FileLock(file.with_name(f".{file.name}.lock"), timeout=_PATIENCE):
            # Another table may have written to the file meanwhile.
            self.scores = scored(self._saved() or self.scores, game, players)
            FORMAT.write(self.path, msgspec.to_builtins(_Saved(self.scores, self.points)))

    def lines(self) -> list[str]:
        rows = [("games", "wins", self.points), *map(msgspec.structs.astuple, self.scores.values())]
        return [
            name + "".join(f"{cell:>7}" for cell in row)
            for name, row in zip(aligned(["Score", *self.scores]), rows, strict=True)
        ]

    def _saved(self) -> dict[str, Score]:
        if not (self.path and self.path.exists() and self.path.stat().st_size):
            return {}
        with reading(self.path, "score pad"):
            saved = FORMAT.read(self.path)
        if saved.points != self.points:
            raise ValueError(
                f"{self.path} counts another game's {saved.points}; give each game its own file"
            )
        return saved.players
