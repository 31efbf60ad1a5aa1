"""Literature's columns in the table of moves."""

from itertools import product
from typing import Annotated, Protocol

import numpy as np

from gofish_env.arena.move_table import (
    BEGINS_A_MOVE,
    DECLINES,
    GOES_ON,
    BaseMove,
    Columns,
    MoveColumns,
)
from gofish_env.engine.state import NOBODY, places_to
from gofish_env.jit.bits import lowest_bit
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Int8, dtype_of
from gofish_env.literature.actions import card_to_name, decline_action, first_actions, play
from gofish_env.literature.cards import has
from gofish_env.literature.habits import own_sets
from gofish_env.literature.knowledge import located, opposed_sets, proven_sets
from gofish_env.literature.log import ASK, CLAIM, HAND_OVER, read_entry
from gofish_env.literature.play import claim, idle_cards, is_offered, settle
from gofish_env.literature.rules import MAX_CARDS, SET_SIZE, Rules
from gofish_env.literature.state import NO_SET, GameRecord, PublicRecord

_KINDS = np.empty(HAND_OVER + 1, object)
_KINDS[[ASK, CLAIM, HAND_OVER]] = "ask", "claim", "hand_over"
_NONE = -1  # in a column that a kind of move does not have


class Move(BaseMove, Protocol):
    kind: Int8
    target: Int8
    card: Int8
    set: Int8
    idle: bool
    out_of_turn: bool
    known_own_set: bool
    named: Annotated[Array, "i1", SET_SIZE]
    holder: Annotated[Array, "i1", MAX_CARDS]
    known_holder: Annotated[Array, "i1", MAX_CARDS]


@compiled
def _next_action(game: GameRecord, log: Array) -> tuple[int, int]:
    public = game.public
    claims, holders, hand_overs = first_actions(public.rules)
    kind, seat, target, card, _ = read_entry(log[public.num_events])
    if game.claiming != NO_SET:
        named = _named(public, log, card_to_name(game) % SET_SIZE)
        return holders + places_to(public, named) // 2, GOES_ON
    if seat != public.current:  # Only a seat that is offered a claim is not the next in the log.
        return decline_action(public), DECLINES
    if kind == ASK:
        return places_to(public, target) // 2 * public.rules.num_cards + card, BEGINS_A_MOVE
    if kind == CLAIM:
        return claims + card // SET_SIZE, BEGINS_A_MOVE
    return hand_overs + places_to(public, target) - 1, BEGINS_A_MOVE


@compiled
def _named(public: PublicRecord, log: Array, place: int) -> int:
    """The seat that the log's next claim names for one of its cards."""
    seat: int = read_entry(log[public.num_events + 1 + place])[2]
    return seat


@compiled
def _describe(game: GameRecord, log: Array, move: Move) -> None:
    public, is_located = game.public, located(game.deduced)
    kind, _, target, card, hit = read_entry(log[public.num_events])
    move.kind, move.success, move.out_of_turn = kind, bool(hit), is_offered(public)
    move.target = _NONE if kind == CLAIM else target
    move.card = card if kind == ASK else _NONE
    move.set = _NONE if kind == HAND_OVER else card // SET_SIZE
    move.known_own_set = kind != HAND_OVER and has(own_sets(game), card)
    for place in range(SET_SIZE):
        move.named[place] = _named(public, log, place) if kind == CLAIM else _NONE
    if kind == ASK:
        move.known_to_succeed = has(game.deduced[target] & is_located, card)
        move.known_to_fail = not has(game.deduced[target], card)
        move.idle = has(idle_cards(public, target), card)
    elif kind == CLAIM:
        move.known_to_succeed = bool(hit) and has(proven_sets(game), card)
        move.known_to_fail = has(opposed_sets(game), card)
        for place in range(SET_SIZE):
            move.known_to_fail |= not has(game.deduced[move.named[place]], card + place)
    for each in range(MAX_CARDS):
        move.holder[each] = move.known_holder[each] = NOBODY
    for seat in range(public.rules.num_players):
        hand = game.hands[seat]
        while hand:
            held, hand = lowest_bit(hand), hand & hand - 1
            move.holder[held] = seat
            move.known_holder[held] = seat if has(is_located, held) else NOBODY


@compiled
def _play(game: GameRecord, log: Array, action: int) -> None:
    """A person may name a partner for a card of their own, which no action can say."""
    public, disowns_a_card, no_log = game.public, False, log[:0]
    kind, seat, _, first, _ = read_entry(log[public.num_events])
    for place in range(SET_SIZE if kind == CLAIM and seat == public.current else 0):
        is_own = has(game.hands[seat], first + place)
        disowns_a_card |= is_own and _named(public, log, place) != seat
    if disowns_a_card:
        for place in range(SET_SIZE):
            game.named[place] = _named(public, log, place)
        claim(game, first // SET_SIZE, no_log)
        settle(game, no_log)
    else:
        play(game, action, no_log)


def _what(moves: Array, rules: Rules) -> Columns:
    return {
        "kind": _KINDS[moves["kind"]],
        **{name: moves[name] for name in ("target", "card", "set")},
        **{f"named_{place}": moves["named"][:, place] for place in range(SET_SIZE)},
        **{name: moves[name] for name in ("idle", "out_of_turn", "known_own_set")},
    }


def _cards(moves: Array, rules: Rules) -> Columns:
    cells = product(("holder", "known_holder"), range(rules.num_cards))
    return {f"{name}_{card}": moves[name][:, card] for name, card in cells}


MOVE_COLUMNS = MoveColumns(dtype_of(Move), _next_action, _describe, _play, _what, _cards)
