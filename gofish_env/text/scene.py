"""What one viewer sees of a game. Text and pictures are made from this, so they cannot leak."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gofish_env.engine.definition import definition
from gofish_env.engine.game import store_of
from gofish_env.text.names import aligned
from gofish_env.text.words import seat_names


class BaseScene(ABC):
    """A seat sees its own hand, and a spectator (None) sees none. `face_up` shows them all."""

    latest: list[Any]  # the events of the last move

    def __init__(
        self, game: Any, viewer: int | None, names: Sequence[str] = (), *, face_up: bool = False
    ) -> None:
        self.rules, self.viewer, self.winners = game.rules, viewer, game.winners
        self.names = names or seat_names(game.rules.num_players)
        self.mover: int | None = None if game.over else game.current
        counts = definition(game.rules).hands(store_of(game))[0].tolist()
        self.hand_sizes: list[int] = [sum(hand) for hand in counts]
        self.hands = [  # None is face down.
            cards_in(hand) if face_up or seat == viewer else None
            for seat, hand in enumerate(counts)
        ]
        self._look_at_table(game)

    @abstractmethod
    def _look_at_table(self, game: Any) -> None:
        """Add `latest`, and whatever else is public."""

    def seat_lines(self, tallies: Iterable[str], in_words: Callable[[list[int]], str]) -> list[str]:
        """A line for each seat, which ends with its tally, and one for each hand that is shown."""
        lines = []
        for seat, (name, tally) in enumerate(zip(aligned(self.names), tallies, strict=True)):
            lines.append(f"{'>' if seat == self.mover else ' '} {seat} {name}  {tally}")
            if hand := self.hands[seat]:
                lines.append(f"      hand: {in_words(hand)}")
        return lines


def cards_in(counts: Iterable[int]) -> list[int]:
    """The cards in order, from how many there are of each."""
    return [card for card, count in enumerate(counts) for _ in range(count)]
