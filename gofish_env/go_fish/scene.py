"""What one viewer sees of a game of Go Fish."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gofish_env.core.display.scene import BaseScene
from gofish_env.core.display.words import seat_names
from gofish_env.core.game import store_of
from gofish_env.go_fish.events import events_since
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import SUITS


@dataclass(frozen=True)
class Scene(BaseScene):
    books: tuple[tuple[int, ...], ...]  # the rank of each book
    pond_size: int

    @classmethod
    def of(
        cls,
        game: Game,
        viewer: int | None,
        names: Sequence[str] | None = None,
        *,
        face_up: bool = False,
    ) -> Self:
        """A seat sees its own hand, and a spectator sees none. `face_up` shows them all."""
        rules, public, hands = game.rules, store_of(game).games["public"][0], game.hands
        books = [
            (int(public["bookers"][rank, cards_left // rules.book_size]), rank)
            for rank in range(rules.num_ranks)
            for cards_left in range(public["in_play"][rank], SUITS, rules.book_size)
        ]
        return cls(
            rules=rules,
            viewer=viewer,
            names=tuple(names or seat_names(rules.num_players)),
            hands=tuple(
                cards_in(hand.tolist()) if face_up or seat == viewer else None
                for seat, hand in enumerate(hands)
            ),
            hand_sizes=tuple(hands.sum(axis=1).tolist()),
            books=tuple(
                tuple(rank for booker, rank in books if booker == seat)
                for seat in range(rules.num_players)
            ),
            pond_size=game.pond_size,
            mover=None if game.over else game.current,
            winners=game.winners,
            latest=tuple(events_since(public, int(public["moved_at"].max()))),
        )


def cards_in(counts: Sequence[int]) -> tuple[int, ...]:
    return tuple(rank for rank, count in enumerate(counts) for _ in range(count))
