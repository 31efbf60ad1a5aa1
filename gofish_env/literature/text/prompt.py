"""Literature for a language model. A prompt is an observation: new words need a new version."""

import re
from functools import lru_cache
from typing import Any

from gofish_env.engine.game import as_game
from gofish_env.engine.store import GameStore
from gofish_env.literature.events import Event
from gofish_env.literature.moves import actions_of
from gofish_env.literature.rules import MAX_PLAYERS, SET_SIZE
from gofish_env.literature.text.how_to_play import explain
from gofish_env.literature.text.move_parser import (
    CARD_WORDS,
    NOT_ALLOWED,
    must_hand_over,
    parse_move,
    refusal,
)
from gofish_env.literature.text.narration import (
    SYMBOLS,
    by_set,
    idle_lines,
    move_words,
    narrate,
    notes,
    score_lines,
)
from gofish_env.literature.view import view_of
from gofish_env.text.situation import Reading, Situation
from gofish_env.text.typed import UnclearMoveError
from gofish_env.text.words import counted, seat_names


class LiteratureSituation(Situation):
    card_names = re.compile(rf"\b(?:[JQKA]|(?i:(?!as\b)(?:{CARD_WORDS}))|AS)\b|\b\d+\b")

    def __init__(self, store: GameStore, row: int, seat: int) -> None:
        super().__init__(store, row, seat)
        self.view = view = view_of(store.rules, store.games[row], seat)
        self.dealt = (store.games["dealt_to"][row, : view.rules.num_cards] == seat).nonzero()[0]
        self.is_mid_move = view.claiming is not None
        self.partner, self.legal = (seat + 2) % len(self.names), []
        self.example = f"{self.names[(seat + 1) % len(self.names)]}, 9S"
        if view.offer is not None and not self.is_mid_move:
            self.example, self.legal = "pass", ["pass", *map(self._some_claim, view.offer)]
        elif view.to_move == 0 and not self.is_mid_move:
            game = as_game(store.rows(row, row + 1))
            self.asks = [self._words(["ask", *ask]) for ask in game.legal_asks()]
            others = [self._words(["hand_over", other]) for other in game.legal_hand_overs()]
            self.legal = self.asks or others or list(map(self._some_claim, game.legal_claims()))
            self.example = self.example if self.asks else self.legal[0]

    def opening(self) -> list[str]:
        players, team = len(self.names), self.seat % 2
        partners = " and ".join(n for n in self.names[team::2] if n != self.names[self.seat])
        return [
            f"You are {self.names[self.seat]} in a game of Literature for {players} players. "
            f"You are on team {team}, with {partners}.",
            "\nRules:",
            *explain(self.view.rules),
            f"\nYou were dealt: {by_set(self.dealt)}",
        ]

    def story(self, first: int) -> list[str]:
        return list(map(_sentence, self.history[first:]))

    def notes(self) -> list[str]:
        return ["What you can deduce from the game so far:", *notes(self.view, self.names)]

    def table(self) -> list[str]:
        view = self.view
        return [
            "The table:",
            *(
                f"{name}, team {seat % 2}: {counted(view.hand_sizes[seat - self.seat], 'card')}."
                for seat, name in enumerate(self.names)
            ),
            *score_lines(view.scores[:: -1 if self.seat % 2 else 1], view.in_play.nonzero()[0]),
            *idle_lines(view.rules, view.idle_asks),
            f"\nYour hand now: {by_set(view.hand.nonzero()[0]) or 'no cards'}",
        ]

    def question(self, list_asks: bool) -> list[str]:
        lead = f"It is your turn. End your reply with your move, as in {self.tagged_example()}"
        if self.view.offer is not None:
            mover = self.names[(self.seat + (self.view.to_move or 0)) % len(self.names)]
            lead = (
                f"It is {mover}'s turn, but you may claim first. End your reply with "
                f"{self.tagged_example()}, or with a claim, as in {self._example_claim()}"
            )
            more = "These moves are legal, and you may name other holders:"
        elif must_hand_over(self.view):
            more = "You must hand over. The legal moves are:"
        elif not self.asks:
            more = "You must claim. These claims are legal, and you may name other holders:"
        else:
            lead += f" or {self._example_claim()}"
            more = "The legal asks are:"
        return [lead, more, *self.legal] if list_asks else [lead]

    def read_move(self, text: str) -> Reading | None:
        try:
            move = parse_move(text, self.names, self.view)
        except UnclearMoveError:
            rule = "A claim names one set, and one holder for each of its cards, as in"
            reason = f"{rule} {self._example_claim()}"
            return Reading("unreadable", reason=reason) if text.startswith("claim") else None
        if reason := refusal(move, self.names, self.view):
            return Reading("illegal", text, reason=reason)
        if move[0] == "ask" and self._words(move) not in self.asks:
            return Reading("illegal", text, reason=NOT_ALLOWED)
        return Reading("legal", self._words(move), tuple(actions_of(self.view, move)))

    def _example_claim(self) -> str:
        holders = [self.seat] * 2 + [self.partner] * 4
        return f"<answer>{self._words(['claim', 6, holders])}</answer>"

    def _some_claim(self, set_: int) -> str:
        held = self.view.hand.reshape(-1, SET_SIZE)[set_]
        return self._words(["claim", set_, [self.seat if own else self.partner for own in held]])

    def _words(self, move: list[Any]) -> str:
        if move[0] == "ask":
            return f"{self.names[move[1]]}, {SYMBOLS[move[2]]}"
        return move_words(move, self.names)


@lru_cache(8192)
def _sentence(event: Event) -> str:
    return narrate(event, seat_names(MAX_PLAYERS))
