"""Go Fish's columns in the table of moves."""

from itertools import product
from typing import Annotated, Protocol

from gofish_env.arena.move_table import BEGINS_A_MOVE, BaseMove, Columns, MoveColumns
from gofish_env.engine.state import places_to
from gofish_env.go_fish.engine import play
from gofish_env.go_fish.habits import foreseen
from gofish_env.go_fish.log import read_entry
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.go_fish.state import GameRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Int8, dtype_of


class Move(BaseMove, Protocol):
    target: Int8
    rank: Int8
    count: Int8
    pond_size: Int8
    hand: Annotated[Array, "i1", MAX_PLAYERS, MAX_RANKS]
    known: Annotated[Array, "i1", MAX_PLAYERS, MAX_RANKS]


@compiled
def _next_action(game: GameRecord, log: Array) -> tuple[int, int]:
    public = game.public
    _, _, rank, target, _ = read_entry(log[public.num_events])
    return (places_to(public, target) - 1) * public.rules.num_ranks + rank, BEGINS_A_MOVE


@compiled
def _describe(game: GameRecord, log: Array, move: Move) -> None:
    public = game.public
    _, seat, rank, target, count = read_entry(log[public.num_events])
    move.target, move.rank, move.count, move.success = target, rank, count, count > 0
    move.known_to_succeed, move.known_to_fail = foreseen(public, game.hands[seat], target, rank)
    move.pond_size = public.pond_size
    for holder in range(public.rules.num_players):
        for each in range(MAX_RANKS):
            move.hand[holder, each] = game.hands[holder, each]
            move.known[holder, each] = public.known[holder, each]


@compiled
def _play(game: GameRecord, log: Array, action: int) -> None:
    play(game, action, log[:0])


def _what(moves: Array, rules: Rules) -> Columns:
    return {name: moves[name] for name in ("target", "rank", "count")}


def _cards(moves: Array, rules: Rules) -> Columns:
    cells = product(("hand", "known"), range(rules.num_players), range(rules.num_ranks))
    hands = {f"{name}_{seat}_{rank}": moves[name][:, seat, rank] for name, seat, rank in cells}
    return {"pond_size": moves["pond_size"]} | hands


MOVE_COLUMNS = MoveColumns(dtype_of(Move), _next_action, _describe, _play, _what, _cards)
