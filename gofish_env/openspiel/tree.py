"""The bridge's whole tree as an extensive-form game, which OpenSpiel walks without Python."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from gofish_env.engine.game import store_of
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.state import GAME
from gofish_env.jit.records import Array
from gofish_env.openspiel.position import Position


class Tree(NamedTuple):
    game: Any  # a pyspiel game, whose action n is a state's nth legal ask
    nodes: int
    names: list[str]  # OpenSpiel's name for each information state
    records: Array  # the record of one game in each


@lru_cache(maxsize=1)
def expand(rules: Rules) -> Tree:
    """Written out in Gambit's .efg format, which lists the nodes depth first."""
    lines: list[str] = []
    numbers: list[dict[str, int]] = [{}, {}]  # each seat counts its own information states
    names, records = [], []
    stack = [Position(rules)]
    while stack:
        position = stack.pop()
        if position.game is None or position.is_chance:
            chances = position.chances()
            actions = [outcome for outcome, _ in chances]
            branches = " ".join(f'"{n}" {chance!r}' for n, (_, chance) in enumerate(chances))
            lines.append(f'c "" {len(lines) + 1} "" {{ {branches} }} 0')
        elif actions := position.legal_actions():
            seat = position.game.current
            state = position.information_states[seat]
            if state not in numbers[seat]:
                numbers[seat][state] = number = len(numbers[seat]) + 1
                names.append(f"{seat}-{seat}-{number}-")
                records.append(store_of(position.game).games.tobytes())
            branches = " ".join(f'"{n}"' for n in range(len(actions)))
            lines.append(f'p "" {seat + 1} {numbers[seat][state]} "" {{ {branches} }} 0')
        else:
            returns = " ".join(map(str, position.returns()))
            lines.append(f't "" {len(lines) + 1} "" {{ {returns} }}')
        stack += [position.after(action) for action in reversed(actions)]
    game = pyspiel.load_efg_game("\n".join(['EFG 2 R "Go Fish" { "0" "1" } ""', *lines, ""]))
    return Tree(game, len(lines), names, np.frombuffer(b"".join(records), GAME))
