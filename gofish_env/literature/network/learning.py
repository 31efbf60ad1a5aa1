"""What the trainer does with Literature unless it is told otherwise."""

from collections.abc import Iterator

from gofish_env.core.definition import Learning
from gofish_env.literature.rules import Rules


def _tables_with(actions: int) -> Iterator[tuple[Rules, bool]]:
    usual = *map(Rules, (4, 6, 8)), Rules.preset("canadian_fish")  # type: ignore[arg-type]
    return ((rules, True) for rules in usual if rules.num_actions == actions)


LEARNING = Learning(
    design="gofish_env.literature.network.design:SetShared",
    own={"observation": "summary", "entropy": 0.02, "reward": {"win": 0.3, "sets": 0.3}},
    general={"opponents": {"self": 3, "belief": 1}, "steps": 5_000_000},
    responses=({"start_from": "champion", "learning_rate": 1e-3, "entropy": 0.01},),
    tables_with=_tables_with,
    cut_off_is_final=True,
)
