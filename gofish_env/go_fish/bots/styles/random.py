"""`random`: every legal ask is as good as any other."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return 0.0


STYLE = Style("random", score)
