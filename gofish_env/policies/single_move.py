"""One move from a policy, for a Game."""

from typing import Any
from weakref import WeakKeyDictionary

from gofish_env.checks import seed_or_entropy
from gofish_env.engine.definition import playable
from gofish_env.engine.game import AnyGame, check_mover_is_known, store_of
from gofish_env.errors import PolicyError
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import fresh_instance
from gofish_env.policies.turns import Turns

# For each object that remembers and cannot be copied: the last deal that it saw, and its seat.
_LAST_SEEN = WeakKeyDictionary[object, tuple[list[int], int]]()


def choose(policy: PolicyLike, game: AnyGame, seed: int | None = None) -> Any:
    """Ask a policy for its next move in a game. It sees only the mover's view, with no memory.

    Args:
        policy: Anything that `load_policy` takes. If it keeps state, a new instance is asked.
        game: The game, which is left as it is.
        seed: The seed of the policy's random choices. None takes a fresh one.

    Returns:
        In Go Fish, the (target seat, rank) that it would ask. In Literature, the name of the
        method of `Game` that plays the move, and then its arguments.

    Raises:
        IllegalAskError: If the game is over, or was rebuilt from another seat's hand.
        PolicyError: If the policy cannot be loaded, raises an error, or returns no action.
    """
    rules, seed = store_of(game).rules, seed_or_entropy(seed)
    check_mover_is_known(game)
    own = _instance_for(checked_for(load_policy(policy), rules), game)
    player = Player(own, rules, table=str(seed))

    def next_action(position: AnyGame) -> int:
        return int(player.act(player.turn_in(position, seed))[0])

    return playable(rules).next_move(game, next_action)


def turn_in(game: AnyGame, policy: Policy, seed: int | None) -> Turns:
    """The mover's turn, as a policy with no memory would be given it."""
    return Player(policy, game.rules).turn_in(game, seed)


def _instance_for(policy: Policy, game: AnyGame) -> Policy:
    """A new instance. A policy that cannot be copied may itself serve one seat of a game."""
    try:
        return fresh_instance(policy, game.rules)
    except PolicyError:
        owner = policy if policy.state_owner is None else policy.state_owner
        deal = playable(game.rules).deal_of(game)
        last_deal, last_seat = _LAST_SEEN.get(owner, (deal, game.current))
        if last_deal == deal and last_seat != game.current:
            raise
        _LAST_SEEN[owner] = deal, game.current
        return policy
