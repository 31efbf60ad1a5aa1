"""Go Fish for a language model. A prompt is an observation: new words need a new version."""

import re
from functools import cache, lru_cache

from gofish_env.engine.game import as_game
from gofish_env.engine.store import GameStore
from gofish_env.go_fish.actions import to_action
from gofish_env.go_fish.cards import PLURALS, SYMBOLS
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.rules import MAX_PLAYERS, Rules
from gofish_env.go_fish.text.ask_parser import RANK_WORDS
from gofish_env.go_fish.text.how_to_play import has_pond
from gofish_env.go_fish.text.narration import heard_of, narrate, symbols
from gofish_env.go_fish.view import view_of
from gofish_env.text.scene import cards_in
from gofish_env.text.situation import Reading, Situation
from gofish_env.text.words import counted, seat_names

_ASK = re.compile(r"(?:(?:ask )?player ?(\d)(?: ?[,:] ?| for | ))?(\w+)")
_PLAIN_RANKS = "|".join(RANK_WORDS.keys() - {"a", "as"})  # These two need a capital.


class GoFishSituation(Situation):
    example = "Player 1, kings"
    card_names = re.compile(rf"\b(?!(?<=[Pp]layer )\d\b)(?:As?|(?i:{_PLAIN_RANKS}))\b")

    def __init__(self, store: GameStore, row: int, seat: int) -> None:
        super().__init__(store, row, seat)
        rules = store.rules
        self.view = view_of(rules, store.games[row], seat)
        self.dealt = sorted(store.games["deck"][row, seat : rules.cards_dealt : rules.num_players])
        self.asks = as_game(store.rows(row, row + 1)).legal_asks() if self.view.to_move == 0 else []
        self.legal = [_words(*ask) for ask in self.asks]
        self.rows = [(other - seat) % rules.num_players for other in range(rules.num_players)]

    def opening(self) -> list[str]:
        return [
            f"You are {self.names[self.seat]} in a game of Go Fish for {len(self.names)} players.",
            "\nRules:",
            *_rules(self.view.rules),
            f"\nYou were dealt: {symbols(self.dealt)}",
        ]

    def story(self, first: int) -> list[str]:
        return list(map(_sentence, self.history[first:]))

    def notes(self) -> list[str]:
        view, lines = self.view, ["What every player can deduce from the game so far:"]
        for name, row in zip(self.names, self.rows, strict=True):
            held, lacked = heard_of(view, row)
            facts = [f"is known to hold these cards: {held}"] if held else []
            facts += [f"has no card of these ranks: {lacked}"] if lacked else []
            summary = "; and ".join(facts) or "could hold anything"
            lines.append(f"{name} {summary if view.hand_sizes[row] else 'has no cards'}.")
        books = sorted(event.rank for event in self.history if event.kind == "book")
        return [*lines, f"Ranks of the books laid down: {symbols(books) or 'none'}."]

    def table(self) -> list[str]:
        view = self.view
        sizes, books = view.hand_sizes.tolist(), view.books.tolist()
        return [
            "The table:",
            *(
                f"{name}: {counted(sizes[row], 'card')}, {counted(books[row], 'book')}."
                for name, row in zip(self.names, self.rows, strict=True)
            ),
            f"Pond: {counted(view.pond_size, 'card')}.",
            f"\nYour hand now: {symbols(cards_in(view.hand.tolist())) or 'no cards'}",
        ]

    def question(self, list_asks: bool) -> list[str]:
        lead = f"It is your turn. End your reply with your ask, as in {self.tagged_example()}"
        return [lead, "The legal asks are:", *self.legal] if list_asks else [lead]

    def read_move(self, text: str) -> Reading | None:
        found, targets = _ASK.fullmatch(text), {target for target, _ in self.asks}
        if not found or found[2] not in RANK_WORDS or (not found[1] and len(targets) > 1):
            return None
        target, rank = int(found[1] or min(targets)), RANK_WORDS[found[2]]
        if (target, rank) in self.asks:
            action = to_action(self.view.rules, self.seat, target, rank)
            return Reading("legal", _words(target, rank), (action,))
        if target in targets:
            reason = f"You hold no {PLURALS[rank]}."
        else:
            reason = f"Player {target} is not another player who has cards."
        return Reading("illegal", _words(target, rank), reason=reason)


def _words(target: int, rank: int) -> str:
    return f"Player {target}, {PLURALS[rank]}"


@cache
def _sentence(event: Event) -> str:
    return narrate(event, seat_names(MAX_PLAYERS))


@lru_cache(64)
def _rules(rules: Rules) -> list[str]:
    ranks = ", ".join(f"{SYMBOLS[rank]} ({PLURALS[rank]})" for rank in range(rules.num_ranks))
    dealt = f"Each player is dealt {counted(rules.hand_size, 'card')}."
    given = "every card of that rank" if rules.give == "all" else "one card of that rank"
    pond = has_pond(rules)
    lines = [
        f"The deck has four cards of each rank: {ranks}. Suits do not matter.",
        f"{dealt if rules.pond else 'All the cards are dealt.'} A player's cards are their hand, "
        "which nobody else sees.",
        "The pond is the pile of cards that were not dealt. "
        + ("It lies face down." if pond else "It is empty in this game."),
        "Player 0 starts, and turns go round in order of the players' numbers.",
        "On your turn you make an ask: you name another player who has cards, and a rank that "
        "you hold. Everyone hears each ask and its answer.",
        f"If that player has the rank, they give you {given}, and you ask again.",
        'If not, you are told to "go fish": you draw a card if the pond has one, and your turn '
        "ends. Only you see that card.",
    ]
    if pond and rules.lucky_draw:
        lines.append(
            "But drawing the rank that you asked for is a catch: you show it and ask again."
        )
    lines.append(
        f"{rules.book_size} cards of one rank in a hand are a book. It is laid down at once, "
        "and its cards leave the game."
    )
    if rules.end == "first_out":
        or_pond = " or the pond runs out" if pond else ""
        lines.append(f"The game ends when a hand is empty{or_pond}.")
    else:
        when = "at once" if rules.refill == "immediate" else "on their turn"
        lines += [
            f"A player who is out of cards draws one {when}, if the pond has one. "
            "A player who cannot make an ask passes, which skips their turn.",
            "The game ends when every card is in a book.",
        ]
    return [*lines, "The player with the most books wins. A tie shares the win."]
