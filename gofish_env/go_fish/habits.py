"""Counting how the learner asks. Each verdict uses only its own hand and public knowledge."""

from typing import Any

import numpy as np

from gofish_env.go_fish.actions import split_action
from gofish_env.go_fish.rules import MAX_PLAYERS
from gofish_env.go_fish.state import GameRecord, PublicRecord, row_width
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array

# What is counted in each game. "pond_ran_dry" and "moved_then" are 0 or 1.
HABITS = (
    "had_sure_hit", "passed_it_over", "known_to_fail", "gave_rank_away",
    "pond_ran_dry", "moved_then", "asks", "hits",
)  # fmt: skip
HAD_SURE_HIT, PASSED_IT_OVER, KNOWN_TO_FAIL, GAVE_RANK_AWAY = range(4)
POND_RAN_DRY, MOVED_THEN, ASKS, HITS = range(4, 8)


@compiled
def count_move(game: GameRecord, action: int, habits: Array) -> None:
    public = game.public
    mover, hand = public.current, game.hands[public.current]
    target, rank = split_action(public, action)
    if _has_just_run_dry(public, habits):
        habits[POND_RAN_DRY], habits[MOVED_THEN] = 1, mover == game.learner
    if mover == game.learner:
        _, unseen, room, _ = _elsewhere(public, hand, rank, public.rules.num_players)
        known, possible = public.known[target, rank] > 0, public.possible[target, rank]
        has_one = _has_sure_hit(public, hand)
        habits[HAD_SURE_HIT] += has_one
        habits[PASSED_IT_OVER] += has_one & (not known) & (unseen <= room - possible)
        habits[KNOWN_TO_FAIL] += (not known) & ((possible == 0) | (unseen == 0))
        habits[GAVE_RANK_AWAY] += not public.known[mover, rank]
        habits[ASKS] += 1
        habits[HITS] += game.hands[target, rank] > 0


@compiled
def _has_just_run_dry(public: PublicRecord, habits: Array) -> bool:
    """A pond that never had a card does not run dry."""
    rules = public.rules
    return not (public.pond_size or habits[POND_RAN_DRY]) and rules.cards_dealt < rules.deck_size


@compiled
def _has_sure_hit(public: PublicRecord, hand: Array) -> bool:
    """A player is known to hold a rank, or its unseen cards do not all fit anywhere else."""
    found = False
    for rank in range(row_width(public)):
        known, unseen, room, most = _elsewhere(public, hand, rank, MAX_PLAYERS)
        found |= (hand[rank] > 0) & ((known > 0) | (unseen > np.int8(room - most)))
    return found


@compiled
def _elsewhere(
    public: PublicRecord, hand: Array, rank: int, seats: int
) -> tuple[Any, Any, Any, Any]:
    """Of the rank's cards that the mover lacks: those known, those unseen, the room for these,
    and the most room in one hand. With bytes and MAX_PLAYERS seats, LLVM does all ranks at once."""
    known, room, most = np.int8(0), np.int8(public.pond_size), np.int8(0)
    for seat in range(seats):
        is_other = np.int8(seat != public.current)
        possible = np.int8(public.possible[seat, rank] * is_other)
        known = np.int8(known + public.known[seat, rank] * is_other)
        room, most = np.int8(room + possible), possible if possible > most else most
    return known, np.int8(public.in_play[rank] - hand[rank] - known), room, most
