"""Draw a deal that would have given one seat exactly the game it has seen. All are equally likely.

Each unseen card goes to a seat that can hold it, in proportion to a weight for each seat, and the
deal is kept if it fits. Every deal that fits gives a seat as many cards as any other does, so the
weights favour none. They are tuned after each failure, to bring the hand sizes closer.
"""

import numpy as np

from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import offspring, uniform
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import copy_record, local_record
from gofish_env.jit.records import Array
from gofish_env.literature.cards import cards_of, has
from gofish_env.literature.knowledge import SEATS, recall
from gofish_env.literature.log import ASK, CLAIM, read_entry
from gofish_env.literature.play import ask, claim, deal, hand_over, holder_of, settle
from gofish_env.literature.rules import MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord, Games, PublicRecord

_TUNING = 0.02  # how far a seat's weight falls for each card too many


def resample(source: GameStore, seat: int, world: GameStore) -> None:
    _resample(source.games, source.logs[0], seat, world.games, world.logs[0], np.ones(MAX_PLAYERS))


@kernel
def _resample(
    games: Games, log: Array, viewer: int, worlds: Games, world_log: Array, weights: Array
) -> None:
    game, world, public = games[0], worlds[0], games[0].public
    possible, hands = local_record(SEATS).cards, local_record(SEATS).cards
    recall(game, viewer, possible)
    world.stacked = True
    while True:
        if _draw_hands(public, possible, weights, world.deal_rng, hands):
            for card in range(public.rules.num_cards):
                seen = has(public.shown, card)
                world.dealt_to[card] = game.dealt_to[card] if seen else holder_of(hands, card)
            if _replays(world, world_log, log[: public.num_events]):
                break
    copy_record(world.public, public)
    world.forfeiter = game.forfeiter
    if viewer == public.current and game.claiming != NO_SET:
        world.claiming = game.claiming
        for place in range(SET_SIZE):
            world.named[place] = game.named[place]
    for seat in range(MAX_PLAYERS):
        world.policy_rng[seat] = offspring(world.deal_rng, 0)


@compiled
def _draw_hands(
    public: PublicRecord, possible: Array, weights: Array, rng: Array, hands: Array
) -> bool:
    """Deal each set until its askers hold one. Returns whether the hands have the right sizes."""
    for seat in range(MAX_PLAYERS):
        hands[seat] = 0
    for set_ in range(public.rules.num_sets):
        cards, fits = cards_of(set_), not has(public.in_play, set_ * SET_SIZE)
        while not fits:
            for seat in range(MAX_PLAYERS):
                hands[seat] &= ~cards
            for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
                hands[_draw_holder(possible, weights, card, rng)] |= 1 << card
            fits = True
            for seat in range(MAX_PLAYERS):
                if public.holds_one[seat] & cards and not hands[seat] & cards & ~public.shown:
                    fits = False
    sizes_fit = True
    for seat in range(MAX_PLAYERS):
        too_many = count_bits(hands[seat]) - public.hand_sizes[seat]
        weights[seat] *= np.exp(-_TUNING * too_many)
        sizes_fit &= too_many == 0
    return sizes_fit


@compiled
def _draw_holder(possible: Array, weights: Array, card: int, rng: Array) -> int:
    total = 0.0
    for seat in range(MAX_PLAYERS):
        total += weights[seat] * has(possible[seat], card)
    drawn, so_far, holder = uniform(rng, 0) * total, 0.0, 0
    for seat in range(MAX_PLAYERS):
        so_far += weights[seat] * has(possible[seat], card)
        holder += so_far <= drawn
    return holder


@compiled
def _replays(world: GameRecord, world_log: Array, log: Array) -> bool:
    """Play the logged moves. They go differently only if the deal brings other automatic claims."""
    deal(world, world_log)
    for number in range(len(log)):
        if number == world.public.num_events:
            kind, _, target, card, _ = read_entry(log[number])
            if kind == ASK:
                ask(world, target, card, world_log)
            elif kind == CLAIM:
                for place in range(SET_SIZE):
                    world.named[place] = read_entry(log[number + 1 + place])[2]
                claim(world, card // SET_SIZE, world_log)
            else:
                hand_over(world, target, world_log)
            settle(world, world_log)
        if world_log[number] != log[number]:
            return False
    return world.public.num_events == len(log)
