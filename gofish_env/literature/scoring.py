"""Literature in the arena."""

from gofish_env.arena.scoring import Scoring
from gofish_env.literature.bots.registry import SCRIPTED_BOTS

SCORING = Scoring(bots=SCRIPTED_BOTS, per_game=("sets", "wrong_claims"))
