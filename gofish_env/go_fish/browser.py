"""Go Fish at the browser's table."""

from collections.abc import Sequence
from types import MappingProxyType

from gofish_env.engine.definition import playable
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text import narration
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.go_fish.text.how_to_play import explain, has_pond, why_it_ended
from gofish_env.play.browser_game import Advice, BrowserGame, Json, Move, Rung
from gofish_env.text.scene import cards_in


class GoFishInBrowser(BrowserGame[Game, Scene]):
    sizes = range(2, MAX_PLAYERS + 1)
    ladder = MappingProxyType(
        {
            "forgetful:0.1": Rung("Tiddler", "Forgets nearly everything"),
            "forgetful": Rung("Minnow", "Remembers about half"),
            "memory": Rung("Pike", "Never forgets an ask"),
            STRONGEST: Rung("Champion", "Trained by playing"),
        }
    )
    for_review = ("champion-v0",)

    def rules(self, preset: str, players: int, house_rules: Json) -> Rules:
        try:
            return Rules.preset(preset, players, **house_rules)
        except ValueError:  # With cards to spare, any other fault is raised again.
            spare: Json = {"hand_size": 1, "num_ranks": MAX_RANKS}
            roomy = Rules.preset(preset, 3, **house_rules | spare)
        raise ValueError(
            f"The deck is too small for {players} players. Deal fewer cards, "
            "or put more ranks in the deck."
            if roomy.pond
            else "A game with all the cards dealt needs three or more players."
        )

    def explain(self, rules: Rules) -> Json:
        pond = has_pond(rules)
        has_catches = pond and rules.lucky_draw
        return {"how_to_play": explain(rules), "has_pond": pond, "has_catches": has_catches}

    def position(self, game: Game, scene: Scene) -> Json:
        return {
            "books": scene.books,
            "pond": scene.pond_size,
            "status": narration.status(scene, scene.names),
            "why_it_ended": why_it_ended(game, scene.names) if game.over else None,
        }

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return narration.narrate(event, names)

    def notes(self, game: Game, viewer: int | None, names: Sequence[str]) -> Json:
        view = game.view(0)  # Seat 0's rows are in seat order. Only its public fields are read.
        known = [cards_in(row) for row in view.known.tolist()]
        return {"known": known, "lines": narration.notes(view, names)}

    def legal(self, game: Game, seat: int) -> list[tuple[int, int]]:
        return game.legal_asks() if seat == game.current else []

    def play(self, game: Game, seat: int, move: Move) -> None:
        playable(game.rules).play_move(game, move)

    def hint(self, game: Game, names: Sequence[str]) -> Advice:
        hint = hint_for(game)
        return Advice([hint.target, hint.rank], hint.words(names))

    def compile(self) -> None:
        game = Game(Rules(num_ranks=3, hand_size=3), seed=0)
        while not game.over:
            game.ask(*hint_for(game)[:2])
        Scene(game, None)


BROWSER = GoFishInBrowser()
