"""`belief`: it rates each ask by its chance of a hit, what it tells, and who moves after a miss."""

from typing import NamedTuple

from gofish_env.engine.state import left_of
from gofish_env.engine.streams import uniform
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.actions import card_to_name, first_actions
from gofish_env.literature.bots.probabilities import ESTIMATE, estimate
from gofish_env.literature.bots.simple import PATIENCE, answer_offer
from gofish_env.literature.cards import cards_of, has, whole_sets
from gofish_env.literature.knowledge import open_to, proven_sets
from gofish_env.literature.play import (
    can_ask,
    first_proven_set,
    is_offered,
    legal_cards,
    may_take_over,
    must_hand_over,
)
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord


class Manner(NamedTuple):
    """The defaults are `belief`. The first four add to an ask's worth, where a sure hit has 1."""

    per_share_of_set: float = 1.0  # if it may hit
    per_card_at_risk: float = -0.1  # if it misses
    telling: float = 0.3  # that the mover lacks a card, in a set that no opponent can ask for
    showing_a_set: float = 0.0  # in which the mover was not known to hold a card
    claims_above: float = 1.0  # the chance of being right at which it claims on a guess at once


MANNER = record_dtype(*((name, "f8") for name in Manner._fields))
_NOISE = 0.01
_WORST = -1e9


@compiled
def belief_action(game: GameRecord, rng: Array, manner: Manner) -> int:
    public, held = game.public, local_record(ESTIMATE).held
    claims, holders, hand_overs = first_actions(public.rules)
    if is_offered(public) and game.claiming == NO_SET:
        return answer_offer(game)
    estimate(game, held)
    if game.claiming != NO_SET:
        return holders + _likeliest_holder(game, held, card_to_name(game))[0]
    if must_hand_over(public):
        return hand_overs + _best_hand_over(game, held) - 1
    if proven_sets(game):
        return claims + first_proven_set(game)
    set_, chance = _best_guess(game, held)
    # The longer that the asks tell nothing new, the weaker the guess that it will claim on.
    enough = manner.claims_above - public.idle_streak / PATIENCE
    if not can_ask(game) or chance > enough:
        return claims + set_
    return _best_ask(game, held, rng, manner)


@compiled
def _best_ask(game: GameRecord, held: Array, rng: Array, manner: Manner) -> int:
    public, mover = game.public, game.public.current
    best, best_worth = 0, _WORST
    worth_telling = public.may_hold[mover] & ~whole_sets(open_to(game.deduced, 1 - mover % 2))
    unshown_sets = ~(public.holds_one[mover] | whole_sets(public.shown & game.hands[mover]))
    for place in range(public.rules.team_size):
        target = left_of(public, mover, 2 * place + 1)
        legal, at_risk = legal_cards(game, target), _sure_takes(game, held, target)
        for card in range(public.rules.num_cards):
            if has(legal, card):
                hit, share = held[target, card], _share_of_set(game, held, card // SET_SIZE)
                worth = hit + manner.per_share_of_set * share * (hit > 0)
                worth += manner.per_card_at_risk * at_risk * (1 - hit)
                worth += manner.showing_a_set * has(unshown_sets, card)
                worth += manner.telling * has(worth_telling, card) + _NOISE * uniform(rng, 0)
                if worth > best_worth:
                    best, best_worth = place * public.rules.num_cards + card, worth
    return best


@compiled
def _sure_takes(game: GameRecord, held: Array, seat: int) -> float:
    """How many shown cards the seat is expected to take from the other team, given the turn."""
    exposed, takes = game.public.shown & open_to(game.deduced, 1 - seat % 2), 0.0
    for set_ in range(game.public.rules.num_sets):
        lacks_all = 1.0
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            lacks_all *= 1 - held[seat, card]
        takes += (1 - lacks_all) * count_bits(exposed & cards_of(set_))
    return takes


@compiled
def _share_of_set(game: GameRecord, held: Array, set_: int) -> float:
    """The part of the set that the mover's team is expected to hold."""
    cards = 0.0
    for seat in range(game.public.current % 2, game.public.rules.num_players, 2):
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            cards += held[seat, card]
    return cards / SET_SIZE


@compiled
def _best_hand_over(game: GameRecord, held: Array) -> int:
    """How many seats on: to the teammate that can take most, or else to the smallest hand."""
    public, best, best_worth = game.public, 0, _WORST
    for places in range(1, public.rules.num_players):
        seat = left_of(public, public.current, places)
        worth = -public.hand_sizes[seat] if places % 2 else _sure_takes(game, held, seat)
        if may_take_over(public, seat) and worth > best_worth:
            best, best_worth = places, worth
    return best


@compiled
def _best_guess(game: GameRecord, held: Array) -> tuple[int, float]:
    """The set that a claim is likeliest to get right, and about how likely that is."""
    best, best_chance = NO_SET, _WORST
    for set_ in range(game.public.rules.num_sets):
        chance = 1.0
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            chance *= _likeliest_holder(game, held, card)[1]
        if has(game.public.in_play, set_ * SET_SIZE) and chance > best_chance:
            best, best_chance = set_, chance
    return best, best_chance


@compiled
def _likeliest_holder(game: GameRecord, held: Array, card: int) -> tuple[int, float]:
    """A place in the mover's team, and the probability that the card is there."""
    public, best, best_chance = game.public, 0, 0.0
    for place in range(public.rules.team_size):
        chance = held[left_of(public, public.current, 2 * place), card]
        if chance > best_chance:
            best, best_chance = place, chance
    return best, best_chance
