"""A game as a small JSON file that replays exactly."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from gofish_env.checks import brief, whole_number
from gofish_env.files import PathLike, read_json, reading, stamped, write_text
from gofish_env.game.cards import checked_deck
from gofish_env.game.game import Game, checked_game
from gofish_env.game.rules import rules_from_json
from gofish_env.game.state import NOBODY

FORMAT_VERSION = 1
MAX_BYTES = 2**23
MAX_NAME_LENGTH = 1000


class Record(NamedTuple):
    game: Game
    players: tuple[str, ...]  # by seat


def save_record(game: Game | Record, path: PathLike, players: Sequence[str] | None = None) -> None:
    """Save a game, finished or not. A record shows the whole deck."""
    if isinstance(game, Record):
        players = players or game.players
        game = game.game
    rules, forfeiter = checked_game(game).rules, int(game._games["forfeiter"][0])
    if players is None:
        players = [f"Player {seat}" for seat in range(rules.num_players)]
    fields = {
        "rules": asdict(rules),
        "players": _checked_players(players, rules.num_players),
        "deck": game.deck,
        "asks": [[event.target, event.rank] for event in game.history() if event.kind == "ask"],
        "forfeit": None if forfeiter == NOBODY else forfeiter,
    }
    document = stamped("record", FORMAT_VERSION, fields)
    lines = (f' "{name}": {json.dumps(value)}' for name, value in document.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load_record(path: PathLike) -> Record:
    """The game after its last recorded ask, and its players' names."""
    with reading(path, "record"):
        saved = read_json(path, "record", FORMAT_VERSION, MAX_BYTES)
        rules = rules_from_json(saved["rules"])
        players = _checked_players(saved["players"], rules.num_players)
        game = Game(rules, seed=0, deck=checked_deck(saved["deck"], rules))
        _play_asks(game, saved["asks"])
        if saved.get("forfeit") is not None:
            seat = whole_number("field 'forfeit'", saved["forfeit"], 0, rules.num_players - 1)
            if game.over or seat != game.current:
                raise ValueError(f"field 'forfeit' names seat {seat}, which was not to move")
            game._games["forfeiter"], game._public["over"] = seat, True
        return Record(game, players)


def positions(game: Game) -> Iterator[Game]:
    """The game after its deal, and after each ask."""
    rerun = Game(game.rules, seed=0, deck=game.deck)
    for action in game._actions:
        yield rerun.copy()
        rerun._act(action)
    yield game


def _play_asks(game: Game, asks: Any) -> None:
    if not isinstance(asks, list):
        raise ValueError(f"field 'asks' must be a list, not {brief(asks)}")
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
