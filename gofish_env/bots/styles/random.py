"""`random`: every legal ask is as good as any other."""

from gofish_env.bots.styles.style import Ask, Style
from gofish_env.game.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return 0.0


STYLE = Style("random", score)
