"""`belief`: the chance of a hit, times the cards of that rank in its hand."""

from gofish_env.bots.styles.ask import Ask
from gofish_env.game.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    return ask.chance * ask.held
