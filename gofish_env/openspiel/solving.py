"""The exact best response to a policy, on a deck small enough to walk."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyspiel

from gofish_env.bots.loading import PolicyLike, fitted, load_policy
from gofish_env.bots.policy import Policy, Turns, consult, guarded
from gofish_env.errors import PolicyError
from gofish_env.game.game import Game
from gofish_env.game.rules import Rules, describe_rules
from gofish_env.game.state import GAME, Array
from gofish_env.openspiel.bridge import load_game
from gofish_env.openspiel.position import Position

MAX_RANKS = 3
SMALL_DECK = Rules(num_ranks=3, hand_size=3)
SAMPLES = 200


class Exploitability(NamedTuple):
    """What a best response with perfect recall wins. 50% means that the policy is unbeatable."""

    win_share: float  # the mean over the two seats
    by_seat: tuple[float, ...]
    exact: bool  # False if the policy's chances had to be estimated from SAMPLES calls a view


def exploitability(policy: PolicyLike, rules: Rules = SMALL_DECK) -> Exploitability:
    if rules.num_players != 2 or rules.num_ranks > MAX_RANKS or rules.give != "all":
        raise ValueError(
            f"{describe_rules(rules)} is too large to solve exactly; the limit is two players, "
            f"{MAX_RANKS} ranks and give='all'"
        )
    player = fitted(load_policy(policy), rules)
    if player.memory_size or player._reads_history:
        raise PolicyError(f"{player.name} keeps a memory; exact play needs a policy of views alone")
    names, games = _information_states(rules)
    chances, exact = _chances(player, rules, games)
    table = {
        name: [(action, chance) for action, chance in enumerate(row) if not np.isnan(chance)]
        for name, row in zip(names, chances.tolist(), strict=True)
    }
    game = load_game(rules)
    values = [
        pyspiel.TabularBestResponse(game, seat, table).value_from_state(game.new_initial_state())
        for seat in range(2)
    ]
    shares = tuple((value + 1) / 2 for value in values)
    return Exploitability(sum(shares) / 2, shares, exact)


@lru_cache(maxsize=1)
def _information_states(rules: Rules) -> tuple[list[str], Array]:
    """Each state's name, and the record of one game that is in it."""
    found = {name: game._games.tobytes() for name, game in _decisions(Position(rules))}
    return list(found), np.frombuffer(b"".join(found.values()), GAME)


def _decisions(position: Position) -> Iterator[tuple[str, Game]]:
    game = position.game
    if game is None or position.is_chance:
        actions = [outcome for outcome, _ in position.chances()]
    else:
        actions = np.flatnonzero(game._observe(game.current)[1]).tolist()
        if actions:
            yield position.heard[game.current], game
    for action in actions:
        yield from _decisions(position.after(action))


def _chances(policy: Policy, rules: Rules, games: Array) -> tuple[Array, bool]:
    """[state, action], with NaN for an illegal action, and whether the chances are exact."""
    games = games.copy()
    games["luck"] = np.arange(len(games))[:, None]
    turns = Turns(rules, policy, games, np.arange(len(games)))
    chances = guarded(policy, None, policy.probabilities, turns)
    exact = chances is not None
    if not exact:
        windows = turns._tables["window"].reshape(len(turns), -1)
        seen = np.hstack([turns.observation, windows])
        _, rows, back = np.unique(seen, axis=0, return_index=True, return_inverse=True)
        counts = np.zeros((len(rows), rules.num_actions))
        for _ in range(SAMPLES):
            counts[np.arange(len(rows)), consult(policy, Turns(rules, policy, games, rows))] += 1
        chances, exact = counts[back] / SAMPLES, bool((counts.max(axis=1) == SAMPLES).all())
    if (chances * (turns.action_mask == 0)).any():
        raise PolicyError(f"policy {policy.name!r} makes illegal asks, so it has no exact value")
    chances = np.where(turns.action_mask, chances, np.nan).astype(float)
    return chances / np.nansum(chances, axis=1, keepdims=True), exact
