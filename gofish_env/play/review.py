"""A recorded game, move by move, with what a policy makes of each position."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from gofish_env.engine.definition import playable
from gofish_env.engine.game import AnyGame
from gofish_env.engine.record import positions
from gofish_env.play.opinions import Opinion, Reviewer
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import seated_apart


class Step(NamedTuple):
    game: Any
    events: list[Any]  # those that led to it
    opinion: Opinion | None


def steps(game: AnyGame, viewer: int | None, policy: Policy | None) -> Iterator[Step]:
    """The deal, and each move. An opinion would give a hand away, so a seat gets only its own."""
    rules, kind = game.rules, playable(game.rules)
    seats = [seat for seat in range(rules.num_players) if policy and viewer in (None, seat)]
    instances = seated_apart([policy] * len(seats), rules)
    reviewers = {seat: Reviewer(own, rules) for seat, own in zip(seats, instances, strict=True)}
    history, new_events = iter(game.history(viewer)), len(next(positions(game)).history())
    for position, move in zip(positions(game), [*kind.moves_of(game), None], strict=True):
        seat, opinion = position.current, None
        outcome = [] if move is None else kind.play_move(position.copy(), move)
        is_out_of_turn = bool(outcome) and outcome[0].seat != seat
        if seat in reviewers and not position.over and not is_out_of_turn:
            played = [] if move is None else kind.actions_of(position.view(seat), move)
            opinion = reviewers[seat].opinion(position.copy(), played)
        yield Step(position, list(islice(history, new_events)), opinion)
        new_events = len(outcome)
