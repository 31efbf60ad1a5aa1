"""The "classic" prompt, word for word as release 0.1.0 wrote it."""

from gofish_env.core.display.words import counted
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.scene import cards_in
from gofish_env.go_fish.text.narration import symbols
from gofish_env.go_fish.text.situation import Reading, Situation


def classic_prompt(at: Situation, refused: Reading | None) -> str:
    view, names = at.view, at.names
    lines = [
        f"You are {names[view.seat]} in a game of Go Fish for {len(names)} players.",
        "\nRules:",
        *explain(view.rules),
        "\nSo far:",
        *at.story(),
        "\nThe table:",
        *seat_lines(at),
        f"\nYour hand: {symbols(cards_in(view.hand.tolist()))}",
        "\nEnd your reply with one of these legal asks, on a line of its own:",
        *map(at.words, at.legal),
    ]
    if refused and refused.ask:
        lines.append("\nYour last reply was not one of the legal asks.")
    elif refused:
        lines.append(f"\nYour last reply could not be read. {refused.reason}")
    return "\n".join(lines) + "\n"


def seat_lines(at: Situation) -> list[str]:
    view = at.view
    sizes, books = view.hand_sizes.tolist(), view.books.tolist()
    seats = [
        f"{name}: {counted(sizes[row], 'card')}, {counted(books[row], 'book')}."
        for name, row in zip(at.names, map(at.row_of, range(len(at.names))), strict=True)
    ]
    return [*seats, f"Pond: {counted(view.pond_size, 'card')}."]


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
