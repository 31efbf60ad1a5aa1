"""Any one game of a match, played again and kept."""

import numpy as np

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.checks import whole_number
from gofish_env.game.game import as_game
from gofish_env.game.record import Record
from gofish_env.game.rules import Rules
from gofish_env.policies.loading import Opponents, PolicyLike


@with_match_arguments
def arena_game(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    deal: int = 0,
    seat: int = 0,
) -> Record:
    """Play again one of the games that `evaluate` plays, given the same arguments.

    Args:
        policy: Anything that `load_policy` takes.
        ...
        deal: Which of the match's deals, from 0.
        seat: The policy's seat.

    Returns:
        The finished game, with its players' names.

    Raises:
        ValueError: If the match has no such deal or seat.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    (match,) = arrange([policy], opponents, num_players, games, seed, rules)
    players = match.rules.num_players
    deal = whole_number("deal", deal, 0, match.deals - 1)
    seat = whole_number("seat", seat, 0, players - 1)
    first = deal - deal % match.jobs().step
    deals = range(first, min(first + match.jobs().step, match.deals))
    played = match.play_seat(deals, seat, keep_logs=True).store
    game = as_game(played.take(np.array([deal - first])))
    return Record(game, tuple(match.lineup[other - seat].name for other in range(players)))
