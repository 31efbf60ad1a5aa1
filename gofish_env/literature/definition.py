"""Literature, as the rest of the package sees it."""

from gofish_env.core.definition import GameDefinition
from gofish_env.core.store import GameStore
from gofish_env.literature import engine
from gofish_env.literature.actions import meaning
from gofish_env.literature.bots.registry import BOTS, named_bot
from gofish_env.literature.cards import checked_owners
from gofish_env.literature.events import events_since
from gofish_env.literature.game import Game, objection
from gofish_env.literature.log import most_events
from gofish_env.literature.moves import actions_of, moves_of, next_move, play_move
from gofish_env.literature.network.learning import LEARNING
from gofish_env.literature.observations import critic, history, sorted, summary, tracked
from gofish_env.literature.resample import resampled_store
from gofish_env.literature.state import GAME
from gofish_env.literature.view import view_of


def _stack(store: GameStore, owners: object) -> None:
    store.games["dealt_to"][:, : store.rules.num_cards] = checked_owners(owners, store.rules)


DEFINITION = GameDefinition(
    title="Literature",
    points="sets",
    record=GAME,
    engine=engine,
    most_events=most_events,
    most_points=lambda rules: rules.num_sets,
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
    resample=resampled_store,
    encodings={each.ENCODING.name: each.ENCODING for each in (tracked, summary, sorted, history)},
    critic=critic,
    wording="gofish_env.literature.text.wording:WORDING",
    scoring="gofish_env.literature.scoring:SCORING",
    learning=LEARNING,
    bots=BOTS,
    named_bot=named_bot,
)
