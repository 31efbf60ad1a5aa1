"""Draw a deck that would have given one seat exactly the game it has seen.

The move is a chase. A card is lifted from the deck, and put in a random place that the clues allow
it. The card that lay there is lifted in turn, and so on until one lands in the empty place. Every
chase is as likely as its reverse, so repeated chases make all decks that fit equally likely.

Places are chosen in proportion to weights. Every deck fills each place once, so the weights favour
no deck. They are tuned first, to steer cards away from the places that too many could take. That
keeps the chases short even where very few decks fit.
"""

from typing import Annotated, Protocol

import numpy as np

from gofish_env.checks import brief
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import any_one, below, offspring, uniform
from gofish_env.go_fish.clues import Clues, gather_clues, room_for, some_places_for
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS
from gofish_env.go_fish.state import NO_RANK, GameRecord, Games
from gofish_env.jit.bits import count_bits, lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.pointers import copy_record
from gofish_env.jit.records import Array, Records, dtype_of

_ROUNDS = 2  # of one chase from each unseen place outside the pond; the first tunes the weights
_CROWDING = 0.9  # While tuning, a place's weight is multiplied by this whenever a card lands there.
_LONGEST_CHASE = 1000
_CHASES_BETWEEN = 4  # one world and the next


class Draft(Protocol):
    clues: Clues
    lying: Annotated[Array, "i8", MAX_RANKS]  # the places of its four cards
    lay_before: Annotated[Array, "i8", MAX_RANKS]  # the same, when the chase began
    deck: Annotated[Array, "i8", FULL_DECK]  # the last world's, before its pond was shuffled
    weights: Annotated[Array, "f8", FULL_DECK]  # by place
    totals: Annotated[Array, "f8", FULL_DECK]  # running sums of those that a card may choose from


_DRAFT = dtype_of(Draft)


def resample(source: GameStore, seat: int, worlds: GameStore, belief: object) -> None:
    if not isinstance(belief, str) or belief != "uniform":
        raise ValueError(f'Go Fish has only the "uniform" belief, not {brief(belief)}')
    events = source.games["public"]["num_events"].item()
    worlds.logs[:, :events] = source.logs[0, :events]
    _resample(source.games, worlds.logs, seat, worlds.games, np.zeros(1, _DRAFT), _ROUNDS)


@kernel
def _resample(
    games: Games, logs: Array, viewer: int, worlds: Games, drafts: Records[Draft], rounds: int
) -> None:
    gather_clues(drafts[0].clues, games[0], logs[0], viewer)
    for row in range(len(worlds)):
        world = worlds[row]
        copy_record(world.public, games[0].public)
        world.forfeiter, world.stacked = games[0].forfeiter, True
        if row:
            _draw_next_deck(drafts[0], world)
        else:
            _draw_first_deck(drafts[0], rounds, world)
        _deal_from_deck(drafts[0], world)


@compiled
def _draw_first_deck(draft: Draft, rounds: int, world: GameRecord) -> None:
    _fill_deck(draft, world)
    for number in range(rounds):
        for place in range(world.public.rules.deck_size - world.public.pond_size):
            if draft.clues.unseen >> place & 1:
                rank, world.deck[place] = world.deck[place], NO_RANK
                _chase(draft, world, rank, place, number == 0)


@compiled
def _draw_next_deck(draft: Draft, world: GameRecord) -> None:
    """From the last one. A chase moves many cards, so a few give nearly a fresh deck."""
    rules = world.public.rules
    for place in range(rules.deck_size):
        world.deck[place] = draft.deck[place]
    places = draft.clues.unseen & (1 << rules.deck_size - world.public.pond_size) - 1
    for _ in range(_CHASES_BETWEEN if places else 0):
        place = any_one(places, world.deal_rng)
        rank, world.deck[place] = world.deck[place], NO_RANK
        _chase(draft, world, rank, place, False)


@compiled
def _deal_from_deck(draft: Draft, world: GameRecord) -> None:
    rules, clues = world.public.rules, draft.clues
    taken = rules.deck_size - world.public.pond_size
    for place in range(rules.deck_size):
        draft.deck[place] = world.deck[place]
    for place in range(taken, rules.deck_size):
        other = taken + below(world.deal_rng, 0, place - taken + 1)
        world.deck[place], world.deck[other] = world.deck[other], world.deck[place]
    for seat in range(rules.num_players):
        for rank in range(rules.num_ranks):
            from_the_deck = count_bits(draft.lying[rank] & clues.received[seat])
            world.hands[seat, rank] = from_the_deck + clues.traded[seat, rank]
    for seat in range(MAX_PLAYERS):
        world.policy_rng[seat] = offspring(world.deal_rng, 0)


@compiled
def _fill_deck(draft: Draft, world: GameRecord) -> None:
    """Find a first deck that fits, by chasing each card into a deck that starts empty."""
    rules, clues = world.public.rules, draft.clues
    for place in range(rules.deck_size):
        world.deck[place], draft.weights[place] = NO_RANK, 1.0
    for rank in range(rules.num_ranks):
        draft.lying[rank] = places = some_places_for(clues, rules.num_players, rank)
        for place in range(rules.deck_size):
            if clues.seen[rank] >> place & 1:
                world.deck[place] = rank
            elif places >> place & 1:
                _chase(draft, world, rank, place, True)


@compiled_apart
def _chase(draft: Draft, world: GameRecord, rank: int, place: int, tuning: bool) -> None:
    """Move a lifted card on from `place`, and each that it displaces, until one finds a gap."""
    rules, steps = world.public.rules, 0
    for each in range(MAX_RANKS):
        draft.lay_before[each] = draft.lying[each]
    while tuning or steps < _LONGEST_CHASE:
        others = draft.lying[rank] & ~(1 << place)
        place = _choose(draft, world, room_for(draft.clues, rules.num_players, rank, others))
        draft.lying[rank] = others | 1 << place
        draft.weights[place] *= _CROWDING if tuning else 1.0
        rank, world.deck[place] = world.deck[place], rank
        if rank == NO_RANK:
            return
        steps += 1
    # A chase that is too long is undone. Its reverse is as long, so this favours no deck either.
    for each in range(rules.num_ranks):
        draft.lying[each] = draft.lay_before[each]
        for place in range(rules.deck_size):
            if draft.lying[each] >> place & 1:
                world.deck[place] = each


@compiled
def _choose(draft: Draft, world: GameRecord, room: int) -> int:
    """One of these places, drawn in proportion to their weights."""
    total, count, left = 0.0, 0, room
    while left:
        total += draft.weights[lowest_bit(left)]
        draft.totals[count] = total
        left &= left - 1
        count += 1
    drawn = uniform(world.deal_rng, 0) * total
    for number in range(count - 1):
        if draft.totals[number] > drawn:
            break
        room &= room - 1
    place: int = lowest_bit(room)
    return place
