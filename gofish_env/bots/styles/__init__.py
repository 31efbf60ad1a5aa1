"""The scripted bots' ways to play: a file for each, and a line in STYLES.

A style's compiled `score` rates one legal ask, and its bot plays one of the best at random. It is
given the public record and the mover's hand, and nothing else of the game. `rng` is the mover's
stream, and `recall` is 1 for every bot but `forgetful`.
"""

from collections.abc import Callable
from typing import NamedTuple

from gofish_env.bots.styles import belief, discreet, greedy, memory, random
from gofish_env.game.state import Array, PublicRecord


class Style(NamedTuple):
    # (public, hand, target, rank, chance, rng, recall)
    score: Callable[[PublicRecord, Array, int, int, float, Array, float], float]
    uses_chance: bool = False  # Only then is `chance` the estimate that the ask succeeds.


STYLES = {
    "random": Style(random.score),
    "greedy": Style(greedy.score),
    "memory": Style(memory.score),
    "belief": Style(belief.score, uses_chance=True),
    "discreet": Style(discreet.score, uses_chance=True),
}
