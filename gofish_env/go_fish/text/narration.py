"""A table, its events and public knowledge, in words."""

from collections.abc import Iterable, Sequence

import numpy as np

from gofish_env.go_fish.cards import PLURALS, SINGULARS, SYMBOLS
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.view import View
from gofish_env.text.scene import cards_in
from gofish_env.text.words import YOU, as_object, counted, turn_of


def symbols(ranks: Iterable[int]) -> str:
    return " ".join(SYMBOLS[rank] for rank in ranks)


def narrate(event: Event, names: Sequence[str]) -> str:
    name = names[event.seat]
    s, be = ("", "are") if name == YOU else ("s", "is")
    card = "a card" if event.rank is None else _one(event.rank)
    ranks = "" if event.rank is None else PLURALS[event.rank]
    if event.target is not None:
        answer = f"get{s} {event.count}" if event.count else f"{be} told to go fish"
        return f"{name} ask{s} {as_object(names[event.target])} for {ranks}, and {answer}."
    return {
        "catch": f"{name} draw{s} {card}: a catch!",
        "draw": f"{name} draw{s} {card}.",
        "refill": f"{name} {be} out of cards and draw{s} {card}.",
        "book": f"{name} lay{s} down a book of {ranks}.",
        "pass": f"{name} {'pass' if name == YOU else 'passes'}.",
    }[event.kind]


def move_words(ask: Sequence[int], names: Sequence[str]) -> str:
    return f"ask {names[ask[0]]} for {PLURALS[ask[1]]}"


def status(scene: Scene, names: Sequence[str]) -> str:
    if scene.mover is not None:
        return turn_of(names[scene.mover], "ask")
    winners = [names[seat] for seat in scene.winners]
    if len(winners) == 1:
        return "You win." if winners == [YOU] else f"{winners[0]} wins."
    return f"{' and '.join(winners)} share the win." if winners else "The game was cut off."


def seat_lines(scene: Scene) -> list[str]:
    tallies = [
        f"{counted(size, 'card'):9} {counted(len(books), 'book')}"
        + (f" ({symbols(books)})" if books else "")
        for size, books in zip(scene.hand_sizes, scene.books, strict=True)
    ]
    return [*scene.seat_lines(tallies, symbols), f"  Pond: {counted(scene.pond_size, 'card')}"]


def heard_of(view: View, row: int) -> tuple[str, str]:
    """The cards that a hand is known to hold, and the ranks that it is known to lack."""
    lacks = (view.known[row] == 0) & (view.possible[row] == 0) & (view.in_play > 0)
    return symbols(cards_in(view.known[row].tolist())), symbols(np.flatnonzero(lacks))


def notes(view: View, names: Sequence[str]) -> list[str]:
    """What the table has heard about each hand, the viewer's own included."""
    lines = []
    for row, size in enumerate(view.hand_sizes):
        held, lacked = heard_of(view, row)
        facts = filter(None, [held and f"known {held}", lacked and f"no {lacked}"])
        summary = "; ".join(facts) or "nothing heard"
        lines.append(f"{names[(view.seat + row) % len(names)]}: {summary if size else 'no cards'}")
    return lines


def _one(rank: int) -> str:
    return f"{'an' if SINGULARS[rank][0] in 'ae' else 'a'} {SINGULARS[rank]}"
