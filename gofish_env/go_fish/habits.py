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
    mover = public.current
    hand = game.hands[mover]
    target, rank = split_action(public, action)
    if _has_just_run_dry(public, habits):
        habits[POND_RAN_DRY], habits[MOVED_THEN] = 1, mover == game.learner
    if mover == game.learner:
        must_hit, must_miss = foreseen(public, hand, target, rank)
        had_sure_hit = _has_sure_hit(public, hand)
        habits[HAD_SURE_HIT] += had_sure_hit
        habits[PASSED_IT_OVER] += had_sure_hit & (not must_hit)
        habits[KNOWN_TO_FAIL] += must_miss
        habits[GAVE_RANK_AWAY] += not public.known[mover, rank]
        habits[ASKS] += 1
        habits[HITS] += game.hands[target, rank] > 0


@compiled
def foreseen(public: PublicRecord, hand: Array, target: int, rank: int) -> tuple[bool, bool]:
    """Whether counting the cards shows the mover that this ask will hit, and that it will miss."""
    _, unseen, room, _ = _count_missing_cards(public, hand, rank, public.rules.num_players)
    is_known, possible = public.known[target, rank] > 0, public.possible[target, rank]
    fit_elsewhere = unseen <= room - possible
    return is_known | (not fit_elsewhere), (not is_known) & ((possible == 0) | (unseen == 0))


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
        known, unseen, room, most_room = _count_missing_cards(public, hand, rank, MAX_PLAYERS)
        found |= (hand[rank] > 0) & ((known > 0) | (unseen > np.int8(room - most_room)))
    return found


@compiled
def _count_missing_cards(public: PublicRecord, hand: Array, rank: int, seats: int) -> Any:
    """Count the cards of a rank that the mover lacks. In bytes, LLVM does all ranks at once.

    Returns those known to be in other hands, those unseen, how many unseen ones the pond and the
    other hands have room for, and the most that any one hand has room for.
    """
    known = most_room = np.int8(0)
    room = np.int8(public.pond_size)
    for seat in range(seats):
        is_other = np.int8(seat != public.current)
        possible = np.int8(public.possible[seat, rank] * is_other)
        known = np.int8(known + public.known[seat, rank] * is_other)
        room = np.int8(room + possible)
        most_room = possible if possible > most_room else most_room
    return known, np.int8(public.in_play[rank] - hand[rank] - known), room, most_room
