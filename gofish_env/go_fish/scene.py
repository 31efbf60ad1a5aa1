"""What one viewer sees of a game of Go Fish."""

from gofish_env.engine.game import store_of
from gofish_env.go_fish.events import events_since
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import SUITS
from gofish_env.text.scene import BaseScene


class Scene(BaseScene):
    def _look_at_table(self, game: Game) -> None:
        rules, public = game.rules, store_of(game).games["public"][0]
        self.latest = events_since(public, int(public["moved_at"].max()))
        self.pond_size = game.pond_size
        self.books: list[list[int]] = [[] for _ in self.hands]  # [seat]: the rank of each book
        for rank in range(rules.num_ranks):
            for cards_left in range(public["in_play"][rank], SUITS, rules.book_size):
                self.books[public["bookers"][rank, cards_left // rules.book_size]].append(rank)
