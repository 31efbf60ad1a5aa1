"""One move from a policy, for a Game."""

from typing import Any

import numpy as np

from gofish_env.checks import seed_or_entropy
from gofish_env.engine.game import AnyGame, store_of
from gofish_env.errors import IllegalAskError
from gofish_env.policies.calling import call_policy, turns_for
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns


def choose(policy: PolicyLike, game: AnyGame, seed: int | None = None) -> Any:
    """Ask a policy for its next move in a game. It sees only the mover's view, with no memory.

    Args:
        policy: Anything that `load_policy` takes.
        game: The game, which is left as it is.
        seed: The seed of the policy's random choices. None takes a fresh one.

    Returns:
        In Go Fish, the (target seat, rank) that it would ask. In Literature, the name of the
        method of `Game` that plays the move, and then its arguments.

    Raises:
        IllegalAskError: If the game is over.
        PolicyError: If the policy cannot be loaded, raises an error, or returns no action.
    """
    store = store_of(game)
    player = checked_for(load_policy(policy), store.rules)
    memory = np.zeros((1, player.memory_size), np.float32)
    begun = False

    def next_action(position: AnyGame) -> int:
        """The policy keeps its memory through the actions of one move."""
        nonlocal memory, begun
        turn = turn_in(position, player, seed)
        turn.first[:], turn.memory = not begun, memory
        action = int(call_policy(player, turn)[0])
        memory, begun = turn.memory, True
        return action

    return store.definition.next_move(game, next_action)


def turn_in(game: AnyGame, policy: Policy, seed: int | None) -> Turns:
    """The mover's turn, as a batch of one. The game is left as it is."""
    store = store_of(game).copy()
    if game.over:
        raise IllegalAskError("the game is over")
    stream = np.random.default_rng(seed_or_entropy(seed)).integers(2**63)
    store.games["policy_rng"] = store.games["deal_rng"] = stream
    store.games["called"] = 0
    return turns_for(policy, store, np.zeros(1, np.int64))
