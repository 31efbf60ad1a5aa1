"""`greedy`: the rank that it holds most of."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return ask.held


STYLE = Style("greedy", score)
