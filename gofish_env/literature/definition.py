"""Literature, as the rest of the package sees it."""

from gofish_env.checks import checked_deal
from gofish_env.engine.definition import GameDefinition
from gofish_env.engine.store import GameStore
from gofish_env.literature import engine
from gofish_env.literature.actions import meaning
from gofish_env.literature.bots.registry import BOTS, named_bot
from gofish_env.literature.cards import as_flags
from gofish_env.literature.events import events_since
from gofish_env.literature.game import Game, objection
from gofish_env.literature.log import most_events
from gofish_env.literature.moves import actions_of, moves_of, next_move, play_move
from gofish_env.literature.network.learning import LEARNING
from gofish_env.literature.observations import history, sorted, summary, tracked
from gofish_env.literature.resample import resample
from gofish_env.literature.state import GAME
from gofish_env.literature.view import view_of


def _stack(store: GameStore, owners: object) -> None:
    seats = checked_deal("owners", owners, "seat", store.rules.num_players, store.rules.hand_size)
    store.games["dealt_to"][:, : len(seats)] = seats


DEFINITION = GameDefinition(
    title="Literature",
    points="sets",
    record=GAME,
    engine=engine,
    most_events=most_events,
    most_points=lambda rules: rules.num_sets,
    hands=lambda store: as_flags(store.games["hands"][:, : store.rules.num_players], store.rules),
    habits=engine.HABITS,
    game=Game,
    deal_name="owners",
    moves_name="moves",
    stack=_stack,
    deal_of=lambda game: game.deal,
    moves_of=moves_of,
    play_move=play_move,
    actions_of=actions_of,
    meaning=meaning,
    next_move=next_move,
    objection=lambda game, action: objection(game, *meaning(game.rules, game.current, action)),
    view=view_of,
    history=lambda store, row, seat: events_since(store, row),
    resample=resample,
    encodings={each.ENCODING.name: each.ENCODING for each in (tracked, summary, sorted, history)},
    sorted_orders=sorted.card_orders,
    wording="gofish_env.literature.text.wording:WORDING",
    scoring="gofish_env.literature.scoring:SCORING",
    learning=LEARNING,
    bots=BOTS,
    named_bot=named_bot,
)
