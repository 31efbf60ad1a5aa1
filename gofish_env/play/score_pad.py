"""Wins and books over a run of games."""

from collections.abc import Sequence
from pathlib import Path

from gofish_env.checks import whole_number
from gofish_env.files import check_writable, read_json, reading, stamped, write_json
from gofish_env.game.game import Game

FORMAT_VERSION = 1
COLUMNS = ("games", "wins", "books")


class ScorePad:
    """Kept in `path`, if there is one. A shared win counts for each winner."""

    def __init__(self, path: Path | None) -> None:
        check_writable([path], force=True)
        self.path = path
        self.scores: dict[str, dict[str, int]] = {}
        self._read()

    def add(self, game: Game, players: Sequence[str]) -> None:
        self._read()  # Another table may have written to the file meanwhile.
        for seat, player in enumerate(players):
            score = self.scores.setdefault(player, dict.fromkeys(COLUMNS, 0))
            score["games"] += 1
            score["wins"] += seat in game.winners
            score["books"] += int(game.books[seat])
        if self.path:
            write_json(self.path, stamped("scores", FORMAT_VERSION, {"players": self.scores}))

    def lines(self) -> list[str]:
        rows = [("Score", COLUMNS)] + [
            (player, tuple(str(score[column]) for column in COLUMNS))
            for player, score in self.scores.items()
        ]
        width = max(len(name) for name, _ in rows)
        return [f"{name:{width}}" + "".join(f"{n:>7}" for n in cells) for name, cells in rows]

    def _read(self) -> None:
        if not self.path or not self.path.exists() or not self.path.stat().st_size:
            return
        with reading(self.path, "score pad"):
            players = read_json(self.path, "scores", FORMAT_VERSION)["players"]
            if not isinstance(players, dict):
                raise ValueError("field 'players' must be an object")
            self.scores = {
                name: {
                    key: whole_number(f"{name}'s {key}", score[key], 0, 10**12) for key in COLUMNS
                }
                for name, score in players.items()
            }
