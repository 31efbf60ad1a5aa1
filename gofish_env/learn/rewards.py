"""A user's reward: a function of a batch of transitions, with their events."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gofish_env.engine.definition import playable
from gofish_env.engine.driver import Driver, Outcome
from gofish_env.jit.records import Array
from gofish_env.learn.faults import blaming


@dataclass(frozen=True)
class Transitions:
    """One move of the learner's in each of several games, and all that followed before its next.

    Attributes:
        observation: [game, ...] What the mover saw.
        action: [game] The action that it played.
        seat: [game] Its seat.
        events: For each game, the public `Event`s of that move and of other players' moves after
            it. The first steps of a claim in Literature have none.
        rewards: [game, seat] What the `reward` setting pays. Seats that the learner does not play
            have 0, and whatever is returned for them is not used. Points that were scored before
            the learner's first move of a game are paid with that move, and have no event.
        ended: [game] Whether the game has ended, or was cut off.
    """

    observation: Array
    action: Array
    seat: Array
    events: list[list[Any]]
    rewards: Array
    ended: Array


@dataclass(frozen=True)
class OwnReward:
    function: Callable[[Transitions], Any]
    name: str

    def step(self, driver: Driver[Any], before: Outcome, actions: Array) -> Outcome:
        """Play actions, as the learner numbers them, and pay this reward for them.

        The driver must keep its logs and its ended games.
        """
        assert driver.encoding is not None
        games, players = driver.store.games, driver.rules.num_players
        rows = np.arange(driver.count)
        seats_by_place = (games["learner"][:, None] + np.arange(players)) % players
        first_events = games["public"]["num_events"].tolist()
        observations, movers = before.observations.copy(), before.seats.copy()

        after = driver.step(driver.encoding.true_actions(driver.store, actions))
        ended = after.flags[0] | after.flags[1]
        # A game that has ended is kept behind those in play, and its row is dealt again.
        kept_at, history = (rows + ended * driver.count).tolist(), playable(driver.rules).history
        events = [
            history(driver.records, row, None, first)
            for row, first in zip(kept_at, first_events, strict=True)
        ]
        rewards = np.empty_like(after.rewards)
        rewards[rows[:, None], seats_by_place] = after.rewards
        paid = self._call(Transitions(observations, actions.copy(), movers, events, rewards, ended))
        return after._replace(rewards=paid[rows[:, None], seats_by_place])

    def _call(self, transitions: Transitions) -> Array:
        with blaming(f"the reward {self.name} fails"):
            paid = np.asarray(self.function(transitions), np.float32)
            if paid.shape != transitions.rewards.shape:
                raise ValueError(
                    "it must return rewards of the shape [game, seat], here "
                    f"{list(transitions.rewards.shape)}, not {list(paid.shape)}"
                )
            if not np.isfinite(paid).all():
                raise ValueError("there is a NaN or an infinity in its rewards")
        return paid
