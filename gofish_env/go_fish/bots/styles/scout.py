"""`scout`: the ask that is likeliest to hit, however few cards of that rank it holds."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return ask.chance


STYLE = Style("scout", score, uses_chance=True)
