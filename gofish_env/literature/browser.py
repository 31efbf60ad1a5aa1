"""Literature at the browser's table."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from gofish_env.engine.state import Offers
from gofish_env.literature.bots.registry import STRONGEST
from gofish_env.literature.events import Event
from gofish_env.literature.game import Game
from gofish_env.literature.hidden_cards import beliefs
from gofish_env.literature.moves import play_move
from gofish_env.literature.offers import make_offer
from gofish_env.literature.rules import Rules
from gofish_env.literature.scene import Scene
from gofish_env.literature.text import table_talk
from gofish_env.literature.text.narration import notes
from gofish_env.literature.text.wording import hinted_move
from gofish_env.play.browser_game import Advice, BrowserGame, Json, Move, Rung
from gofish_env.text.scene import cards_in


class LiteratureInBrowser(BrowserGame[Game, Scene]):
    sizes = 4, 6, 8
    ladder = MappingProxyType(
        {
            "forgetful": Rung("Minnow", "Forgets, as people do"),
            "memory": Rung("Pike", "Never forgets an ask"),
            "belief": Rung("Shark", "Weighs every chance"),
            STRONGEST: Rung("Champion", "Trained by playing"),
        }
    )
    for_review = ("champion-v0",)

    def rules(self, preset: str, players: int, house_rules: Json) -> Rules:
        """Only six players can share a ninth set evenly, so the others play each preset without."""
        sets: Json = {} if players == 6 else {"num_sets": 8}
        return Rules.preset(preset, players, **house_rules | sets)

    def explain(self, rules: Rules) -> Json:
        return {"how_to_play": table_talk.explain(rules), "max_idle_asks": rules.max_idle_asks}

    def position(self, game: Game, scene: Scene) -> Json:
        claimed = scene.claimed
        return {
            "teams": [table_talk.team_name(team, scene.names) for team in (0, 1)],
            "won": [[each for each in claimed if claimed[each] == team] for team in (0, 1)],
            "cancelled": [each for each in claimed if claimed[each] is None],
            "unclaimed": [each for each in range(game.rules.num_sets) if each not in claimed],
            "idle_asks": scene.idle_asks,
            "status": table_talk.status(scene),
            "why_it_ended": table_talk.why_it_ended(game, scene) if game.over else None,
        }

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return table_talk.narrate(event, names)

    def notes(self, game: Game, viewer: int | None, names: Sequence[str]) -> Json | None:
        """They use the viewer's own hand, so a spectator has none."""
        if viewer is None:
            return None
        view = game.view(viewer)
        known = [cards_in(view.known[seat - viewer].tolist()) for seat in range(len(names))]
        return {"known": known, "lines": notes(view, names, table_talk.card_list)}

    def legal(self, game: Game, seat: int) -> list[tuple[Any, ...]]:
        is_mover = seat == game.turn
        may_claim = is_mover or game.rules.claim_when == "any_time"
        return [
            *(("ask", *ask) for ask in game.legal_asks() if is_mover),
            *(("claim", set_) for set_ in game.legal_claims() if may_claim),
            *(("hand_over", other) for other in game.legal_hand_overs() if is_mover),
        ]

    def play(self, game: Game, seat: int, move: Move) -> None:
        match move:
            case ["claim", set_, holders]:
                if set_ in list(Scene(game, None).claimed):
                    raise ValueError("Another claim of that set came first.")
                game.claim(set_, holders, seat)
            case ["ask" | "hand_over", *_] if seat == game.turn:
                play_move(game, move)
            case _:
                raise ValueError("That is no move that you can make now.")

    def hint(self, game: Game, names: Sequence[str]) -> Advice:
        move = hinted_move(game)
        text = f"The champion would {table_talk.move_words(move, names)}."
        return Advice(move, text, table_talk.hint_reason(move, game.view(game.current)))

    def compile(self) -> None:
        game = Game("club", seed=0)
        make_offer(game.copy(), 1, Offers.WHEN_USEFUL)
        game.ask(*game.legal_asks()[0])
        hinted_move(game)
        beliefs(game)
        for set_ in range(game.rules.num_sets):
            game.claim(set_, [0] * 6, seat=0)
        Scene(game, None)

    def remarks(self, before: Game, after: Game) -> dict[int, str]:
        number = len(before.history())
        events = after.history()[number:]  # A forfeit has none.
        remark = events and table_talk.remark(events[0], before.view(events[0].seat))
        return {number: remark} if remark else {}

    def outlasts_turn(self, game: Game, seat: int, move: Move) -> bool:
        """No other move can spoil a right claim. So it is played, unless it has been already."""
        if game.rules.claim_when != "any_time" or move[:1] != ["claim"]:
            return False
        return not any(event.seat == seat and [event.set] == move[1:2] for event in game.history())

    def offer(self, game: Game, seat: int, offers: Offers) -> bool:
        return make_offer(game, seat, offers)

    def beliefs(self, game: Game, seat: int) -> list[list[int]]:
        """Only a certainty is rounded to 0 or 100."""
        chances = beliefs(game, seat)
        percent = np.round(100 * chances).clip(chances > 0, 100 - (chances < 1))
        return list(percent.astype(int).tolist())


BROWSER = LiteratureInBrowser()
