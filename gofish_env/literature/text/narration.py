"""A table, its moves and a seat's deductions, in words."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from gofish_env.literature.cards import CARD_NAMES, SET_NAMES
from gofish_env.literature.events import Event
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.scene import Scene
from gofish_env.literature.view import View
from gofish_env.text.words import YOU, as_object, counted, turn_of

# Any keyboard can type these, and any terminal can show them.
LETTERS = str.maketrans("♣♦♥♠", "CDHS")
SYMBOLS = tuple(name.translate(LETTERS).replace(" ", "-") for name in CARD_NAMES)


def symbols(cards: Iterable[int]) -> str:
    return " ".join(SYMBOLS[card] for card in cards)


def by_set(cards: Iterable[int]) -> str:
    return " | ".join(symbols(each) for _, each in groupby(cards, lambda card: card // SET_SIZE))


def holdings(set_: int, holders: Sequence[int], names: Sequence[str]) -> str:
    """For example "Ann: 2S 5S; Dave: 3S 4S 6S 7S"."""
    cards = SET_SIZE * set_ + np.arange(SET_SIZE)
    seats = sorted(set(holders))
    return "; ".join(f"{names[seat]}: {symbols(cards[np.equal(holders, seat)])}" for seat in seats)


def move_words(move: Sequence[Any], names: Sequence[str]) -> str:
    """What a player would do. A claim may lack its holders."""
    if move[0] == "decline":
        return "pass"
    kind, number, *more = move
    if kind == "claim":
        holders = f" ({holdings(number, more[0], names)})" if more else ""
        return f"claim {SET_NAMES[number]}{holders}"
    whom = as_object(names[number])
    return f"ask {whom} for {SYMBOLS[more[0]]}" if kind == "ask" else f"hand over to {whom}"


def headline(event: Event, names: Sequence[str]) -> str:
    """An event in one sentence, without the cards of a claim."""
    name, s = names[event.seat], "s" * (names[event.seat] != YOU)
    if event.set is not None:
        verdict = "right" if event.hit else "wrong"
        scorer = "nobody" if event.scorer is None else f"team {event.scorer}"
        return f"{name} claim{s} {SET_NAMES[event.set]}: {verdict}, and {scorer} scores."
    whom = as_object(names[event.target or 0])
    if event.card is None:
        return f"{name} hand{s} over to {whom}."
    answer = f"get{s} it" if event.hit else f"miss{s and 'es'}"
    return f"{name} ask{s} {whom} for {SYMBOLS[event.card]}, and {answer}."


def narrate(event: Event, names: Sequence[str]) -> str:
    if event.set is None:
        return headline(event, names)
    named = "" if event.hit else f" Named ({holdings(event.set, event.named, names)})."
    return f"{headline(event, names)}{named} {revealed(event, names)}."


def revealed(claim: Event, names: Sequence[str]) -> str:
    """What a claim shows of the hands."""
    if claim.hand_sizes:
        sizes = "; ".join(f"{names[seat]}: {size}" for seat, size in enumerate(claim.hand_sizes))
        return f"Not shown. Cards left ({sizes})"
    return f"Shown ({holdings(claim.set or 0, claim.holders, names)})"


def status(scene: Scene, names: Sequence[str]) -> str:
    if scene.mover is not None:
        return turn_of(names[scene.mover], "move")
    if len(scene.winners) == len(names):
        return "The teams share the win."
    if not scene.winners:
        return "The game was cut off, and both teams lose."
    return f"Team {scene.winners[0]} wins: {', '.join(names[seat] for seat in scene.winners)}."


def seat_lines(scene: Scene) -> list[str]:
    tallies = [f"team {seat % 2}  {counted(n, 'card')}" for seat, n in enumerate(scene.hand_sizes)]
    left = [each for each in range(scene.rules.num_sets) if each not in scene.claimed]
    totals = score_lines(scene.scores, left) + idle_lines(scene.rules, scene.idle_asks)
    return scene.seat_lines(tallies, by_set) + [f"  {line}" for line in totals]


def score_lines(scores: Sequence[int], unclaimed: Iterable[int]) -> list[str]:
    left = ", ".join(SET_NAMES[each] for each in unclaimed) or "none"
    return [f"Sets: team 0 has {scores[0]}, and team 1 has {scores[1]}.", f"Unclaimed: {left}."]


def idle_lines(rules: Rules, count: int) -> list[str]:
    limit = rules.max_idle_asks
    return [] if limit is None else [f"Idle asks: {count:,} of {limit:,}."]


def notes(
    view: View, names: Sequence[str], spell: Callable[[Iterable[int]], str] = symbols
) -> list[str]:
    """What the seat can deduce about each other hand."""
    lines, in_doubt = [], view.possible.sum(axis=0) > 1
    for row in range(1, len(names)):
        placed = (view.known[row] & ~view.shown).reshape(-1, SET_SIZE).any(axis=1)
        unplaced = np.flatnonzero(view.holds_one[row] & ~placed)
        facts = {
            "has": spell(np.flatnonzero(view.known[row])),
            "lacks": spell(np.flatnonzero(in_doubt & ~view.possible[row])),
            "has at least one other card of": ", ".join(SET_NAMES[each] for each in unplaced),
        }
        summary = "; ".join(f"{verb} {what}" for verb, what in facts.items() if what)
        summary = summary or "nothing known" if view.hand_sizes[row] else "no cards"
        lines.append(f"{names[(view.seat + row) % len(names)]}: {summary}")
    return lines
