"""Whole moves as plain values: the name of a method of `Game`, and then its arguments."""

from collections.abc import Callable
from typing import Any

from gofish_env.checks import brief
from gofish_env.engine.game import play_action, store_of
from gofish_env.errors import IllegalAskError
from gofish_env.literature.actions import meaning, to_action
from gofish_env.literature.events import Event, events_since
from gofish_env.literature.game import Game, objection
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.view import View

_LENGTHS = ("ask", 3), ("claim", 3), ("claim", 4), ("hand_over", 2), ("decline", 1)


def play_move(game: Game, move: Any) -> list[Event]:
    if not isinstance(move, list | tuple) or (*move[:1], len(move)) not in _LENGTHS:
        raise ValueError(
            'a move is ["ask", seat, card], ["claim", set, holders], ["hand_over", seat], or out '
            f'of turn ["claim", set, holders, seat] or ["decline"], not {brief(move)}'
        )
    events: list[Event] = getattr(game, move[0])(*move[1:])
    return events


def move_of(event: Event) -> list[Any]:
    if event.kind == "claim":
        return ["claim", event.set, list(event.named)]
    return ["ask", event.target, event.card] if event.kind == "ask" else ["hand_over", event.target]


def moves_of(game: Game) -> list[Any]:
    """The moves that the players chose. A replay makes the automatic claims again by itself."""
    rerun = Game(game.rules, 0, game.deal)
    moves, events, made = [], game.history(), len(rerun.history())
    while made < len(events):
        event = events[made]
        moves.append(move_of(event) + [event.seat] * (event.seat != rerun.turn))
        made += len(play_move(rerun, moves[-1]))
    return moves


def next_move(game: Game, next_action: Callable[[Game], int]) -> tuple[Any, ...]:
    """The move that a source of actions makes. The game is left as it is."""
    game, mover = game.copy(), game.current
    store, is_out_of_turn = store_of(game), mover != game.turn
    first_entry = int(store.games["public"]["num_events"][0])
    while True:
        action = next_action(game)
        step = meaning(game.rules, mover, action)
        if not play_action(game, action):
            raise IllegalAskError(objection(game, *step))
        if step[0] in ("ask", "hand_over"):
            return ("decline",) if is_out_of_turn else step
        if events := events_since(store, 0, first_entry):  # The claim is complete.
            return tuple(move_of(events[0]))


def actions_of(view: View, move: Any) -> list[int]:
    """The actions that play a move, or the rest of it. In a claim, own cards name themselves."""
    if move[0] == "decline":
        move = "hand_over", view.seat + (view.to_move or 0)
    if move[0] != "claim":
        return [to_action(view.rules, view.seat, *move)]
    set_, holders = move[1:3]
    if view.claiming is None:
        steps, is_named = [("claim", set_)], view.hand.reshape(-1, SET_SIZE)[set_].tolist()
    else:
        steps, is_named = [], [row is not None for row in view.named]
    steps += [("name", seat) for seat, done in zip(holders, is_named, strict=True) if not done]
    return [to_action(view.rules, view.seat, *step) for step in steps]
