"""Any one game of a match, played again and kept."""

import numpy as np

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.generators import GlobalGenerators
from gofish_env.arena.match import Match
from gofish_env.core.checks import whole_number
from gofish_env.core.errors import PolicyError
from gofish_env.core.game import as_game
from gofish_env.core.policies.loading import Opponents, PolicyLike
from gofish_env.core.record import Record
from gofish_env.core.store import GameStore
from gofish_env.go_fish.rules import Rules


@with_match_arguments
def arena_game(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    on_illegal: str = "refuse",
    deal: int = 0,
    seat: int = 0,
) -> Record:
    """Play again one of the games that `evaluate` plays, given the same arguments.

    Only that game is played, unless a policy draws on the global generator of Python, NumPy or
    torch. Then the games that shared those numbers with it are played too.

    Args:
        policy: Anything that `load_policy` takes.
        ...
        deal: Which of the match's deals, from 0. If a policy has `remembers_games` set, each
            seat has deals of its own, and each seat's are counted from 0.
        seat: The policy's seat.

    Returns:
        The finished game, with its players' names.

    Raises:
        ValueError: If the match has no such deal or seat.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    (match,) = arrange([policy], opponents, num_players, games, seed, rules, on_illegal)
    players = match.rules.num_players
    deal = whole_number("deal", deal, 0, match.deals - 1)
    seat = whole_number("seat", seat, 0, players - 1)
    game = as_game(_played(match, deal, seat))
    return Record(game, tuple(match.lineup[other - seat].name for other in range(players)))


def _played(match: Match, deal: int, seat: int) -> GameStore:
    alone, job, generators = range(deal, deal + 1), match.job_with(deal), GlobalGenerators()
    seats = next(group for group in match.seat_groups() if seat in group)
    if job != alone or len(seats) > 1:
        try:
            store = match.play_seats(alone, [seat], generators, keep_logs=True).store
            if not generators.drawn_on:
                return store
        except PolicyError:
            if not generators.drawn_on:
                raise
    # The games of a job take turns at the global generators, so each depends on the others.
    store = match.play_seats(job, seats, generators, keep_logs=True).store
    return store.take(np.array([seats.index(seat) * len(job) + job.index(deal)]))
