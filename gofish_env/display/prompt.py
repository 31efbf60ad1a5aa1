"""One seat's turn as a page of text."""

from collections.abc import Sequence

import numpy as np

from gofish_env.display.scene import cards_in, seat_names
from gofish_env.display.text import counted, narrate, symbols
from gofish_env.game.cards import PLURALS
from gofish_env.game.events import Event
from gofish_env.game.rules import Rules
from gofish_env.game.view import View


def write_prompt(view: View, history: Sequence[Event], legal: Sequence[tuple[int, int]]) -> str:
    names = seat_names(view.rules)
    sizes, books = np.roll(view.hand_sizes, view.seat), np.roll(view.books, view.seat)
    lines = [
        f"You are {names[view.seat]} in a game of Go Fish for {len(names)} players.",
        "\nRules:",
        *explain(view.rules),
        "\nSo far:",
        *([narrate(event, names) for event in history] or ["Nothing has happened yet."]),
        "\nThe table:",
        *(
            f"{name}: {counted(sizes[seat], 'card')}, {counted(books[seat], 'book')}."
            for seat, name in enumerate(names)
        ),
        f"Pond: {counted(view.pond_size, 'card')}.",
        f"\nYour hand: {symbols(cards_in(view.hand.tolist()))}",
        "\nEnd your reply with one of these legal asks, on a line of its own:",
        *(f"{names[target]}, {PLURALS[rank]}" for target, rank in legal),
    ]
    return "\n".join(lines) + "\n"


def explain(rules: Rules) -> list[str]:
    """The rules in force, a sentence a line."""
    given = "all of them" if rules.give == "all" else "one"
    lines = [
        f"The deck has four cards of each of {symbols(range(rules.num_ranks))}.",
        "On your turn, ask one player who has cards for a rank that you hold.",
        f"A player who has that rank hands over {given}, and you ask again.",
        "Otherwise you draw a secret card, if the pond has one, and the turn passes on.",
    ]
    if rules.pond and rules.lucky_draw:
        lines.append("But if you draw the rank you asked for, you show it and ask again.")
    lines.append(f"{rules.book_size} cards of a rank are a book, which is laid down at once.")
    if rules.end == "first_out":
        lines.append("The game ends when a hand is empty or the pond runs out.")
    else:
        when = "at once" if rules.refill == "immediate" else "on its turn"
        lines.append(f"An empty hand draws one card {when}, while the pond lasts.")
        lines.append("The game ends when every book is down.")
    return [*lines, "Most books wins."]
