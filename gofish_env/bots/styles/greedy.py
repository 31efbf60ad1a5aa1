"""`greedy`: the rank that it holds most of."""

from gofish_env.bots.styles.ask import Ask
from gofish_env.game.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return ask.held
