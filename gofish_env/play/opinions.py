"""What a policy makes of one seat's turns in a game that has been played."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.engine.definition import playable
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import AnyGame, legal_actions, play_action
from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import mix_of
from gofish_env.policies.seats import keeps_state
from gofish_env.policies.turns import Turns, games_seen

Choice: TypeAlias = tuple[Any, ...]  # the `meaning` of a move's first action
_MOST_TRIES = 1000
_EXPECTED_HITS = 14  # With tries enough to expect so many, none comes about once in a million.


class Opinion(NamedTuple):
    choice: Choice  # one that the policy sampled
    is_legal: bool
    probabilities: dict[Choice, float] | None  # if it states them
    has_diverged: bool  # whether its memory is of an earlier move of its own, which was not played


class Reviewer:
    """Follows one seat in order, so that a policy with a memory has it at each turn.

    Nobody knows which member a pool drew. So each is followed, and is weighted by how likely it
    was to make the moves so far.
    """

    def __init__(self, policy: Policy, rules: BaseRules) -> None:
        self._followers = [
            _Follower(Player(member, rules), weight)
            for member, weight in mix_of(policy).values()
            if member is not None
        ]

    def opinion(self, game: AnyGame, played: Sequence[int]) -> Opinion:
        """It changes the game, to follow the actions of the move that was played."""
        opinion = self._follow(game, played[0] if played else None)
        for done, action in pairwise(played):
            play_action(game, done)
            self._follow(game, action)
        return opinion

    def _follow(self, game: AnyGame, played: int | None) -> Opinion:
        followers = [each for each in self._followers if not each.has_diverged] or self._followers
        likeliest = max(followers, key=lambda each: (each.agreements, each.weight))
        has_diverged = likeliest.has_diverged  # before this turn
        stated = [each.probabilities(game) for each in followers]
        choices = {
            each: each.follow(game, played, row)
            for each, row in zip(followers, stated, strict=True)
        }
        legal = legal_actions(game)
        meaning = partial(playable(game.rules).meaning, game.rules, game.current)
        probabilities = None
        if all(row is not None for row in stated):
            mixture = self._mix_and_reweigh(followers, np.array(stated), played).tolist()
            probabilities = {meaning(a): p for a, p in enumerate(mixture) if p or a in legal}
        choice = choices[likeliest]
        return Opinion(meaning(choice), choice in legal, probabilities, has_diverged)

    def _mix_and_reweigh(
        self, followers: "list[_Follower]", by_member: Array, played: int | None
    ) -> Array:
        """The probabilities of the whole pool. Bayes' rule then updates each member's weight."""
        prior = np.array([each.weight for each in followers])
        prior /= prior.sum()
        mixture: Array = prior @ by_member
        if played is not None and mixture[played]:
            posterior = prior * by_member[:, played] / mixture[played]
            for each, weight in zip(followers, posterior, strict=True):
                each.weight = weight
            self._followers = [each for each in followers if each.weight]
        return mixture


class _Follower:
    """One policy that is not a pool, which is made to remember the moves that were played."""

    def __init__(self, player: Player, weight: float) -> None:
        self.player, self.weight = player, weight
        self.agreements = 0  # turns on which it chose the move that was played
        self.has_diverged = False
        self._random = np.random.default_rng(0)

    def probabilities(self, game: AnyGame) -> Array | None:
        stated = self.player.true_probabilities(self._turn(game))
        return None if stated is None else np.asarray(stated[0])

    def follow(self, game: AnyGame, played: int | None, stated: Array | None) -> int:
        """Take this turn. Returns the policy's own choice."""
        policy, before = self.player.policy, self.player.branch()
        (choice,) = self.player.act(self._turn(game)).tolist()
        self.agreements += choice == played
        # A text policy's calls are dear, and it reads the game from its prompt.
        remembers = (policy.memory_size or keeps_state(policy)) and not policy.names_games
        if remembers and played is not None and played != choice:
            can_go_back = before.policy is not policy or not keeps_state(policy)
            chance = 1 / len(legal_actions(game)) if stated is None else stated[played]
            if not (can_go_back and self._go_back_and_play(before, game, played, chance)):
                self.has_diverged = True
        return int(choice)

    def _go_back_and_play(self, before: Player, game: AnyGame, action: int, chance: float) -> bool:
        """A policy may remember its own action, so it has to take the one that was played.

        `turns.sample` is made to draw that action. A policy with other dice is called until they
        fall that way.
        """
        encoding = find_encoding(before.policy.encoding, game.rules)
        for _ in range(math.ceil(min(_MOST_TRIES, _EXPECTED_HITS / chance)) if chance else 0):
            trial = before.branch()
            turn = trial.turn_in(game, int(self._random.integers(2**63)))
            _force_sample(turn, encoding.shown_actions(games_seen(turn), np.array([action])))
            if trial.act(turn)[0] == action:
                self.player = trial
                return True
        return False

    def _turn(self, game: AnyGame) -> Turns:
        return self.player.turn_in(game, int(self._random.integers(2**63)))


def _force_sample(turn: Turns, action: Array) -> None:
    """Have the turn's `sample` draw this action, whenever that has any weight."""
    draw = turn.sample

    def sample(weights: Array) -> Array:
        drawn = draw(weights)
        return action.copy() if np.asarray(weights)[0, action[0]] > 0 else drawn

    turn.sample = sample  # type: ignore[method-assign]
