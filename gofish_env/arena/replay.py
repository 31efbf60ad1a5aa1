"""Any one game of a match, played again and kept."""

from gofish_env.arena.evaluation import arrange
from gofish_env.checks import whole_number
from gofish_env.game.game import Game
from gofish_env.game.record import Record
from gofish_env.game.rules import Rules
from gofish_env.game.state import clone
from gofish_env.policies.loading import Opponents, PolicyLike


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
    """The game that `evaluate`, given the same arguments, plays on this deal from this seat."""
    (match,) = arrange([policy], opponents, num_players, games, seed, rules)
    players = match.rules.num_players
    deal = whole_number("deal", deal, 0, match.deals - 1)
    seat = whole_number("seat", seat, 0, players - 1)
    first = deal - deal % match.jobs().step
    played, logs, _ = match.play_out(first, keep_logs=True)
    row = seat * (len(played) // players) + deal - first
    game = Game._over(match.rules, clone(played[row : row + 1]), logs[row : row + 1].copy())
    return Record(game, tuple(match.lineup[other - seat].name for other in range(players)))
