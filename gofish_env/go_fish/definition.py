"""Go Fish, as the rest of the package sees it."""

from typing import Any

from gofish_env.checks import brief, checked_deal
from gofish_env.engine.definition import GameDefinition
from gofish_env.engine.store import GameStore
from gofish_env.go_fish import engine
from gofish_env.go_fish.actions import to_action, to_ask
from gofish_env.go_fish.bots.registry import BOTS, named_bot
from gofish_env.go_fish.events import Event, history_of
from gofish_env.go_fish.game import Game, objection
from gofish_env.go_fish.habits import HABITS
from gofish_env.go_fish.log import most_events
from gofish_env.go_fish.network.learning import LEARNING
from gofish_env.go_fish.observations import history, recent, sorted, summary, tracked
from gofish_env.go_fish.resample import resample
from gofish_env.go_fish.rules import SUITS
from gofish_env.go_fish.state import GAME
from gofish_env.go_fish.view import view_of


def _stack(store: GameStore, deck: object) -> None:
    ranks = checked_deal("the deck", deck, "rank", store.rules.num_ranks, SUITS)
    store.games["deck"][:, : len(ranks)] = ranks


def _play_ask(game: Game, ask: Any) -> list[Event]:
    if not isinstance(ask, list) or len(ask) != 2:
        raise ValueError(f"an ask must be [target, rank], not {brief(ask)}")
    return game.ask(*ask)


DEFINITION = GameDefinition(
    title="Go Fish",
    points="books",
    most_points=lambda rules: rules.deck_size // rules.book_size,
    record=GAME,
    engine=engine,
    most_events=most_events,
    hands=lambda store: store.games["hands"][:, : store.rules.num_players, : store.rules.num_ranks],
    habits=HABITS,
    game=Game,
    deal_name="deck",
    moves_name="asks",
    stack=_stack,
    deal_of=lambda game: game.deck,
    moves_of=lambda game: [[ask.target, ask.rank] for ask in game.history() if ask.kind == "ask"],
    play_move=_play_ask,
    actions_of=lambda view, ask: [to_action(view.rules, view.seat, *ask)],
    meaning=to_ask,
    next_move=lambda game, next_action: to_ask(game.rules, game.current, next_action(game)),
    objection=lambda game, action: objection(game, *to_ask(game.rules, game.current, action)),
    view=view_of,
    history=history_of,
    resample=resample,
    encodings={
        each.ENCODING.name: each.ENCODING for each in (tracked, recent, sorted, history, summary)
    },
    sorted_orders=sorted.rank_orders,
    wording="gofish_env.go_fish.text.wording:WORDING",
    scoring="gofish_env.go_fish.scoring:SCORING",
    learning=LEARNING,
    bots=BOTS,
    named_bot=named_bot,
)
