"""The compiled functions of Literature's definition that are not rules of play."""

from gofish_env.engine.state import NOBODY
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.literature.actions import card_to_name, first_actions, named_by, split_ask
from gofish_env.literature.cards import has
from gofish_env.literature.knowledge import blur_concealed, opposed_sets
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord

# All but the last are the learner's team's. A wrong claim gives the set up if the claimer knew
# that the other team held some of it, and is a mistake otherwise.
HABITS = ("asks", "hits", "wrong_claims", "mistakes", "sets_given_up", "table_asks")
_ASKS, _HITS, _WRONG_CLAIMS, _MISTAKES, _GIVEN_UP, _TABLE_ASKS = range(len(HABITS))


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


@compiled
def count_move(game: GameRecord, action: int, habits: Array) -> None:
    public = game.public
    claims, holders, hand_overs = first_actions(public.rules)
    ours = public.current % 2 == game.learner % 2
    habits[_TABLE_ASKS] += action < claims
    if action < claims and ours:
        target, card = split_ask(public, action)
        habits[_ASKS] += 1
        habits[_HITS] += has(game.hands[target], card)
    elif holders <= action < hand_overs and ours:  # A claim goes wrong at its first wrong name.
        card, first = card_to_name(game), game.claiming * SET_SIZE
        goes_wrong = not has(game.hands[named_by(public, action)], card)
        for earlier in range(first, card):
            goes_wrong &= has(game.hands[game.named[earlier - first]], earlier)
        habits[_WRONG_CLAIMS] += goes_wrong
        habits[_GIVEN_UP if has(opposed_sets(game), card) else _MISTAKES] += goes_wrong
