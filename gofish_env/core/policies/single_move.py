"""One ask from a policy, for a Game."""

import numpy as np

from gofish_env.core.checks import seed_or_entropy
from gofish_env.core.errors import IllegalAskError
from gofish_env.core.policies.calling import call_policy, turns_for
from gofish_env.core.policies.loading import PolicyLike, load_policy
from gofish_env.core.policies.policy import Policy
from gofish_env.core.policies.turns import Turns
from gofish_env.go_fish.actions import to_ask
from gofish_env.go_fish.game import Game, store_of


def choose(policy: PolicyLike, game: Game, seed: int | None = None) -> tuple[int, int]:
    """Ask a policy for its next move in a game. It sees only the mover's view, with no memory.

    Args:
        policy: Anything that `load_policy` takes.
        game: The game, which is left as it is.
        seed: The seed of the policy's random choices. None takes a fresh one.

    Returns:
        The (target seat, rank) that it would ask.

    Raises:
        IllegalAskError: If the game is over.
        PolicyError: If the policy cannot be loaded, raises an error, or returns no action.
    """
    player = load_policy(policy)
    action = call_policy(player, turn_in(game, player, seed))[0]
    return to_ask(game.rules, game.current, int(action))


def turn_in(game: Game, policy: Policy, seed: int | None) -> Turns:
    """The mover's turn, as a batch of one. The game is left as it is."""
    store = store_of(game).copy()
    if game.over:
        raise IllegalAskError("the game is over")
    policy.check_rules(game.rules)
    stream = np.random.default_rng(seed_or_entropy(seed)).integers(2**63)
    store.games["policy_rng"] = store.games["deal_rng"] = stream
    store.games["called"] = 0
    return turns_for(policy, store, np.zeros(1, np.int64))
