"""All that a game provides. Code that serves every game reaches one only through this record."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.engine.rules import BaseRules, game_of

# A game's functions take that game's own classes, and this file comes before the package's.
Store: TypeAlias = Any  # a `GameStore`
Game: TypeAlias = Any  # its subclass of `BaseGame`
Rules: TypeAlias = Any  # its subclass of `BaseRules`


class Learning(NamedTuple):
    """What the trainer needs of a game. Settings are by their names in `learn.Config`."""

    design: str  # "module:Class" of its network on the compiled path, a `nets.design.Design`
    own: Mapping[str, Any]  # that network's defaults, `observation` among them
    general: Mapping[str, Any]  # the defaults that make a general player, `opponents` among them
    responses: tuple[Mapping[str, Any], ...]  # the settings that `exploit` takes in turn
    # Rules for each size of observation with so many actions, and whether they are the usual ones.
    tables_with: Callable[[int], Iterable[tuple[Rules, bool]]]
    cut_off_is_final: bool = False  # whether a game that is cut off has been paid for in full


@dataclass(frozen=True, eq=False)
class GameDefinition:
    title: str  # for people, as in "Go Fish"
    points: str  # what a team scores, as in "books"
    most_points: Callable[[Rules], int]  # in one game

    # The rules.
    record: np.dtype[Any]  # of its extension of `BaseRecord`
    engine: ModuleType  # It has each function that `engine.interface` declares.
    most_events: Callable[[Rules], int]  # the length of a game's log, whose entries are uint16
    hands: Callable[[Store], Any]  # [game, seat, rank or card] counts
    habits: tuple[str, ...]  # what `engine.count_move` counts, "asks" and "hits" among them

    # One game from Python. A move is what a person calls one, and may take several actions.
    game: type[Game]  # made from (rules, seed, deal), and exported by the game's folder
    deal_name: str  # the keyword of `Game`, `reset` and a record that gives the deal
    moves_name: str  # the field of a record that lists the moves
    stack: Callable[[Store, object], None]  # Check a deal, and write it into every game.
    deal_of: Callable[[Game], list[int]]
    moves_of: Callable[[Game], list[Any]]  # as JSON values
    play_move: Callable[[Game, Any], list[Any]]  # Check one, play it, and return its events.
    actions_of: Callable[[Any, Any], list[int]]  # (the mover's view, a move)
    meaning: Callable[[Rules, int, int], tuple[Any, ...]]  # (rules, mover, action)
    next_move: Callable[[Game, Callable[[Game], int]], Any]  # `choose`, from a source of actions
    objection: Callable[[Game, int], str]  # why an action is masked out

    # What one seat knows. These read nothing that is hidden from it.
    view: Callable[[Rules, Any, int], Any]  # (rules, one record, seat)
    history: Callable[[Store, int, int | None], list[Any]]  # (store, row, seat)
    resample: Callable[[Store, int, Store], None]  # (one game, seat, a seeded blank to fill)
    encodings: Mapping[str, Any]  # each `Encoding` by name; "tracked" starts with the hand
    sorted_orders: Callable[[Store, Any], Any]  # [game, place]: what "sorted" shows these seats

    wording: str  # where its `Wording` is, which has its words and picture
    scoring: str  # "module:attribute" of its `arena.scoring.Scoring`
    learning: Learning
    bots: tuple[str, ...]
    named_bot: Callable[[str], Any]  # a `Policy`, or None if the text is no bot's name


def definition(rules: BaseRules | None) -> GameDefinition:
    """The game that these rules are for. None is the default game."""
    return definition_named(game_of(rules))


@cache
def definition_named(game: str) -> GameDefinition:
    found: GameDefinition = pkgutil.resolve_name(f"gofish_env.{game}.definition:DEFINITION")
    return found
