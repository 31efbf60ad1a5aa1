"""The scripted bots' ways to play: a file for each, and a line in STYLES.

A style's compiled `score` rates one legal ask, and its bot plays one of the best at random.
"""

from collections.abc import Callable
from typing import NamedTuple

from gofish_env.bots.styles import belief, discreet, greedy, memory, random
from gofish_env.bots.styles.ask import Ask


class Style(NamedTuple):
    score: Callable[[Ask], float]
    uses_chance: bool = False  # Estimating it takes far longer than the rest of a turn.


STYLES = {
    "random": Style(random.score),
    "greedy": Style(greedy.score),
    "memory": Style(memory.score),
    "belief": Style(belief.score, uses_chance=True),
    "discreet": Style(discreet.score, uses_chance=True),
}
