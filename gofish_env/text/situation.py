"""All that a text player may be told, and what its reply comes to."""

import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

from gofish_env.engine.store import GameStore
from gofish_env.text.words import seat_names

_MARKUP = " \t\r\n*_`\"'.!?"
_THOUGHT = "(?:think|thinking|thought|reasoning)"
_THOUGHT_START = re.compile(rf"(?i)<{_THOUGHT}>|\[{_THOUGHT}\]")
_THOUGHT_END = re.compile(rf"(?i)</{_THOUGHT}>|\[/{_THOUGHT}\]")
_UNFINISHED = re.compile(r"[^\W_]|[,;:]")  # the last character of a sentence that was cut off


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
        """Read what follows any thought: its last <answer> tag, or else nothing but a move."""
        # A chat template may hold the opening tag, so all before a closing one is thought.
        reply = _THOUGHT_END.split(reply)[-1]
        if _THOUGHT_START.search(reply):
            return self._unreadable("Its thought was not closed.")
        *before, answer = re.split("(?i)<answer>", reply)
        if before:
            answer, *after = re.split("(?i)</answer>", answer, maxsplit=1)
            if not after:
                return self._unreadable("Its last answer was not closed.")
            if self.card_names.search(after[0]):
                return self._unreadable("It went on about cards after its answer.")
            if _UNFINISHED.match(after[0].rstrip()[-1:]):  # as such a template's thought may be
                return self._unreadable("It went on after its answer, and broke off.")
        reading = self.read_move(" ".join(answer.strip(_MARKUP).lower().split()))
        fault = "Its answer was in another form." if before else "It had no answer tag."
        return reading or self._unreadable(fault)

    def tagged_example(self) -> str:
        return f"<answer>{self.example}</answer>"

    def _unreadable(self, fault: str) -> Reading:
        return Reading("unreadable", reason=f"{fault} End as in {self.tagged_example()}")
