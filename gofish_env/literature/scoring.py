"""Literature in the arena."""

from gofish_env.arena.scoring import Scoring

SCORING = Scoring(bots=("random", "memory", "belief"), per_game=("sets", "wrong_claims"))
