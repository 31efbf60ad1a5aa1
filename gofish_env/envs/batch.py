"""Many games at once, with every seat played by the caller."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np

from gofish_env.checks import count_of
from gofish_env.engine.actions import checked_actions
from gofish_env.engine.definition import playable
from gofish_env.engine.driver import Outcome
from gofish_env.engine.rules import RulesLike, describe_rules
from gofish_env.engine.store import GameStore
from gofish_env.envs.advice import Advisers
from gofish_env.envs.common import MAX_GAMES, EnvCore
from gofish_env.envs.config import GameBatchOptions, with_options
from gofish_env.envs.per_game import Batched
from gofish_env.envs.play_out import checked_games
from gofish_env.envs.resets import Seeds, read_options
from gofish_env.jit.records import Array
from gofish_env.policies.calling import needs_logs
from gofish_env.policies.loading import PolicyLike


class Step(NamedTuple):
    """Each game's next decision, and what the last action did.

    A game that ends is dealt again at once, so its row already shows the new game.

    Attributes:
        observation: [game, ...] float32, for the seat to move.
        action_mask: [game, action] int8, with 1 for each legal action.
        seat: [game] int64, the seat to move.
        rewards: [game, seat] float32, earned by the last action.
        terminated: [game] Whether the last action ended the game.
        truncated: [game] Whether the game was cut off after it.
        illegal: [game] Whether it was masked out.
    """

    observation: Array
    action_mask: Array
    seat: Array
    rewards: Array
    terminated: Array
    truncated: Array
    illegal: Array


class GameBatch(Batched):
    """Many games at once for self-play: the caller plays whichever seat is to move in each.

    Attributes:
        rules: The rules of every game.
        num_games: How many games there are.
    """

    @with_options
    def __init__(
        self,
        rules: RulesLike = "standard",
        num_games: int = 1024,
        seed: Seeds = None,
        *,
        num_players: int | None = None,
        **options: Unpack[GameBatchOptions],
    ) -> None:
        """Make the batch. Call `reset` before the first step.

        Args:
            num_games: How many games, up to 1,000,000.
            seed: The seed of a first `reset` that is given none.
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
        """
        self.num_games = count = count_of("num_games", num_games, 1, MAX_GAMES)
        given = {"rules": rules, "num_players": num_players, **options}
        self._core = EnvCore(
            count, given, self_play=True, deal_at_once=True, reward_type=np.float32
        )
        self.rules = self._core.rules
        self._first_seeds: Array | None = self._core.seeds(seed)
        self._advisers = Advisers()

    def reset(self, seed: Seeds = None, options: Mapping[str, Any] | None = None) -> Step:
        """Deal every game afresh.

        Args:
            seed: One number seeds unrelated games, and a list gives each game its own. With None,
                each game goes on with its own stream of deals.
            options: `{"deck": deck}`, or in Literature `{"owners": owners}`, gives every row's
                first deal. `{"games": games}` starts each row from a copy of one `Game`.

        Returns:
            The first decisions, with no rewards and no endings.

        Raises:
            ValueError: If the seed, the deal or the games are not valid. Nothing is changed.
        """
        core, deal = self._core, playable(self.rules).deal_name
        given = read_options(options, (deal, "games"))
        seed = self._first_seeds if seed is None else seed
        if "games" in given:
            with core.lock:
                outcome = core.driver.resume(self._checked_starts(given), core.seeds(seed))
        else:
            outcome = core.reset(seed, {deal: given.get(deal)})
        self._first_seeds = None
        self._advisers.forget()
        return _as_step(outcome)

    def step(self, actions: Any) -> Step:
        """Play one action in every game, for whichever seat is to move there.

        Args:
            actions: [game] whole numbers.

        Returns:
            What they did, and the next decisions.

        Raises:
            ValueError: If an action is outside the action space. No game changes.
            IllegalAskError: If one is masked out, under `on_illegal="raise"`. No game changes.
        """
        core = self._core
        core.require_reset()
        return _as_step(core.step(checked_actions(actions, core.count, core.num_actions)))

    def choose(self, policy: PolicyLike) -> Array:
        """Ask a policy what it would play for the seat to move in each game. No game changes.

        A policy with a memory keeps one for each seat, of the turns on which it was asked.

        Args:
            policy: Anything that `load_policy` takes. A file is read only the first time.

        Returns:
            [game] actions for `step`. They follow from the batch's seed and the position, so a
            second call gives the same. They are illegal if the policy's are.

        Raises:
            ValueError: If the policy reads the history, and the batch does not `keep_games`.
            PolicyError: If it cannot be loaded, raises an error, or returns no action.
        """
        core = self._core
        adviser = self._advisers.find(policy, self.rules, core.count, core.encoding)
        if needs_logs(adviser.policy) and not core.driver.keep_logs:
            raise ValueError(
                f"{adviser.policy.name} reads the history, so make the batch with keep_games=True"
            )
        with core.lock:
            return adviser.actions(core.store, core.encoding)

    def _checked_starts(self, options: Mapping[str, Any]) -> list[GameStore]:
        stores = checked_games(options["games"])
        if options.get(deal := playable(self.rules).deal_name) is not None:
            raise ValueError(f"give {deal!r} or 'games', not both")
        if len(stores) != self.num_games or stores[0].rules != self.rules:
            raise ValueError(
                f"this batch needs {self.num_games:,} games of {describe_rules(self.rules)}, "
                f"not {len(stores):,} of {describe_rules(stores[0].rules)}"
            )
        for row, game in enumerate(options["games"]):
            if game.over:
                raise ValueError(f"game {row} is over, so it cannot be played on")
        return stores


def _as_step(outcome: Outcome) -> Step:
    rewards, flags, seats, observations, masks = outcome
    return Step(observations, masks, seats, rewards, flags[0], flags[1], flags[2])
