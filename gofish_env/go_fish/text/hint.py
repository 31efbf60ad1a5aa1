"""Advice for a person who is to move. It owes nothing to cards that they have not seen."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gofish_env.go_fish.actions import to_action
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.bots.scripted import hit_chances
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.text.narration import move_words
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.single_move import choose, turn_in


class Hint(NamedTuple):
    target: int
    rank: int
    chance: float  # of a hit

    def words(self, names: Sequence[str]) -> str:
        ask = move_words(self[:2], names)
        return f"The champion would {ask}. The chance of a hit is about {self.chance:.0%}."


def hint_for(game: Game) -> Hint:
    target, rank = choose(_champion(), game, seed=0)
    action = to_action(game.rules, game.current, target, rank)
    return Hint(target, rank, float(hit_chances(turn_in(game, _champion(), seed=0))[0, action]))


@cache
def _champion() -> Policy:
    return load_policy(STRONGEST, argmax=True)
