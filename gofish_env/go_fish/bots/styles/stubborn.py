"""`stubborn`: a sure hit, or else, while the pond lasts, a rank that it has already shown."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.go_fish.rules import SUITS
from gofish_env.jit.compiling import compiled


@compiled
def score(ask: Ask) -> float:
    public = ask.public
    if public.known[ask.target, ask.rank]:
        return 4 * SUITS + ask.held
    shown = public.known[public.current, ask.rank] if public.pond_size else 0
    return SUITS * shown + (1 if public.possible[ask.target, ask.rank] else 0)


STYLE = Style("stubborn", score)
