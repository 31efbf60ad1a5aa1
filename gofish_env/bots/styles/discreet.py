"""`discreet`: as `belief`, but while the pond lasts it prefers ranks that it is known to hold."""

from gofish_env.game.compiling import compiled
from gofish_env.game.state import Array, PublicRecord

DISCRETION = 0.75  # What it would pay, in expected cards, to give nothing away.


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
    gives_nothing_away = (public.pond_size > 0) & (public.known[public.current, rank] > 0)
    return float(chance * hand[rank] + DISCRETION * gives_nothing_away)
