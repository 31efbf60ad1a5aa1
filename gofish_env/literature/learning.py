"""What the trainer does with Literature unless it is told otherwise."""

from collections.abc import Iterator

from gofish_env.core.definition import Learning
from gofish_env.literature.rules import Rules


def _tables_with(actions: int) -> Iterator[tuple[Rules, bool]]:
    usual = *map(Rules, (4, 6, 8)), Rules.preset("canadian_fish")  # type: ignore[arg-type]
    return ((rules, True) for rules in usual if rules.num_actions == actions)


LEARNING = Learning(
    design=None,
    general={"opponents": {"random": 1, "memory": 2, "belief": 2}},
    responses=({},),
    tables_with=_tables_with,
    cut_off_is_final=True,
)
