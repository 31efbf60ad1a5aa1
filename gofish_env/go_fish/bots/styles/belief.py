"""`belief`: the chance of a hit, times the cards of that rank in its hand."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return ask.chance * ask.held


STYLE = Style("belief", score, uses_chance=True)
