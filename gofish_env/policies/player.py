"""A policy in its seats. Every interface gets its moves from one, and its memory lives here."""

import copy
from hashlib import sha256
from typing import Self

import numpy as np

from gofish_env.checks import seed_or_entropy
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import AnyGame, store_of
from gofish_env.engine.rules import BaseRules, rules_key
from gofish_env.engine.store import GameStore
from gofish_env.errors import IllegalAskError, PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import call_policy, guarded, needs_logs
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import keeps_state
from gofish_env.policies.turns import (
    Turns,
    game_names,
    games_seen,
    gather_turns,
    restrict,
    some_turns,
)

ONLY_ROW = np.zeros(1, np.int64)


class Player:
    """One policy object, and what it remembers in each seat that it holds in some games.

    `seats.py` decides which object that is. One that keeps state itself holds one seat of a game.

    Attributes:
        memory: [game, seat, size] What comes back to the policy as `turns.memory`.
        has_moved: [game, seat] Whether the seat has had a turn, so that its memory counts.
    """

    def __init__(
        self,
        policy: Policy,
        rules: BaseRules,
        num_games: int = 1,
        on_illegal: str = "refuse",
        table: str = "",  # tells these games from others that have the same deals
    ) -> None:
        self.policy, self._on_illegal, self._table = policy, on_illegal, table
        self.memory = np.zeros((num_games, rules.num_players, policy.memory_size), np.float32)
        self.has_moved = np.zeros((num_games, rules.num_players), bool)

    def turns(self, store: GameStore, rows: Array) -> Turns:
        """The movers' turns in a driver's own games. It draws on their streams."""
        return self._with_memory(self._gather(store, rows), rows)

    def turns_in_copy(self, store: GameStore, rows: Array, streams: Array) -> Turns:
        """The same with these random streams, one for each row. The games are left as they are."""
        return self._turns_in_spare(store.take(rows), rows, streams)

    def turn_in(self, game: AnyGame, seed: int | None) -> Turns:
        """The mover's turn in a lone game, which is left as it is."""
        if game.over:
            raise IllegalAskError("the game is over")
        stream = np.random.default_rng(seed_or_entropy(seed)).integers(2**63, size=1)
        spare = store_of(game).copy()
        spare.games["deal_rng"] = spare.games["learner"] = 0  # so that only `table` names it
        return self._turns_in_spare(spare, ONLY_ROW, stream)

    def act(self, turns: Turns, rows: Array = ONLY_ROW) -> Array:
        """The policy's actions, as the engine numbers them. It remembers these turns."""
        actions, seats = call_policy(self.policy, turns), _movers(turns)
        self.has_moved[rows, seats] = True
        if self.policy.memory_size:
            self.memory[rows, seats] = turns.memory
        return actions

    @property
    def states_probabilities(self) -> bool:
        return type(self.policy).probabilities is not Policy.probabilities

    def probabilities(self, turns: Turns) -> Array | None:
        """[row, action] as the policy numbers them, if it states them. It remembers nothing."""
        if not self.states_probabilities:
            return None
        trial = some_turns(turns, np.arange(len(turns)), self.policy.encoding, turns.memory.copy())
        stated: Array | None = guarded(self.policy, None, self._spare_policy().probabilities, trial)
        return stated

    def true_probabilities(self, turns: Turns) -> Array | None:
        """The same as the engine numbers them, once they have been checked."""
        if (stated := self.probabilities(turns)) is None:
            return None
        shown = np.asarray(stated, float)
        fits = shown.shape == (len(turns), turns.rules.num_actions) and shown.min() >= 0
        if not (fits and abs(shown.sum(axis=1) - 1).max() <= 1e-3):
            raise PolicyError(f"policy {self.policy.name!r} stated no distribution over actions")
        encoding = find_encoding(self.policy.encoding, turns.rules)
        return encoding.true_probabilities(games_seen(turns), shown)

    def branch(self) -> Self:
        """A player that remembers all that this one does, and goes on by itself."""
        twin = copy.copy(self)
        twin.policy = self._spare_policy()
        twin.memory, twin.has_moved = self.memory.copy(), self.has_moved.copy()
        return twin

    def _spare_policy(self) -> Policy:
        """A copy of an object that keeps state. One that cannot be copied has to serve itself."""
        try:
            return self.policy.copy_for_seat() if keeps_state(self.policy) else self.policy
        except PolicyError:
            return self.policy

    def _turns_in_spare(self, spare: GameStore, rows: Array, streams: Array) -> Turns:
        """`spare` is a copy of the games in these rows."""
        spare.games["policy_rng"] = streams[:, None]
        turns = self._gather(spare, np.arange(len(rows)))
        turns.first = ~self.has_moved[rows, _movers(turns)]
        return self._with_memory(turns, rows)

    def _gather(self, store: GameStore, rows: Array) -> Turns:
        policy = self.policy
        turns = gather_turns(
            store, rows, policy.encoding, policy.memory_size, needs_logs(policy), self._on_illegal
        )
        restrict(turns, policy.restrictions)
        if policy.names_games:
            # The stream of deals stands still during a game. A hash does not lead back to its deck.
            deals, learners = store.games["deal_rng"][rows, 0], store.games["learner"][rows]
            table = f"{rules_key(store.rules)} {self._table}"
            game_names(turns).extend(
                sha256(ascii((table, deal, learner)).encode()).hexdigest()[:16]
                for deal, learner in zip(deals.tolist(), learners.tolist(), strict=True)
            )
        return turns

    def _with_memory(self, turns: Turns, rows: Array) -> Turns:
        if self.policy.memory_size:
            kept = self.memory[rows, _movers(turns)]
            turns.memory = np.where(turns.first[:, None], turns.memory, kept)
        return turns


def _movers(turns: Turns) -> Array:
    seats: Array = games_seen(turns).games["public"]["current"]
    return seats
