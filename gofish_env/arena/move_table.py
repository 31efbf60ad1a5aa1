"""A row for each move of some finished games, made by playing their logs again."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.episode import start_game, team_of, win_share
from gofish_env.engine.interface import score
from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.engine.state import AnyGames
from gofish_env.engine.store import GameStore, blank_logs
from gofish_env.jit.compiling import kernel
from gofish_env.jit.pointers import copy_record
from gofish_env.jit.records import Array, Int8, Int32, Records, dtype_of
from gofish_env.policies.calling import needs_logs
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import Pool
from gofish_env.policies.seats import keeps_state
from gofish_env.registry import require_part

Columns: TypeAlias = dict[str, Array]
# What an action does. A claim takes several, and to decline an offer is no move.
BEGINS_A_MOVE, GOES_ON, DECLINES = range(3)
# Fewer would make more calls to a policy, and with more its arrays would outgrow the CPU's cache.
_CHANCES_AT_ONCE = 100_000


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


class Choice(Protocol):
    """An action whose probability a policy is to be asked for."""

    row: int  # in the table
    game: int  # in its store
    seat: int
    action: int


_CHOICE = dtype_of(Choice)


class MoveColumns(NamedTuple):
    """A game's own part of the table. Each compiled function gets a game, and its whole log."""

    row: np.dtype[Any]  # the `dtype_of` its subclass of `BaseMove`
    next_action: Callable[[Any, Array], tuple[int, int]]  # compiled; the action, and what it does
    describe: Callable[[Any, Array, Any], None]  # compiled; fills the row of the move that begins
    play: Callable[[Any, Array, int], None]  # compiled; plays that action, and logs nothing
    what: Callable[[Array, Any], Columns]  # from rows and rules, to the columns of the move itself
    cards: Callable[[Array, Any], Columns]  # the same for the hands, and what was known of them


def rows_of(
    finished: Sequence[GameStore], policies: Sequence[Policy] = (), seated: Array | None = None
) -> Array:
    """The moves of these games, in order. `seated` has a place in `policies` for [game, seat]."""
    rules = finished[0].rules
    events = np.concatenate([store.games["public"]["num_events"] for store in finished])
    seated = np.full((len(events), rules.num_players), -1) if seated is None else seated
    players = {
        number: player
        for number, policy in enumerate(policies)
        if _can_be_asked_again(player := Player(policy, rules), rules)
    }
    is_asked, replay = np.isin(seated, list(players)), _replay_kernel(game_of(rules))
    # No game has more actions than events. Rows that are never written take up no memory.
    moves = np.zeros(events.sum(), _part(rules).row)
    games_at_once = 1 + int(_CHANCES_AT_ONCE / rules.num_actions / max(events.mean(), 1))
    choices: Any = np.empty(games_at_once * events.max() + 1, _CHOICE)
    positions = np.empty(len(choices), finished[0].games.dtype)
    num_moves = first_game = 0
    for store in finished:
        for start in range(0, len(store), games_at_once):
            some = store.rows(start, start + games_at_once)
            played = some.games, some.logs, is_asked[first_game:], first_game
            num_moves, num_choices = replay(*played, moves, num_moves, choices, positions)
            made = choices[:num_choices]
            choosers = seated[first_game + made["game"], made["seat"]]
            for number, player in players.items():
                if len(places := np.flatnonzero(choosers == number)):
                    chances = _chances(player, some, made, positions[:num_choices], places)
                    np.multiply.at(moves["probability"], made["row"][places], chances)
            first_game += len(some)
    return moves[:num_moves]


def columns_of(moves: Array, rules: BaseRules, names: Array) -> Columns:
    """`names` has each player's, by [game, seat]."""
    part = _part(rules)

    def common(*fields: str) -> Columns:
        return {field: moves[field] for field in fields}

    return {
        **common("game", "move", "seat"),
        "player": names.take(moves["game"] * np.int64(rules.num_players) + moves["seat"]),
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


def _chances(
    player: Player, finished: GameStore, choices: Any, positions: Any, places: Array
) -> Any:
    """The player's probability for the action at each of these places."""
    logs = blank_logs(finished.rules, len(positions), needs_logs(player.policy))
    if logs.size:
        width, events = finished.logs.shape[1], positions["public"]["num_events"][places]
        is_past = np.arange(width) < events[:, None]
        logs[places, :width] = finished.logs[choices["game"][places]] * is_past
    turns = player.turns(GameStore(finished.rules, positions, logs), places)
    stated = player.true_probabilities(turns)
    return np.nan if stated is None else stated[np.arange(len(places)), choices["action"][places]]


@cache
def _replay_kernel(name: str) -> Callable[..., tuple[int, int]]:
    part: MoveColumns = require_part(name, "move_columns")
    next_action, describe, play = part.next_action, part.describe, part.play

    def replay(
        finished: AnyGames,
        logs: Array,
        is_asked: Array,
        first_game: int,
        moves: Records[BaseMove],
        num_moves: int,
        choices: Records[Choice],
        positions: AnyGames,
    ) -> tuple[int, int]:
        """Add these games' rows to the `moves`, and list the choices of each seat that `is_asked`.

        Each game is played in the last of the `positions`. Returns how many moves there are now,
        and how many choices.
        """
        game, num_choices = positions[len(positions) - 1], 0
        for number in range(len(finished)):
            end, log, first_move = finished[number], logs[number], num_moves
            copy_record(game, end)
            game.stacked, game.called = True, 0
            start_game(game, log[:0])
            while game.public.num_events < end.public.num_events:
                seat, (action, role) = game.public.current, next_action(game, log)
                if role == BEGINS_A_MOVE:
                    move = moves[num_moves]
                    move.game, move.move = first_game + number, num_moves - first_move
                    move.seat, move.points = seat, score(game, team_of(game, seat))
                    move.probability = 1.0 if is_asked[number, seat] else np.nan
                    move.win_share = win_share(end, seat) if end.public.over else np.nan
                    describe(game, log, move)
                    num_moves += 1
                if role != DECLINES and is_asked[number, seat]:
                    choice = choices[num_choices]
                    choice.row, choice.game = num_moves - 1, number
                    choice.seat, choice.action = seat, action
                    copy_record(positions[num_choices], game)
                    num_choices += 1
                game.called |= 1 << seat
                play(game, log, action)
        return num_moves, num_choices

    return kernel(replay, f"_{name}")
