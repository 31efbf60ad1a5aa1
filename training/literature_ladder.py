"""Literature's first networks: `champion-v0`, the ladder below it, and the two held-out partners.

python training/literature_ladder.py --out runs/ladder

Run the same command again to go on after a stop. Each bot is the `policy.npz` in its own folder.

The shipped bots were trained with these settings, but with no limit on idle asks. In its place,
their network had a penalty that ruled out a ninth idle ask in a row. No new network can have that
penalty, and without it or the limit, self-play stalls. So this script trains under the limit, and
gives bots of its own.
"""

from dataclasses import replace
from typing import Any

from champion import Run, from_command_line

from gofish_env import evaluate
from gofish_env.learn import Config


def tables(self_play: float, against_bots: float, beside_bots: float) -> Any:
    """Whole teams of the learner, and then tables where it cannot count on its partners' ways."""
    mixed = {"belief": 5, "self": 4, "memory": 1}
    return [
        {"rules": "literature", "weight": self_play, "opponents": "self"},
        {"rules": "literature", "weight": against_bots, "opponents": "belief"},
        {"rules": "literature", "weight": beside_bots, "partners": mixed, "opponents": mixed},
    ]


FIRST_STAGE = Config(
    tables=tables(self_play=40, against_bots=45, beside_bots=15),
    opponents={"self": 1},
    steps=30_000_000,
    width=48,
    depth=2,
    learning_rate=1.5e-3,
    entropy=0.04,
    final_entropy=0.012,
    num_games=384,
)
OTHER_TABLES = [
    {"rules": rules, "weight": 2, "opponents": {"self": 1, "belief": 2}}
    for rules in ("literature,num_players=4", "literature,num_players=8", "canadian_fish")
]
SECOND_STAGE = replace(
    FIRST_STAGE,
    tables=tables(self_play=32, against_bots=52, beside_bots=10) + OTHER_TABLES,
    steps=100_000_000,
    seed=1,
    reward={"win": 0.3, "sets": 0.3},
    learning_rate=1e-3,
    entropy=0.018,
    final_entropy=0.002,
    num_games=512,
)

PLAIN: Any = [{"rules": "literature"}]
# Networks play otherwise than `belief`, so the last stage meets two that are in no benchmark.
RIVALS = {f"rival-{seed}": Config(tables=PLAIN, steps=3_000_000, seed=seed) for seed in (105, 106)}


def third_stage(rivals: list[str]) -> Config:
    own = tables(self_play=10, against_bots=19, beside_bots=7) + OTHER_TABLES
    against_rivals = [{"rules": "literature", "weight": 58, "opponents": rivals}]
    return replace(
        SECOND_STAGE,
        tables=own + against_rivals,
        steps=28_000_000,
        seed=2,
        learning_rate=7e-4,
        entropy=0.008,
    )


# The ladder's lower rungs are `gofish train --rules literature`, for a shorter or a longer time.
# The held-out partners never met `belief`, and no other bot trains beside them.
OTHERS = {
    "novice": Config(tables=PLAIN, steps=720_000, seed=101),
    "adept": Config(tables=PLAIN, steps=7_200_000, seed=102),
    "outsider": Config(tables=PLAIN, steps=3_000_000, seed=103, opponents={"self": 1}),
    "recluse": Config(tables=PLAIN, steps=2_000_000, seed=104, opponents={"memory": 1}, width=16),
}


def trained_bots(run: Run) -> list[str]:
    second = run("second", replace(SECOND_STAGE, start_from=run("first", FIRST_STAGE)))
    third = replace(third_stage([run(*each) for each in RIVALS.items()]), start_from=second)
    return [run(*each) for each in {"champion": third, **OTHERS}.items()]


if __name__ == "__main__":
    for bot in from_command_line(trained_bots, __doc__):
        print(evaluate(bot, "belief", games=500, seed=2026, rules="literature"))
