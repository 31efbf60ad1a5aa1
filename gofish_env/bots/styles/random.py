"""`random`: every legal ask is as good as any other."""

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
    return 0.0
