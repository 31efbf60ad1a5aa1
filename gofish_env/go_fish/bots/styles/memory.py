"""`memory`: a sure hit, or else no sure miss; among those, the rank that it holds most of."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.go_fish.rules import SUITS
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    sure_hit = 1 if ask.public.known[ask.target, ask.rank] else 0
    verdict = sure_hit or (0 if ask.public.possible[ask.target, ask.rank] else -1)
    return ask.held + SUITS * verdict * ask.remembered


STYLE = Style("memory", score)
