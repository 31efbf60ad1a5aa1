"""`hoarder`: as `memory`, but it leaves a sure hit for later, unless that makes a book."""

from gofish_env.go_fish.bots.styles.style import Ask, Style
from gofish_env.go_fish.rules import SUITS
from gofish_env.jit.compiling import compiled

LAST_CARDS = 6  # With no more than these in the pond, it collects.


@compiled
def score(ask: Ask) -> float:
    known = ask.public.known[ask.target, ask.rank]
    if not known:
        return ask.held - (0 if ask.public.possible[ask.target, ask.rank] else 2 * SUITS)
    makes_book = ask.held + known >= ask.public.rules.book_size
    return ask.held + (SUITS if makes_book or ask.public.pond_size <= LAST_CARDS else -SUITS)


STYLE = Style("hoarder", score)
