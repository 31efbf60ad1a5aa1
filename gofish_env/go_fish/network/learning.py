"""What the trainer does with Go Fish unless it is told otherwise."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.learn.defaults import Learning

# The held-out bots are left out, so that the benchmark can show how the agent meets strangers.
_DEFAULTS = {
    "opponents": {"random": 1, "greedy": 1, "forgetful": 1.5, "memory": 2, "belief": 1}
    | {"discreet": 1, "champion-v0": 0.5, STRONGEST: 3.5},
    "observation": "summary",  # It shows the habits that tell one opponent from another.
    "steps": 5_000_000,
    "reward": {"win": 0.5, "books": 0.3},
    "curve_opponent": "memory",
}
# Responses take these styles in turn, because no one of them finds most against every policy.
_EXPLORING = {
    "start_from": STRONGEST,
    "observation": "summary",
    "reward": {"win": 0.5, "books": 0.3},
    "learning_rate": 3e-3,
    "entropy": 0.08,
    "num_games": 1024,
}
_STAYING_NEAR = _EXPLORING | {
    "reward": {"win": 0.5, "books": 0.15},
    "learning_rate": 1.5e-3,
    "entropy": 0.03,
    "gae_lambda": 0.6,
}
# The first champion was trained to make the most of scripted bots, and has other blind spots.
_FROM_THE_FIRST_CHAMPION = _STAYING_NEAR | {
    "start_from": "champion-v0",
    "reward": {"win": 0.5, "books": 0.2},
    "num_games": 2048,
}


def _tables_with(actions: int) -> Iterator[Rules]:
    for players, preset in product(range(2, MAX_PLAYERS + 1), ("standard", "pairs")):
        ranks, left_over = divmod(actions, players - 1)
        if not left_over and 2 <= ranks <= MAX_RANKS:
            with suppress(ValueError):  # The deck may be too small for the preset's deal.
                yield Rules.preset(preset, players, num_ranks=ranks)
            yield Rules.preset(preset, players, num_ranks=ranks, hand_size=1)


LEARNING = Learning(
    defaults=_DEFAULTS,
    responses=(_EXPLORING, _STAYING_NEAR, _FROM_THE_FIRST_CHAMPION),
    tables_with=_tables_with,
)
