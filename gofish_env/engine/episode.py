"""What surrounds the rules when programs play: illegal moves, forfeits and rewards."""

from typing import Any

import numpy as np

from gofish_env.engine.interface import deal, is_legal, nobody_wins, play, score
from gofish_env.engine.state import NOBODY, AnyGames, BaseRecord
from gofish_env.engine.streams import below, offspring
from gofish_env.jit.compiling import atomic_kernel, compiled, compiled_apart, kernel
from gofish_env.jit.records import Array

MAX_REFUSALS = 100
NO_ASK = -2  # An action that is always illegal, for a reply that names no move.


@compiled_apart
def start_game(game: BaseRecord, log: Array) -> None:
    """Deal, after `start_episode`."""
    game.forfeiter = NOBODY
    deal(game, log)


@compiled
def start_episode(game: BaseRecord) -> None:
    """Give each seat a fresh random stream, draw the learner's seat, and clear the counts."""
    for seat in range(len(game.policy_rng)):
        game.policy_rng[seat] = offspring(game.deal_rng, 0)
        game.paid[seat] = 0.0
    game.learner = below(game.deal_rng, 0, game.public.rules.num_players)
    if game.learners_seat != NOBODY:
        game.learner = game.learners_seat
    game.called = game.refusals = 0


@compiled
def may_play(game: BaseRecord, action: int) -> bool:
    return action != NO_ASK and is_legal(game, action)


@compiled
def attempt(game: BaseRecord, action: int, patience: int, log: Array) -> bool:
    """Play the action if it is legal. The `patience`-th illegal one in a row forfeits."""
    if not may_play(game, action):
        game.refusals += 1
        if game.refusals >= patience:
            game.forfeiter = game.public.current
            game.public.over = True
        return False
    game.refusals = 0
    play(game, action, log)
    return True


@compiled
def team_of(game: BaseRecord, seat: int) -> int:
    team: int = seat % game.public.rules.num_teams
    return team


@compiled
def win_share(game: BaseRecord, seat: int) -> float:
    """The part of the win that the seat's team would have, were the game scored now."""
    team, teams = team_of(game, seat), int(game.public.rules.num_teams)
    if game.forfeiter != NOBODY:
        return (team != team_of(game, game.forfeiter)) / (teams - 1)
    if nobody_wins(game):
        return 0.0
    leaders = 0
    for other in range(teams):
        if score(game, other) > score(game, team):
            return 0.0
        leaders += score(game, other) == score(game, team)
    return 1 / leaders


@compiled
def win_reward(game: BaseRecord, seat: int) -> float:
    """1 for a sole win, and scaled so that the teams' rewards sum to zero."""
    teams: int = game.public.rules.num_teams
    return (teams * win_share(game, seat) - 1) / (teams - 1)


@compiled
def lead(game: BaseRecord, seat: int) -> float:
    """The points of the seat's team, less the mean of the other teams'."""
    teams, total = game.public.rules.num_teams, 0
    for other in range(teams):
        total += score(game, other)
    return float((teams * score(game, team_of(game, seat)) - total) / (teams - 1))


@compiled
def pay(game: BaseRecord, seat: int, per_win: float, per_point: float) -> float:
    """What the seat has earned since it was last paid."""
    public = game.public
    earned = 0.0
    # No reward can come with a reset, so points in the deal are paid with the first move.
    if per_point and public.num_moves:
        earned += per_point * lead(game, seat)
    if game.forfeiter != NOBODY:
        earned += win_share(game, seat) or -1.0
    elif (public.over and not public.truncated) or nobody_wins(game):
        earned += per_win * win_reward(game, seat)
    due: float = earned - game.paid[seat]
    game.paid[seat] = earned
    return due


def learners_scores(games: Any) -> Array:
    """[win share | lead, game]: how each game stands for its learner's team."""
    scores = np.empty((2, len(games)))
    _write_scores(games, scores)
    return scores


@kernel
def _write_scores(games: AnyGames, scores: Array) -> None:
    for row in range(len(games)):
        game = games[row]
        scores[0, row] = win_share(game, game.learner)
        scores[1, row] = lead(game, game.learner)


@atomic_kernel
def lone_win_share(games: AnyGames, seat: int) -> float:
    """`win_share` in the first of these games."""
    return win_share(games[0], seat)


def team_scores(games: Any, teams: int) -> Array:
    """[game, team]: the points."""
    scores = np.empty((len(games), teams), np.int64)
    _write_points(games, scores)
    return scores


@kernel
def _write_points(games: AnyGames, scores: Array) -> None:
    for row in range(len(games)):
        for team in range(scores.shape[1]):
            scores[row, team] = score(games[row], team)
