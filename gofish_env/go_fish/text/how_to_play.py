"""The rules in force, and why a game ended, in words for the people who play it."""

from collections.abc import Sequence

from gofish_env.engine.game import forfeiter
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.text.narration import symbols
from gofish_env.text.words import as_object, counted


def has_pond(rules: Rules) -> bool:
    return rules.cards_dealt < rules.deck_size


def explain(rules: Rules) -> list[str]:
    """A sentence a line."""
    pond, given = has_pond(rules), "all of them" if rules.give == "all" else "one"
    lines = [
        f"The deck has four cards of each of {symbols(range(rules.num_ranks))}.",
        f"Each player is dealt {counted(rules.hand_size, 'card')}, and the rest are the pond."
        if pond
        else "All the cards are dealt.",
        "On your turn, ask one player who has cards for a rank that you hold.",
        f"A player who has that rank hands over {given}, and you ask again.",
        "Otherwise you draw a secret card, if the pond has one, and the turn passes on."
        if pond
        else "Otherwise the turn passes on.",
    ]
    if pond and rules.lucky_draw:
        lines.append("But if you draw the rank you asked for, you show it and ask again.")
    lines.append(f"{rules.book_size} cards of a rank are a book, which is laid down at once.")
    if rules.end == "first_out":
        or_pond = " or the pond runs out" if pond else ""
        lines.append(f"The game ends when a hand is empty{or_pond}.")
    else:
        when = "at once" if rules.refill == "immediate" else "on its turn"
        if pond:
            lines.append(f"An empty hand draws one card {when}, while the pond lasts.")
        lines.append("The game ends when every book is down.")
    if rules.max_asks != Rules().max_asks:
        lines.append(f"The game also ends after {rules.max_asks:,} asks.")
    return [*lines, "Most books wins. Players who tie share the win."]


def why_it_ended(game: Game, names: Sequence[str]) -> str:
    if (seat := forfeiter(game)) is not None:
        return f"The bot playing for {as_object(names[seat])} made too many illegal asks."
    if game.truncated:
        return f"It reached the limit of {game.rules.max_asks:,} asks."
    sizes = game.hands.sum(axis=1).tolist()
    if not any(sizes) and not game.pond_size:
        return "Every book is down."
    out = [name for name, size in zip(names, sizes, strict=True) if not size]
    return f"{' and '.join(out)} ran out of cards." if out else "The pond ran out."
