"""Go Fish, as the rest of the package sees it."""

from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from gofish_env.checks import brief, checked_deal
from gofish_env.engine.definition import PlayableDefinition
from gofish_env.engine.store import GameStore
from gofish_env.go_fish import engine, habits
from gofish_env.go_fish.actions import to_action, to_ask
from gofish_env.go_fish.events import Event, history_of
from gofish_env.go_fish.game import Game, objection
from gofish_env.go_fish.log import most_events
from gofish_env.go_fish.observations import history, recent, sorted, summary, tracked
from gofish_env.go_fish.resample import resample
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.go_fish.state import GAME, GameRecord
from gofish_env.go_fish.view import View, view_of
from gofish_env.jit.records import Array

_ENCODINGS = [module.ENCODING for module in (tracked, recent, sorted, history, summary)]


class GoFish(PlayableDefinition[Rules, GameRecord, Game]):
    title, points = "Go Fish", "books"
    record, game = GAME, Game
    encodings = MappingProxyType({encoding.name: encoding for encoding in _ENCODINGS})
    deal_name, moves_name = "deck", "asks"

    deal = staticmethod(engine.deal)
    is_legal = staticmethod(engine.is_legal)
    play = staticmethod(engine.play)
    score = staticmethod(engine.score)
    hide = staticmethod(engine.hide)
    write_mask = staticmethod(engine.write_mask)
    random_action = staticmethod(engine.random_action)
    count_move = staticmethod(habits.count_move)
    habits = habits.HABITS

    most_events = staticmethod(most_events)
    meaning = staticmethod(to_ask)
    view = staticmethod(view_of)
    history = staticmethod(history_of)
    resample = staticmethod(resample)

    def most_points(self, rules: Rules) -> int:
        return rules.deck_size // rules.book_size

    def hands(self, store: GameStore) -> Array:
        hands: Array = store.games["hands"]
        return hands[:, : store.rules.num_players, : store.rules.num_ranks]

    def stack(self, store: GameStore, deal: object) -> None:
        ranks = checked_deal("the deck", deal, "rank", store.rules.num_ranks, SUITS)
        store.games["deck"][:, : len(ranks)] = ranks

    def deal_of(self, game: Game) -> list[int]:
        return game.deck

    def moves_of(self, game: Game) -> list[Any]:
        return [[event.target, event.rank] for event in game.history() if event.kind == "ask"]

    def play_move(self, game: Game, move: Any) -> list[Event]:
        if not isinstance(move, list) or len(move) != 2:
            raise ValueError(f"an ask must be [target, rank], not {brief(move)}")
        return game.ask(*move)

    def next_move(self, game: Game, next_action: Callable[[Game], int]) -> tuple[int, int]:
        return to_ask(game.rules, game.current, next_action(game))

    def actions_of(self, view: View, move: Any) -> list[int]:
        return [to_action(view.rules, view.seat, *move)]

    def objection(self, game: Game, action: int) -> str:
        return objection(game, *to_ask(game.rules, game.current, action))
