"""The exact best response to a policy, on a deck small enough to walk."""

from typing import NamedTuple

import numpy as np
import pyspiel

from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import describe_rules
from gofish_env.engine.store import GameStore, blank_logs
from gofish_env.errors import PolicyError
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.openspiel.bridge import go_fish_rules
from gofish_env.openspiel.tree import expand
from gofish_env.policies.calling import needs_logs
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import games_seen

MAX_RANKS, MAX_POND = 3, 6  # Each two more cards in the pond multiply the tree by five or more.
SMALL_DECK = Rules(num_ranks=3, hand_size=3)
SAMPLES = 200


class Exploitability(NamedTuple):
    """What a best response with perfect recall wins. 50% means that the policy is unbeatable.

    Attributes:
        win_share: The mean over the two seats.
        by_seat: The response's win share from each seat.
        exact: False if the policy's probabilities had to be estimated, from 200 calls a view.
    """

    win_share: float
    by_seat: tuple[float, ...]
    exact: bool


def exploitability(policy: PolicyLike, rules: Rules | str = SMALL_DECK) -> Exploitability:
    """Solve for the best response to a policy, on a small deck.

    Args:
        policy: Anything that `load_policy` takes, if it plays from its view with no memory.
        rules: At most two players, three ranks and a pond of six cards, with `give="all"`.

    Returns:
        What the best response wins.

    Raises:
        ValueError: If the game is too large.
        PolicyError: If the policy keeps a memory, or makes illegal asks.
    """
    rules = go_fish_rules(rules)
    small = rules.num_ranks <= MAX_RANKS and rules.deck_size - rules.cards_dealt <= MAX_POND
    if rules.num_players != 2 or rules.give != "all" or not small:
        raise ValueError(
            f"{describe_rules(rules)} is too large to solve exactly; the limit is two players, "
            f"{MAX_RANKS} ranks, a pond of {MAX_POND} cards and give='all'"
        )
    target = checked_for(load_policy(policy), rules)
    if target.memory_size or target.remembers_games or needs_logs(target):
        fault = "reads the history" if needs_logs(target) else "keeps a memory or is a pool"
        raise PolicyError(f"{target.name} {fault}; exact play needs a policy of views alone")
    tree = expand(rules)
    chances, exact = _chances(target, rules, tree.records)
    strategy = {
        name: list(enumerate(row[~np.isnan(row)].tolist()))
        for name, row in zip(tree.names, chances, strict=True)
    }
    start = tree.game.new_initial_state()
    values = [
        pyspiel.TabularBestResponse(tree.game, seat, strategy).value_from_state(start)
        for seat in range(2)
    ]
    shares = tuple((value + 1) / 2 for value in values)
    return Exploitability(sum(shares) / 2, shares, exact)


def _chances(policy: Policy, rules: Rules, games: Array) -> tuple[Array, bool]:
    """[state, action], with NaN for an illegal action, and whether the chances are exact."""
    games = games.copy()
    games["policy_rng"] = np.arange(len(games))[:, None]
    store = GameStore(rules, games, blank_logs(rules, len(games), keep=False))
    player = Player(policy, rules, len(games))
    turns = player.turns(store, np.arange(len(games)))
    chances = player.probabilities(turns)
    tracked, mask = find_encoding("tracked", rules).observations(store, games["public"]["current"])
    exact = True
    if chances is None:  # Call the policy many times in each distinct view, and count its actions.
        windows = games["public"]["window"].reshape(len(turns), -1)
        views = np.hstack([turns.observation, tracked, windows])
        _, rows, view_of_state = np.unique(views, axis=0, return_index=True, return_inverse=True)
        counts = np.zeros((len(rows), rules.num_actions))
        for _ in range(SAMPLES):
            counts[np.arange(len(rows)), player.act(player.turns(store, rows), rows)] += 1
        chances = counts[view_of_state] / SAMPLES
        exact = bool((counts.max(axis=1) == SAMPLES).all())
    else:
        encoding = find_encoding(policy.encoding, rules)
        chances = encoding.true_probabilities(games_seen(turns), chances)
    if (chances * (mask == 0)).any():
        raise PolicyError(f"policy {policy.name!r} makes illegal asks, so it has no exact value")
    chances = np.where(mask, chances, np.nan).astype(float)
    return chances / np.nansum(chances, axis=1, keepdims=True), exact
