"""`discreet`: as `belief`, but while the pond lasts it prefers ranks that it is known to hold."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.jit.compiling import compiled

DISCRETION = 0.75  # What it would pay, in expected cards, to give nothing away.


@compiled
def score(ask: Ask) -> float:
    gives_nothing_away = ask.public.pond_size and ask.public.known[ask.public.current, ask.rank]
    return ask.chance * ask.held + (DISCRETION if gives_nothing_away else 0.0)


STYLE = Style("discreet", score, uses_chance=True)
