"""The scripted bots' ways to play. Each rates a legal ask, and its bot plays one of the best."""

from gofish_env.go_fish.bots.style import Ask, Style
from gofish_env.go_fish.rules import SUITS

DISCRETION = 0.75  # What `discreet` would pay, in expected cards, to give nothing away.
LAST_CARDS = 6  # With no more than these in the pond, `hoarder` collects.


def random(ask: Ask) -> float:
    return 0.0


def greedy(ask: Ask) -> float:
    """The rank that it holds most of."""
    return ask.held


def memory(ask: Ask) -> float:
    """A sure hit, or else no sure miss; among those, the rank that it holds most of."""
    sure_hit = 1 if ask.public.known[ask.target, ask.rank] else 0
    verdict = sure_hit or (0 if ask.public.possible[ask.target, ask.rank] else -1)
    return ask.held + SUITS * verdict * ask.remembered


def belief(ask: Ask) -> float:
    """The chance of a hit, times the cards of that rank in its hand."""
    return ask.chance * ask.held


def discreet(ask: Ask) -> float:
    """As `belief`, but while the pond lasts it prefers ranks that it is known to hold."""
    gives_nothing_away = ask.public.pond_size and ask.public.known[ask.public.current, ask.rank]
    return ask.chance * ask.held + (DISCRETION if gives_nothing_away else 0.0)


def hoarder(ask: Ask) -> float:
    """As `memory`, but it leaves a sure hit for later, unless that makes a book."""
    known = ask.public.known[ask.target, ask.rank]
    if not known:
        return ask.held - (0 if ask.public.possible[ask.target, ask.rank] else 2 * SUITS)
    makes_book = ask.held + known >= ask.public.rules.book_size
    return ask.held + (SUITS if makes_book or ask.public.pond_size <= LAST_CARDS else -SUITS)


def scout(ask: Ask) -> float:
    """The ask that is likeliest to hit, however few cards of that rank it holds."""
    return ask.chance


def stubborn(ask: Ask) -> float:
    """A sure hit, or else, while the pond lasts, a rank that it has already shown."""
    public = ask.public
    if public.known[ask.target, ask.rank]:
        return 4 * SUITS + ask.held
    shown = public.known[public.current, ask.rank] if public.pond_size else 0
    return SUITS * shown + (1 if public.possible[ask.target, ask.rank] else 0)


STYLES = {
    rate.__name__: Style(rate, uses_chance=rate in (belief, discreet, scout))
    for rate in (random, greedy, memory, belief, discreet, hoarder, scout, stubborn)
}
