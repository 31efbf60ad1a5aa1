"""`random`: every legal ask is as good as any other."""

from gofish_env.bots.styles.ask import Ask
from gofish_env.game.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return 0.0
