"""What one viewer sees of a game of Literature."""

from gofish_env.literature.game import Game
from gofish_env.text.scene import BaseScene


class Scene(BaseScene):
    def _look_at_table(self, game: Game) -> None:
        history = game.history()
        self.latest, self.scores = history[-1:], game.scores
        self.mover = None if game.over else game.turn  # An offer is hidden from the other seats.
        self.idle_asks = game.view(game.current).idle_asks
        # By set, the team that scored it, or None for nobody.
        self.claimed = {event.set: event.scorer for event in history if event.set is not None}
