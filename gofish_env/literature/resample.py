"""Draw a deal that would have given one seat exactly the game it has seen. All are equally likely.

Each unsure card goes to a seat that can hold it, in proportion to a weight for each seat, and the
deal is kept if it fits. Every deal that fits gives a seat as many cards as any other does, so the
weights favour none. They are tuned after failures, to bring the hand sizes closer.

That may take thousands of tries, so the next deals are made by shuffling that one, and the more of
them the more it cost. Shuffling also takes the deals from the uniform belief to any other.

The cards that a wrong claim has concealed are shuffled among their holders, until their set fits.
"""

from typing import Annotated, Protocol

import numpy as np

from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import any_one, offspring, uniform
from gofish_env.jit.bits import count_bits, lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.pointers import copy_record, local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.cards import cards_of, first_set, has, whole_sets, write_cards
from gofish_env.literature.hidden_cards import deal_weights
from gofish_env.literature.knowledge import (
    SEATS,
    blur_concealed,
    concealed_from,
    deduce,
    located,
    recall,
)
from gofish_env.literature.log import ASK, CLAIM, SHOW, read_entry
from gofish_env.literature.play import (
    ask,
    cards_to_ask_for,
    claim,
    deal,
    hand_over,
    settle,
)
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE
from gofish_env.literature.shuffling import shuffle
from gofish_env.literature.state import NO_SET, GameRecord, Games, PublicRecord

_TUNING = 0.02  # how far a seat's weight falls for each card too many
_TUNED_TRIES, _LATER_TUNING = 256, 16  # After so many tries, only one in so many tunes them.
_TRIES_A_DEAL = 8  # A deal that took this many tries is shuffled to give one more.
_FIRST_ROUNDS, _ROUNDS = 24, 8  # of a shuffle that starts from the uniform belief, and of any other
_GUARDS = 0x4040404040404040  # a bit in each byte, above any count of cards


class Draw(Protocol):
    weights: Annotated[Array, "f8", MAX_PLAYERS]
    possible: Annotated[Array, "f8", MAX_PLAYERS, MAX_CARDS]  # 1 if the seat can hold the card
    unsure: int  # the cards in play that are not located
    # The sum of the weights of the seats that can hold the card, up to and including this one.
    cumulative: Annotated[Array, "f8", MAX_CARDS, MAX_PLAYERS]
    askers: Annotated[Array, "i8", MAX_SETS]  # a bit for each seat that must get one of those
    room: int  # how many of them each seat holds, in a byte for each
    holders: Annotated[Array, "i1", MAX_CARDS]  # as last drawn


_DRAW = dtype_of(Draw)


def resample(source: GameStore, seat: int, worlds: GameStore, belief: object) -> None:
    log = source.logs[0, : source.games["public"]["num_events"][0]]
    weights = deal_weights(source, seat, belief)
    is_uniform = weights is None
    weights = np.ones((MAX_PLAYERS, MAX_CARDS)) if weights is None else weights
    worlds.logs[:, : len(log)] = log
    _resample(source.games, log, seat, weights, is_uniform, worlds.games, worlds.logs)


@kernel
def _resample(
    games: Games,
    log: Array,
    viewer: int,
    weights: Array,
    is_uniform: bool,
    worlds: Games,
    world_logs: Array,
) -> None:
    game, public = games[0], games[0].public
    possible, draw = local_record(SEATS).cards, local_record(_DRAW)
    recall(game, viewer, possible)
    _start_draw(public, possible, draw)
    for seat in range(MAX_PLAYERS):
        for card in range(MAX_CARDS):
            weights[seat, card] *= draw.possible[seat, card]
    to_shuffle = 0
    for row in range(len(worlds)):
        world = worlds[row]
        world.stacked = True
        while True:
            if to_shuffle:
                rounds, to_shuffle = _ROUNDS, to_shuffle - 1
            else:
                tries = _draw_fitting_hands(draw, world.deal_rng)
                rounds = 0 if is_uniform else _FIRST_ROUNDS
                # A shuffle does not know which deals would have brought other automatic claims.
                to_shuffle = 0 if public.rules.auto_claim else tries // _TRIES_A_DEAL
            shuffle(public, draw.unsure, weights, rounds, draw.holders, world.deal_rng)
            for card in range(public.rules.num_cards):
                seen = has(public.shown, card)
                world.dealt_to[card] = game.dealt_to[card] if seen else draw.holders[card]
            _draw_concealed(public, viewer, log, world)
            if not public.rules.auto_claim or _replays(world, world_logs[row], log):
                break
        _finish_world(game, viewer, draw.holders, world)


@compiled
def _finish_world(game: GameRecord, viewer: int, holders: Array, world: GameRecord) -> None:
    public = game.public
    for card in range(public.rules.num_cards):
        if has(public.in_play, card):  # No holder was drawn for any other.
            world.hands[holders[card]] |= 1 << card
    world.claiming = NO_SET
    copy_record(world.public, public)
    world.forfeiter = game.forfeiter
    if viewer == public.current:
        world.claiming, world.offer = game.claiming, game.offer
        for place in range(SET_SIZE):
            world.named[place] = game.named[place]
    elif not public.over:  # Another seat's offer is hidden from the viewer.
        world.public.current = public.turn
    deduce(world, world.public.current, world.deduced)
    for seat in range(MAX_PLAYERS):
        world.policy_rng[seat] = offspring(world.deal_rng, 0)


@compiled
def _start_draw(public: PublicRecord, possible: Array, draw: Draw) -> None:
    draw.unsure, draw.room = public.in_play & ~located(possible), 0
    for set_ in range(MAX_SETS):
        draw.askers[set_] = 0
    for seat in range(MAX_PLAYERS):
        sure = possible[seat] & public.in_play & ~draw.unsure
        draw.room += public.hand_sizes[seat] - count_bits(sure) << 8 * seat
        write_cards(draw.possible[seat], 0, possible[seat], MAX_CARDS)
        unexplained = public.holds_one[seat] & ~whole_sets(sure & ~public.shown)
        for set_ in range(MAX_SETS):
            draw.askers[set_] |= has(unexplained, set_ * SET_SIZE) << seat
        while sure:
            draw.holders[lowest_bit(sure)], sure = seat, sure & sure - 1


@compiled
def _draw_fitting_hands(draw: Draw, rng: Array) -> int:
    """Draw a holder for each unsure card, until the hand sizes are right. Returns the tries."""
    # The weights start afresh. A seat that can never have too few cards only ever loses weight,
    # and after many deals it would hardly be given the card that it must have.
    for seat in range(MAX_PLAYERS):
        draw.weights[seat] = 1
    _sum_weights(draw)
    tries = 0
    while True:
        sizes, left, tries = 0, draw.unsure, tries + 1
        tunes = tries < _TUNED_TRIES or tries % _LATER_TUNING == 0  # That takes longer than a try.
        while left and (tunes or not _overfills(sizes, draw.room)):
            set_ = first_set(left)
            sizes, left = sizes + _draw_set(draw, set_, rng), left & ~cards_of(set_)
        if sizes == draw.room and not left:
            return tries
        if tunes:
            for seat in range(MAX_PLAYERS):
                too_many = (sizes >> 8 * seat & 255) - (draw.room >> 8 * seat & 255)
                draw.weights[seat] *= np.exp(-_TUNING * too_many)
            _sum_weights(draw)


@compiled
def _overfills(sizes: int, room: int) -> bool:
    """Whether any byte of the first is above that of the second."""
    return (room | _GUARDS) - sizes & _GUARDS != _GUARDS


@compiled
def _sum_weights(draw: Draw) -> None:
    cards = draw.unsure
    while cards:
        card, cards, total = lowest_bit(cards), cards & cards - 1, 0.0
        for seat in range(MAX_PLAYERS):
            total += draw.weights[seat] * draw.possible[seat, card]
            draw.cumulative[card, seat] = total


@compiled
def _draw_set(draw: Draw, set_: int, rng: Array) -> int:
    """Deal a set until its askers each hold one. Returns each seat's count, a byte for each."""
    while True:
        sizes, dealt_to, cards = 0, 0, draw.unsure & cards_of(set_)
        while cards:
            card, cards, holder = lowest_bit(cards), cards & cards - 1, 0
            drawn = uniform(rng, 0) * draw.cumulative[card, MAX_PLAYERS - 1]
            for seat in range(MAX_PLAYERS):
                holder += draw.cumulative[card, seat] <= drawn
            draw.holders[card] = holder
            sizes, dealt_to = sizes + (1 << 8 * holder), dealt_to | 1 << holder
        if not draw.askers[set_] & ~dealt_to:
            return sizes


@compiled
def _draw_concealed(public: PublicRecord, viewer: int, log: Array, world: GameRecord) -> None:
    dealt_to = world.dealt_to
    blur_concealed(public, viewer, dealt_to)
    unseen = concealed_from(public, viewer, dealt_to)
    while unseen:
        set_ = first_set(unseen)
        left = unseen & cards_of(set_)
        while left:  # a shuffle
            card, other = lowest_bit(left), any_one(left, world.deal_rng)
            dealt_to[card], dealt_to[other] = dealt_to[other], dealt_to[card]
            left &= left - 1
        if _wrong_claim_fits(dealt_to, set_, log):
            unseen &= ~cards_of(set_)


@compiled
def _wrong_claim_fits(dealt_to: Array, set_: int, log: Array) -> bool:
    """Whether the set's asks go as they did under this deal, and its claim is then wrong."""
    hands, is_wrong = local_record(SEATS).cards, False
    for seat in range(MAX_PLAYERS):
        hands[seat] = 0
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        hands[dealt_to[card]] |= 1 << card
    for entry in log:
        kind, seat, target, card, hit = read_entry(entry)
        if kind == ASK and card // SET_SIZE == set_:
            if not has(cards_to_ask_for(hands[seat]), card) or has(hands[target], card) != hit:
                return False
            hands[seat] |= hit << card
            hands[target] &= ~(1 << card)
        elif kind == SHOW and card // SET_SIZE == set_:
            is_wrong |= not has(hands[target], card)
    return is_wrong


@compiled
def _replays(world: GameRecord, world_log: Array, log: Array) -> bool:
    """Play the logged moves. They go differently only if the deal brings other automatic claims."""
    deal(world, world_log)
    for number in range(len(log)):
        if number == world.public.num_events:
            play_entry(world, world_log, log[number:])
        if world_log[number] != log[number]:
            return False
    return world.public.num_events == len(log)


@compiled_apart
def play_entry(game: GameRecord, log: Array, entries: Array) -> None:
    """Play the move that these entries of another game's log start with."""
    kind, game.public.current, target, card, _ = read_entry(entries[0])
    if kind == ASK:
        ask(game, target, card, log)
    elif kind == CLAIM:
        for place in range(SET_SIZE):
            game.named[place] = read_entry(entries[1 + place])[2]
        claim(game, card // SET_SIZE, log)
    else:
        hand_over(game, target, log)
    settle(game, log)
