"""A game's words and picture. Prompts, render modes and commands reach them through this record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.registry import require_part
from gofish_env.text.scene import BaseScene
from gofish_env.text.situation import Situation

# Each game's functions take its own classes.
Game: TypeAlias = Any
Rules: TypeAlias = Any
Names: TypeAlias = Sequence[str]  # one for each seat


@dataclass(frozen=True, eq=False)
class Wording:
    situation: type[Situation]  # prompts and replies, for a language model

    # Showing a game.
    scene: type[BaseScene]
    narrate: Callable[[Any, Names], str]  # an event
    seat_lines: Callable[[Any], list[str]]  # a scene
    status: Callable[[Any, Names], str]  # whose turn it is in a scene, or who has won
    notes: Callable[[Any, Names], list[str]]  # what a view shows of the hands
    move_words: Callable[[Any, Names], str]  # as in "ask Bob for kings"

    # Playing at a terminal.
    explain: Callable[[Rules], list[str]]
    how_to_type: Callable[[Names, int], str]  # for this seat
    question: Callable[[Game], str]  # that a person types a move after
    typed_move: Callable[[str, Game, Names, Any], Any]  # legal, or an `UnclearMoveError`
    hint: Callable[[Game, Names], str]

    def draw(self, scene: BaseScene) -> Any:
        return require_part(game_of(scene.rules), "picture")(scene)


def wording(rules: BaseRules) -> Wording:
    found: Wording = require_part(game_of(rules), "wording")
    return found
