"""The compiled functions of Literature's definition that are not rules of play."""

from gofish_env.engine.state import NOBODY
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.literature.cards import has
from gofish_env.literature.knowledge import blur_concealed
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord


@compiled
def score(game: GameRecord, team: int) -> int:
    sets: int = game.public.scores[team]
    return sets


@compiled
def nobody_wins(game: GameRecord) -> bool:
    """Both teams lose a game that reaches the cap. Any other verdict would pay one to stall."""
    public = game.public
    return public.truncated and public.num_asks >= public.rules.max_asks


@compiled
def hide(game: GameRecord, log: Array, copy: GameRecord) -> None:
    """The mover's hand, deduction, offer and claim, and all that it knows of the deal."""
    mover = game.public.current
    copy.hands[mover], copy.claiming = game.hands[mover], game.claiming
    copy.offer = game.offer
    for seat in range(MAX_PLAYERS):
        copy.deduced[seat] = game.deduced[seat]
    for place in range(SET_SIZE):
        copy.named[place] = game.named[place] if game.claiming != NO_SET else NOBODY
    seen = game.public.shown | game.hands[mover]
    for card in range(MAX_CARDS):
        copy.dealt_to[card] = game.dealt_to[card] if has(seen, card) else NOBODY
    blur_concealed(game.public, mover, copy.dealt_to)
