"""What the trainer does with Literature unless it is told otherwise."""

from collections.abc import Iterator

from gofish_env.engine.rules import first_version
from gofish_env.learn.defaults import Learning
from gofish_env.literature.rules import Rules

_DEFAULTS = {
    # Each seat draws its own, so the learner also sits beside `belief` on the other team.
    "opponents": {"self": 1, "belief": 1},
    "steps": 3_000_000,
    "observation": "summary",
    "reward": {"win": 0.1, "sets": 0.3},
    # A seat's moves are far apart, and so is an ask from its set, so rollouts are long.
    "gae_lambda": 0.85,
    "num_games": 128,
    "horizon": 64,
    "curve_opponent": "belief",
}

# The champion's own settings, which its values are fitted to.
_RESPONSE = {
    "start_from": "champion",
    "reward": {"win": 0.3, "sets": 0.3},
    "gae_lambda": 0.95,
    "num_games": 256,
    "horizon": 128,
}


def _tables_with(actions: int) -> Iterator[Rules]:
    usual = Rules(4), Rules(6), Rules(8), Rules.preset("canadian_fish")
    tables = *usual, *map(first_version, usual), Rules.preset("club")
    return (rules for rules in tables if rules.num_actions == actions)


LEARNING = Learning(
    defaults=_DEFAULTS,
    responses=(_RESPONSE,),
    tables_with=_tables_with,
    cut_off_is_final=True,
)
