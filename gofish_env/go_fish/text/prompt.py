"""One seat's turn as a page of text. A prompt is an observation, so its words never change."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gofish_env.core.checks import one_of, true_or_false
from gofish_env.core.display.words import counted
from gofish_env.go_fish.cards import PLURALS, SYMBOLS
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.scene import cards_in
from gofish_env.go_fish.text.classic_prompt import classic_prompt, seat_lines
from gofish_env.go_fish.text.narration import symbols
from gofish_env.go_fish.text.situation import Reading, Situation

PROMPTS = ("history", "notes", "recent", "classic")


@dataclass(frozen=True)
class Prompter:
    kind: str
    list_asks: bool

    def __post_init__(self) -> None:
        one_of("prompt", self.kind, PROMPTS)
        if not true_or_false("list_asks", self.list_asks) and self.kind == "classic":
            raise ValueError(
                'the "classic" prompt always lists the legal asks; to leave them out, '
                'set prompt to "history", "notes" or "recent"'
            )

    @property
    def is_chat(self) -> bool:
        """Whether each prompt builds on the seat's earlier ones."""
        return self.kind == "recent"

    def write(self, at: Situation, told: int | None = None, refused: Reading | None = None) -> str:
        """The prompt for a turn, or the last words of a game that is over.

        Args:
            at: What the seat knows.
            told: How many events its last prompt covered. None if this is its first.
            refused: What its last reply came to, if that was not played.
        """
        if self.kind == "classic" and at.legal:
            return classic_prompt(at, refused)
        goes_on = self.is_chat and told is not None
        parts = [] if goes_on else [_opening(at)]
        if not (goes_on and refused):
            news = _notes(at) if self.kind == "notes" else _story(at, told if goes_on else None)
            hand = symbols(cards_in(at.view.hand.tolist())) or "no cards"
            parts += [news, ["The table:", *seat_lines(at)], [f"Your hand now: {hand}"]]
        if refused:
            fault = "was not a legal ask" if refused.ask else "could not be read"
            parts.append([f"Your last reply {fault}. {refused.reason}"])
        parts.append(self._question(at) if at.legal else ["The game is over."])
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _question(self, at: Situation) -> list[str]:
        if self.list_asks:
            lead = "It is your turn. End your reply with one of these asks, on a line of its own:"
            return [lead, *map(at.words, at.legal)]
        return [
            "It is your turn. End your reply with your ask, on a line of its own: "
            'the word "Player", that player\'s number, a comma, and the rank.'
        ]


def _opening(at: Situation) -> list[str]:
    return [
        f"You are {at.names[at.view.seat]} in a game of Go Fish for {len(at.names)} players.",
        "\nRules:",
        *_rules(at.view.rules),
        f"\nYou were dealt: {symbols(at.dealt)}",
    ]


@lru_cache(64)
def _rules(rules: Rules) -> list[str]:
    ranks = ", ".join(f"{SYMBOLS[rank]} ({PLURALS[rank]})" for rank in range(rules.num_ranks))
    dealt = f"Each player is dealt {counted(rules.hand_size, 'card')}."
    given = "every card of that rank" if rules.give == "all" else "one card of that rank"
    has_pond = rules.cards_dealt < rules.deck_size
    lines = [
        f"The deck has four cards of each rank: {ranks}. Suits do not matter.",
        f"{dealt if rules.pond else 'All the cards are dealt.'} A player's cards are their hand, "
        "which nobody else sees.",
        "The pond is the pile of cards that were not dealt. "
        + ("It lies face down." if has_pond else "It is empty in this game."),
        "Player 0 starts, and turns go round in order of the players' numbers.",
        "On your turn you make an ask: you name another player who has cards, and a rank that "
        "you hold. Everyone hears each ask and its answer.",
        f"If that player has the rank, they give you {given}, and you ask again.",
        'If not, you are told to "go fish": you draw a card if the pond has one, and your turn '
        "ends. Only you see that card.",
    ]
    if has_pond and rules.lucky_draw:
        lines.append(
            "But drawing the rank that you asked for is a catch: you show it and ask again."
        )
    lines.append(
        f"{rules.book_size} cards of one rank in a hand are a book. It is laid down at once, "
        "and its cards leave the game."
    )
    if rules.end == "first_out":
        lines.append(f"The game ends when a hand is empty{' or the pond runs out' * has_pond}.")
    else:
        when = "at once" if rules.refill == "immediate" else "on their turn"
        lines += [
            f"A player who is out of cards draws one {when}, if the pond has one. "
            "A player who cannot make an ask passes, which skips their turn.",
            "The game ends when every card is in a book.",
        ]
    return [*lines, "The player with the most books wins. A tie shares the win."]


def _story(at: Situation, told: int | None) -> list[str]:
    return ["So far:" if told is None else "Since the last message:", *at.story(told or 0)]


def _notes(at: Situation) -> list[str]:
    view, lines = at.view, ["What every player can deduce from the game so far:"]
    for seat, name in enumerate(at.names):
        row = at.row_of(seat)
        known = view.known[row]
        lacks = np.flatnonzero((known == 0) & (view.possible[row] == 0) & (view.in_play > 0))
        held = symbols(cards_in(known.tolist()))
        facts = [f"is known to hold these cards: {held}"] if held else []
        facts += [f"has no card of these ranks: {symbols(lacks)}"] if len(lacks) else []
        summary = "; and ".join(facts) or "could hold anything"
        lines.append(f"{name} {summary if view.hand_sizes[row] else 'has no cards'}.")
    books = sorted(event.rank or 0 for event in at.history if event.kind == "book")
    return [*lines, f"Ranks of the books laid down: {symbols(books) or 'none'}."]
