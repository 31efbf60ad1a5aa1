"""A row for each move of some finished games, made by playing their logs again side by side."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.episode import start_game, team_of, win_share
from gofish_env.engine.interface import score
from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.engine.state import AnyGames
from gofish_env.engine.store import GameStore
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array, Int8, Int32, Records, clone
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import Pool
from gofish_env.policies.seats import keeps_state
from gofish_env.registry import require_part

Columns: TypeAlias = dict[str, Array]
# What an action does. A claim takes several, and to decline an offer is no move.
BEGINS_A_MOVE, GOES_ON, DECLINES = range(3)


class BaseMove(Protocol):
    """What a row has in every game."""

    game: Int32
    move: Int32
    seat: Int8
    points: Int8
    win_share: float
    probability: float
    success: bool
    known_to_succeed: bool
    known_to_fail: bool


class MoveColumns(NamedTuple):
    """A game's own part of the table. Each compiled function gets a game, and its whole log."""

    row: np.dtype[Any]  # the `dtype_of` its subclass of `BaseMove`
    next_action: Callable[[Any, Array], tuple[int, int]]  # compiled; the action, and what it does
    describe: Callable[[Any, Array, Any], None]  # compiled; fills the row of the move that begins
    play: Callable[[Any, Array, int, Array], None]  # compiled; plays that action, into a new log
    what: Callable[[Array, Any], Columns]  # from rows and rules, to the columns of the move itself
    cards: Callable[[Array, Any], Columns]  # the same for the hands, and what was known of them


def rows_of(finished: GameStore, policies: Sequence[Policy] = (), seated: Any = None) -> Array:
    """The moves of these games, in order. `seated` has a place in `policies` for [game, seat]."""
    part, events = _part(finished.rules), finished.games["public"]["num_events"]
    moves = np.zeros(events.sum(), part.row)  # No game has more moves than events.
    moves["game"] = -1
    latest = events.cumsum(dtype=np.int64) - events - 1  # the place of each game's latest row
    store = GameStore(finished.rules, clone(finished.games), np.zeros_like(finished.logs))
    _deal_again(store.games, store.logs)
    players = {
        number: player
        for number, policy in enumerate(policies)
        if _can_be_asked_again(player := Player(policy, store.rules, len(store)), store.rules)
    }
    public, (read_step, play_step) = store.games["public"], _kernels(game_of(store.rules))
    while len(rows := np.flatnonzero(public["num_events"] < events)):
        actions, roles = np.empty((2, len(rows)), np.int64)
        step = store.games, finished.logs, rows, latest, moves, actions, roles
        read_step(*step, finished.games)
        chances = np.full(len(rows), np.nan)
        for number, player in players.items():
            is_its = (seated[rows, public["current"][rows]] == number) & (roles != DECLINES)
            chances[is_its] = _chances(player, store, rows[is_its], actions[is_its])
        play_step(*step, chances, store.logs)
    return moves.take(np.flatnonzero(moves["game"] >= 0))  # Indexing would copy field by field.


def columns_of(moves: Array, rules: BaseRules, names: Array) -> Columns:
    """`names` has each player's, by [game, seat]."""
    part = _part(rules)

    def common(*fields: str) -> Columns:
        return {field: moves[field] for field in fields}

    return {
        **common("game", "move", "seat"),
        "player": names[moves["game"], moves["seat"]],
        **part.what(moves, rules),
        **common("success", "known_to_succeed", "known_to_fail"),
        **common("probability", "points", "win_share"),
        **part.cards(moves, rules),
    }


def _part(rules: BaseRules) -> MoveColumns:
    part: MoveColumns = require_part(game_of(rules), "move_columns")
    return part


def _can_be_asked_again(player: Player, rules: BaseRules) -> bool:
    """The log tells neither what a policy remembered, nor how its ties were broken."""
    policy = player.policy
    has_memory = policy.memory_size or keeps_state(policy) or isinstance(policy, Pool)
    is_exact = find_encoding(policy.encoding, rules).has_exact_probabilities
    return player.states_probabilities and is_exact and not has_memory


def _chances(player: Player, store: GameStore, rows: Array, actions: Array) -> Any:
    if not len(rows):
        return np.nan
    stated = player.true_probabilities(player.turns(store, rows))
    return np.nan if stated is None else stated[np.arange(len(rows)), actions]


@kernel
def _deal_again(games: AnyGames, logs: Array) -> None:
    for row in range(len(games)):
        games[row].stacked = True
        start_game(games[row], logs[row])


@cache
def _kernels(name: str) -> tuple[Callable[..., None], Callable[..., None]]:
    part: MoveColumns = require_part(name, "move_columns")
    next_action, describe, play = part.next_action, part.describe, part.play

    def read_step(
        games: AnyGames,
        logs: Array,
        rows: Array,
        latest: Array,
        moves: Records[BaseMove],
        actions: Array,
        roles: Array,
        finished: AnyGames,
    ) -> None:
        """Find the next action in each of these games, and add a row if it begins a move."""
        for place, row in enumerate(rows):
            game, seat = games[row], games[row].public.current
            actions[place], roles[place] = next_action(game, logs[row])
            if roles[place] == BEGINS_A_MOVE:
                is_first = latest[row] < 0 or moves[latest[row]].game != row
                number = 0 if is_first else moves[latest[row]].move + 1
                latest[row] += 1
                move = moves[latest[row]]
                move.game, move.move, move.seat, move.probability = row, number, seat, 1.0
                move.points = score(game, team_of(game, seat))
                ended = finished[row].public.over
                move.win_share = win_share(finished[row], seat) if ended else np.nan
                describe(game, logs[row], move)

    def play_step(
        games: AnyGames,
        logs: Array,
        rows: Array,
        latest: Array,
        moves: Records[BaseMove],
        actions: Array,
        roles: Array,
        chances: Array,
        new_logs: Array,
    ) -> None:
        for place, row in enumerate(rows):
            if roles[place] != DECLINES:
                moves[latest[row]].probability *= chances[place]
            play(games[row], logs[row], actions[place], new_logs[row])

    return kernel(read_step, f"_{name}"), kernel(play_step, f"_{name}")
