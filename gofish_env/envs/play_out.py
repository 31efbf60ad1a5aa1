"""Playing given games to their ends, as a search does."""

import warnings
from collections.abc import Sequence

import numpy as np

from gofish_env.checks import brief, seed_or_entropy
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import team_scores
from gofish_env.engine.game import AnyGame, store_of
from gofish_env.engine.rules import describe_rules
from gofish_env.engine.state import NOBODY
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import scattered_seeds
from gofish_env.envs.common import MAX_GAMES
from gofish_env.errors import IllegalAskWarning, PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.fitting import Opponents, checked_for
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.loading import load_policy


def play_out(games: Sequence[AnyGame], policy: Opponents = "memory", seed: int | None = 0) -> Array:
    """Play a copy of each game to its end. The games themselves are unchanged.

    Args:
        games: A list of games with the same rules, up to 1,000,000.
        policy: Anything that `load_policy` takes, to play every seat; or a list of one for each
            seat. Each sees only its own seat's view, and starts with no memory.
        seed: The seed of the policies' random choices. With the same seed, the games in the same
            place in two lists get the same random numbers. None takes a fresh seed.

    Returns:
        [game, team] The books of each seat, or in Literature the sets of each team: at the end, or
        where the game was cut off or forfeited.

    Raises:
        ValueError: If these are not games, or their rules differ.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    ends = play_on(checked_games(games), policy, seed)
    return team_scores(ends.games, ends.rules.num_teams)


def play_on(
    stores: Sequence[GameStore],
    policy: Opponents,
    seed: int | None,
    until: int | None = None,
    keep_logs: bool = False,
) -> GameStore:
    """Copies of the games, once each is over or waits for the seat `until`."""
    rules, seats = stores[0].rules, stores[0].rules.num_players
    if isinstance(policy, list | tuple) and len(policy) != seats:
        raise PolicyError(f"give one policy, or a list of {seats}, not a list of {len(policy)}")
    given = policy if isinstance(policy, list | tuple) else [policy]
    players = [checked_for(load_policy(each), rules) for each in given] * (seats // len(given))
    seated = [None if seat == until else player for seat, player in enumerate(players)]
    count = sum(map(len, stores))
    driver = Driver(Lineup(rules, count, seated), keep_logs=keep_logs)
    driver.resume(stores, scattered_seeds(seed_or_entropy(seed), 0, count))
    lost = np.count_nonzero(driver.store.games["forfeiter"] != NOBODY)
    if lost and driver.illegal_asks:
        message = f"{lost:,} games were forfeited by illegal asks, so their scores are not final"
        warnings.warn(message, IllegalAskWarning, stacklevel=3)
    return driver.store


def checked_games(games: object) -> list[GameStore]:
    if not isinstance(games, list | tuple) or not 1 <= len(games) <= MAX_GAMES:
        raise ValueError(f"expected a list of 1 to {MAX_GAMES:,} games, not {brief(games)}")
    stores = list(map(store_of, games))
    rules = stores[0].rules
    for row, store in enumerate(stores):
        if store.rules is not rules and store.rules != rules:
            raise ValueError(
                f"the games must have the same rules, but game 0 is {describe_rules(rules)} "
                f"and game {row} is {describe_rules(store.rules)}"
            )
    return stores
