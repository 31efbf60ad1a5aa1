"""Counting how the learner's team plays. What is sure is judged as the mover could judge it."""

from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.records import Array
from gofish_env.literature.actions import card_to_name, first_actions, named_by, split_ask
from gofish_env.literature.cards import has, whole_sets
from gofish_env.literature.knowledge import located, open_to, opposed_sets, proven_sets
from gofish_env.literature.play import legal_cards
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.state import GameRecord

# What is counted in each game. Only "table_asks" includes the other team's.
HABITS = (
    "table_asks", "asks", "hits", "had_sure_hit", "passed_it_over", "known_to_fail", "in_own_set",
    "claims", "unproven", "wrong_claims", "mistakes", "sets_given_up",
)  # fmt: skip
TABLE_ASKS, ASKS, HITS, HAD_SURE_HIT, PASSED_IT_OVER, KNOWN_TO_FAIL, IN_OWN_SET = range(7)
CLAIMS, UNPROVEN, WRONG_CLAIMS, MISTAKES, SETS_GIVEN_UP = range(7, len(HABITS))


@compiled_apart
def count_move(game: GameRecord, action: int, habits: Array) -> None:
    public = game.public
    claims, holders, hand_overs = first_actions(public.rules)
    habits[TABLE_ASKS] += action < claims
    if public.current % 2 != game.learner % 2:
        return
    if action < claims:
        _count_ask(game, action, habits)
    elif action < holders:
        habits[CLAIMS] += 1
        habits[UNPROVEN] += not has(proven_sets(game), (action - claims) * SET_SIZE)
    elif action < hand_overs and _is_first_wrong_name(game, action):
        gives_it_up = has(opposed_sets(game), game.claiming * SET_SIZE)
        habits[WRONG_CLAIMS] += 1
        habits[SETS_GIVEN_UP if gives_it_up else MISTAKES] += 1


@compiled
def own_sets(game: GameRecord) -> int:
    """The cards of the sets that the mover knows to be wholly on its team."""
    return game.public.in_play & ~whole_sets(open_to(game.deduced, 1 - game.public.current % 2))


@compiled
def _count_ask(game: GameRecord, action: int, habits: Array) -> None:
    public, is_located, sure_hits = game.public, located(game.deduced), 0
    target, card = split_ask(public, action)
    for seat in range(1 - public.current % 2, public.rules.num_players, 2):
        sure_hits |= legal_cards(game, seat) & game.deduced[seat] & is_located
    may_hit = has(game.deduced[target], card)
    habits[ASKS] += 1
    habits[HITS] += has(game.hands[target], card)
    habits[HAD_SURE_HIT] += sure_hits != 0
    habits[PASSED_IT_OVER] += sure_hits != 0 and not (may_hit and has(sure_hits, card))
    habits[KNOWN_TO_FAIL] += not may_hit
    habits[IN_OWN_SET] += has(own_sets(game), card)


@compiled
def _is_first_wrong_name(game: GameRecord, action: int) -> bool:
    card, first = card_to_name(game), game.claiming * SET_SIZE
    goes_wrong = not has(game.hands[named_by(game.public, action)], card)
    for earlier in range(first, card):
        goes_wrong &= has(game.hands[game.named[earlier - first]], earlier)
    return goes_wrong
