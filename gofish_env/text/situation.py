"""All that a text player may be told, and what its reply comes to."""

import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

from gofish_env.engine.store import GameStore
from gofish_env.text.words import seat_names

_MARKUP = " \t\r\n*_`\"'.!?"


class Reading(NamedTuple):
    """What a reply comes to. Unless it is legal, `reason` says why."""

    verdict: Literal["legal", "illegal", "unreadable"]
    move: str | None = None  # as a prompt would list it
    actions: tuple[int, ...] = ()  # that play it, if it is legal
    reason: str = ""


class Situation(ABC):
    """One seat's side of a game. Each game has a subclass, which holds the words of its prompts.

    A subclass keeps only what the seat may know, so that no prompt can leak.
    """

    example: str  # of a move
    card_names: ClassVar[re.Pattern[str]]  # words with which a reply might change its move
    legal: list[str]  # the moves that a prompt lists, in the order of their actions
    is_mid_move = False  # whether the mover has begun a move of several actions

    def __init__(self, store: GameStore, row: int, seat: int) -> None:
        self.seat, self.names = seat, seat_names(store.rules.num_players)
        self.history: list[Any] = store.history(row, seat)
        self.over = bool(store.games["public"]["over"][row])

    @abstractmethod
    def opening(self) -> list[str]:
        """Who the player is, the rules, and the cards that it was dealt."""

    @abstractmethod
    def story(self, first: int) -> list[str]:
        """A sentence for each event, from this one on."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What can be deduced about the hands."""

    @abstractmethod
    def table(self) -> list[str]:
        """The seats, and the player's own hand."""

    @abstractmethod
    def question(self, list_asks: bool) -> list[str]:
        """How to reply."""

    @abstractmethod
    def read_move(self, text: str) -> Reading | None:
        """The move, if the text is that and nothing else. It is in lower case, on one line."""

    def read(self, reply: str) -> Reading:
        """Read the last <answer> tag, or else a reply that is nothing but a move."""
        *thoughts, answer = re.split("(?i)<answer>", reply)
        if thoughts:
            answer, *rest = re.split("(?i)</answer>", answer, maxsplit=1)
            if not rest:
                return self._unreadable("Its last answer was not closed.")
            if self.card_names.search(rest[0]):
                return self._unreadable("It went on about cards after its answer.")
        reading = self.read_move(" ".join(answer.strip(_MARKUP).lower().split()))
        fault = "Its answer was in another form." if thoughts else "It had no answer tag."
        return reading or self._unreadable(fault)

    def tagged_example(self) -> str:
        return f"<answer>{self.example}</answer>"

    def _unreadable(self, fault: str) -> Reading:
        return Reading("unreadable", reason=f"{fault} End as in {self.tagged_example()}")
