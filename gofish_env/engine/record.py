"""A game as a small JSON file that replays exactly."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from gofish_env.checks import brief
from gofish_env.engine.definition import playable
from gofish_env.engine.game import AnyGame, forfeiter, store_of
from gofish_env.engine.rules import rules_from_json, rules_key
from gofish_env.storage.files import PathLike, write_text
from gofish_env.storage.formats import Format, reading

MAX_BYTES = 2**23
MAX_NAME_LENGTH = 1000


class _Header(msgspec.Struct):
    """Beside these, a record has its game's own two fields: the deal and the moves."""

    rules: dict[str, Any]
    players: list[str]
    forfeit: int | None = None


FORMAT = Format("record", 1, dict[str, Any], MAX_BYTES)


class Record(NamedTuple):
    """A game, with the names of its players.

    Attributes:
        game: The game, after its last move.
        players: A name for each seat.
    """

    game: Any
    players: tuple[str, ...]


def save_record(
    game: AnyGame | Record, path: PathLike, players: Sequence[str] | None = None
) -> None:
    """Save a game, finished or not, as JSON. The file shows the whole deal.

    Args:
        game: The game, or a record of one.
        path: The file to write. One that is already there is replaced.
        players: A name for each seat. None takes the record's, or "Player 0" and so on.

    Raises:
        ValueError: If the names do not fit the seats, or the file cannot be written.
    """
    write_text(path, record_text(game, players))


def record_text(game: AnyGame | Record, players: Sequence[str] | None = None) -> str:
    played = game.game if isinstance(game, Record) else game
    rules = store_of(played).rules
    kind = playable(rules)
    if players is None:
        seats = [f"Player {seat}" for seat in range(rules.num_players)]
        players = game.players if isinstance(game, Record) else seats
    fields = {
        "rules": rules_key(rules),
        "players": _checked_players(players, rules.num_players),
        kind.deal_name: kind.deal_of(played),
        kind.moves_name: kind.moves_of(played),
        "forfeit": forfeiter(played),
    }
    lines = (f' "{name}": {json.dumps(value)}' for name, value in FORMAT.stamped(fields).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_record(path: PathLike) -> Record:
    """Read a saved game, and play it again.

    Args:
        path: A file that `save_record` wrote, in this release or an earlier one.

    Returns:
        The game after its last move, and its players' names.

    Raises:
        ValueError: If the file is damaged, has an impossible move, or is from a newer release.
        OSError: If it cannot be opened.
    """
    with reading(path, "record"):
        return _replayed(FORMAT.read(path))


def parse_record(text: bytes | str, name: str) -> Record:
    """As `load_record`, for a record that is in no file. An error calls it `name`."""
    with reading(name, "record"):
        return _replayed(FORMAT.loads(text))


def _replayed(document: dict[str, Any]) -> Record:
    saved = msgspec.convert(document, _Header)
    rules = rules_from_json(saved.rules)
    kind, players = playable(rules), _checked_players(saved.players, rules.num_players)
    for name in kind.deal_name, kind.moves_name:
        if not isinstance(document[name], list):
            raise ValueError(f"field {name!r} must be a list, not {brief(document[name])}")
    game = kind.game(rules, 0, document[kind.deal_name])
    for number, move in enumerate(document[kind.moves_name], start=1):
        try:
            kind.play_move(game, move)
        except ValueError as error:
            raise ValueError(f"move {number}, {brief(move)}, is impossible: {error}") from None
    if (seat := saved.forfeit) is not None:
        if game.over or not kind.may_move(game, seat):
            raise ValueError(f"field 'forfeit' names seat {brief(seat)}, which was not to move")
        games = store_of(game).games
        games["forfeiter"], games["public"]["over"] = seat, True
    return Record(game, players)


def positions(game: AnyGame) -> Iterator[Any]:
    """The game after its deal, and after each move."""
    kind = playable(game.rules)
    rerun = kind.game(game.rules, 0, kind.deal_of(game))
    for move in kind.moves_of(game):
        yield rerun.copy()
        kind.play_move(rerun, move)
    yield game


def _checked_players(players: object, count: int) -> tuple[str, ...]:
    names = tuple(players) if isinstance(players, list | tuple) else ()
    fit = all(isinstance(name, str) and len(name) <= MAX_NAME_LENGTH for name in names)
    if len(names) != count or not fit:
        raise ValueError(f"'players' must be a list of {count} short names, not {brief(players)}")
    return names
