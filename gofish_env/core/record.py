"""A game as a small JSON file that replays exactly."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import msgspec

from gofish_env.core.checks import brief
from gofish_env.core.files import PathLike, write_text
from gofish_env.core.formats import Format, reading
from gofish_env.go_fish.cards import checked_deck
from gofish_env.go_fish.game import Game, forfeiter, play_action, store_of
from gofish_env.go_fish.rules import rules_from_json

MAX_BYTES = 2**23
MAX_NAME_LENGTH = 1000


class _Saved(msgspec.Struct):
    rules: dict[str, Any]
    players: list[str]
    deck: Any
    asks: list[Any]  # checked move by move, so that a fault is named by its move
    forfeit: int | None = None


FORMAT = Format("record", 1, _Saved, MAX_BYTES)


class Record(NamedTuple):
    """A game, with the names of its players.

    Attributes:
        game: The game, after its last ask.
        players: A name for each seat.
    """

    game: Game
    players: tuple[str, ...]


def save_record(game: Game | Record, path: PathLike, players: Sequence[str] | None = None) -> None:
    """Save a game, finished or not, as JSON. The file shows the whole deck.

    Args:
        game: The game, or a record of one.
        path: The file to write. One that is already there is replaced.
        players: A name for each seat. None takes the record's, or "Player 0" and so on.

    Raises:
        ValueError: If the names do not fit the seats, or the file cannot be written.
    """
    write_text(path, record_text(game, players))


def record_text(game: Game | Record, players: Sequence[str] | None = None) -> str:
    if isinstance(game, Record):
        players = players or game.players
        game = game.game
    rules = store_of(game).rules
    if players is None:
        players = [f"Player {seat}" for seat in range(rules.num_players)]
    fields = {
        "rules": asdict(rules),
        "players": _checked_players(players, rules.num_players),
        "deck": game.deck,
        "asks": [[event.target, event.rank] for event in game.history() if event.kind == "ask"],
        "forfeit": forfeiter(game),
    }
    lines = (f' "{name}": {json.dumps(value)}' for name, value in FORMAT.stamped(fields).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_record(path: PathLike) -> Record:
    """Read a saved game, and play it again.

    Args:
        path: A file that `save_record` wrote, in this release or an earlier one.

    Returns:
        The game after its last ask, and its players' names.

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


def _replayed(saved: _Saved) -> Record:
    rules = rules_from_json(saved.rules)
    players = _checked_players(saved.players, rules.num_players)
    game = Game(rules, seed=0, deck=checked_deck(saved.deck, rules))
    _play_asks(game, saved.asks)
    if (seat := saved.forfeit) is not None:
        if game.over or seat != game.current:
            raise ValueError(f"field 'forfeit' names seat {brief(seat)}, which was not to move")
        games = store_of(game).games
        games["forfeiter"], games["public"]["over"] = seat, True
    return Record(game, players)


def positions(game: Game) -> Iterator[Game]:
    """The game after its deal, and after each ask."""
    rerun = Game(game.rules, seed=0, deck=game.deck)
    for action in store_of(game).actions(0):
        yield rerun.copy()
        play_action(rerun, action)
    yield game


def _play_asks(game: Game, asks: list[Any]) -> None:
    for move, ask in enumerate(asks, start=1):
        if not isinstance(ask, list) or len(ask) != 2:
            raise ValueError(f"move {move} must be [target, rank], not {brief(ask)}")
        try:
            game.ask(*ask)
        except ValueError as error:
            raise ValueError(f"move {move}, {brief(ask)}, is impossible: {error}") from None


def _checked_players(players: object, count: int) -> tuple[str, ...]:
    names = tuple(players) if isinstance(players, list | tuple) else ()
    fit = all(isinstance(name, str) and len(name) <= MAX_NAME_LENGTH for name in names)
    if len(names) != count or not fit:
        raise ValueError(f"'players' must be a list of {count} short names, not {brief(players)}")
    return names
