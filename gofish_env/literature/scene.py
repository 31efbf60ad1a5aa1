"""What one viewer sees of a game of Literature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gofish_env.core.display.scene import BaseScene
from gofish_env.core.display.words import seat_names
from gofish_env.literature.game import Game


@dataclass(frozen=True)
class Scene(BaseScene):
    scores: tuple[int, ...]  # by team
    claimed: dict[int, int | None]  # by set, the team that scored it, or None for nobody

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
        hands, history = game.hands, game.history()
        return cls(
            rules=game.rules,
            viewer=viewer,
            names=tuple(names or seat_names(game.rules.num_players)),
            hands=tuple(
                tuple(hand.nonzero()[0].tolist()) if face_up or seat == viewer else None
                for seat, hand in enumerate(hands)
            ),
            hand_sizes=tuple(hands.sum(axis=1).tolist()),
            mover=None if game.over else game.current,
            winners=game.winners,
            latest=tuple(history[-1:]),
            scores=tuple(game.scores),
            claimed={event.set: event.scorer for event in history if event.set is not None},
        )
