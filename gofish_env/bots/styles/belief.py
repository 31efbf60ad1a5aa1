"""`belief`: the chance of a hit, times the cards of that rank in its hand."""

from gofish_env.game.compiling import compiled
from gofish_env.game.state import Array, PublicRecord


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
    return float(chance * hand[rank])
