"""`memory`: a sure hit, or else no sure miss; among those, the rank that it holds most of."""

from gofish_env.game.compiling import compiled
from gofish_env.game.rules import SUITS
from gofish_env.game.state import Array, PublicRecord
from gofish_env.game.streams import uniform


@compiled
def score(
    public: PublicRecord,
    hand: Array,
    target: int,
    rank: int,
    chance: float,
    rng: Array,
    recall: float,
) -> float:
    verdict = 1 if public.known[target, rank] else 0 if public.possible[target, rank] else -1
    remembers = recall == 1 or uniform(rng, 0) < recall
    return float(hand[rank] + SUITS * verdict * remembers)
