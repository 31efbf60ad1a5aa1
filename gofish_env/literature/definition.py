"""Literature, as the rest of the package sees it."""

from types import MappingProxyType

import numpy as np

from gofish_env.checks import checked_deal
from gofish_env.engine.definition import PlayableDefinition
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array
from gofish_env.literature import actions, engine, moves
from gofish_env.literature.bots.simple import random_action
from gofish_env.literature.cards import as_flags
from gofish_env.literature.events import Event, events_since
from gofish_env.literature.game import Game, objection
from gofish_env.literature.habits import HABITS, count_move
from gofish_env.literature.log import most_events
from gofish_env.literature.observations import history, inferred, sorted, summary, tracked
from gofish_env.literature.play import deal
from gofish_env.literature.resample import resample
from gofish_env.literature.rules import Rules
from gofish_env.literature.state import GAME, NO_SET, GameRecord
from gofish_env.literature.view import view_of

_ENCODINGS = [module.ENCODING for module in (tracked, summary, sorted, history)]
_ENCODINGS += inferred.INFERRED, inferred.CLUES


class Literature(PlayableDefinition[Rules, GameRecord, Game]):
    title, points = "Literature", "sets"
    record, game = GAME, Game
    encodings = MappingProxyType({encoding.name: encoding for encoding in _ENCODINGS})
    deal_name, moves_name = "owners", "moves"
    habits = HABITS

    deal = staticmethod(deal)
    is_legal = staticmethod(actions.is_legal)
    play = staticmethod(actions.play)
    score = staticmethod(engine.score)
    hide = staticmethod(engine.hide)
    write_mask = staticmethod(actions.write_mask)
    random_action = staticmethod(random_action)
    nobody_wins = staticmethod(engine.nobody_wins)
    count_move = staticmethod(count_move)

    most_events = staticmethod(most_events)
    moves_of = staticmethod(moves.moves_of)
    play_move = staticmethod(moves.play_move)
    next_move = staticmethod(moves.next_move)
    actions_of = staticmethod(moves.actions_of)
    meaning = staticmethod(actions.meaning)
    view = staticmethod(view_of)
    resample = staticmethod(resample)

    def most_points(self, rules: Rules) -> int:
        return rules.num_sets

    def hands(self, store: GameStore) -> Array:
        return as_flags(store.games["hands"][:, : store.rules.num_players], store.rules)

    def stack(self, store: GameStore, deal: object) -> None:
        rules = store.rules
        seats = checked_deal("owners", deal, "seat", rules.num_players, rules.hand_size)
        store.games["dealt_to"][:, : len(seats)] = seats

    def deal_of(self, game: Game) -> list[int]:
        return game.deal

    def objection(self, game: Game, action: int) -> str:
        return objection(game, *actions.meaning(game.rules, game.current, action))

    def may_move(self, game: Game, seat: int) -> bool:
        any_time = game.rules.claim_when == "any_time"
        return seat in range(game.rules.num_players) if any_time else seat == game.current

    def is_mid_move(self, store: GameStore) -> Array:
        return np.asarray((store.games["claiming"] != NO_SET) & ~store.games["public"]["over"])

    def history(self, store: GameStore, row: int, seat: int | None, first: int = 0) -> list[Event]:
        return events_since(store, row, first)
