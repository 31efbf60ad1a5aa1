"""Literature's `champion-v1`: `champion-v0`, trained on with the learned belief.

python training/literature_champion.py --out runs/literature

Run the same command again to go on after a stop. The champion is `league/policy.npz`.

The belief that comes with the package was fitted to these runs, before the last stage:

python training/literature_belief.py --out belief.npz --team runs/literature/mixed \\
    --others adept runs/literature/rival-105 runs/literature/rival-106 runs/literature/warm-up

The shipped champion's earlier stages read earlier fits, so this script does not give its weights.
"""

from dataclasses import replace
from typing import Any

from champion import Run, from_command_line

from gofish_env import evaluate
from gofish_env.learn import Config

PLAIN: Any = [{"rules": "literature"}]
WARM_UP = Config(
    tables=PLAIN,
    opponents={"self": 1},
    start_from="champion-v0",
    steps=3_000_000,
    reward={"win": 0.3, "sets": 0.3},
    num_games=384,
    final_entropy=0.002,
)
# An ask can tell a partner something that pays much later. The values miss that, so with a lower
# lambda the network plays worse.
READING = replace(WARM_UP, observation="inferred", gae_lambda=0.95, steps=4_000_000, seed=1)
LONG_ROLLOUTS = replace(READING, num_games=256, horizon=128, learning_rate=6e-4)
# They give the belief some conventions that are not the champion's.
RIVAL = Config(tables=PLAIN, opponents={"self": 1}, steps=1_500_000)
RIVALS = {
    "rival-105": replace(RIVAL, seed=105),
    "rival-106": replace(RIVAL, seed=106, observation="inferred", gae_lambda=0.95),
}


def against(opponents: Any, weight: float, rules: str = "literature") -> dict[str, Any]:
    return {"rules": rules, "opponents": opponents, "weight": weight}


def with_strangers(weight: float) -> dict[str, Any]:
    """A table at which it cannot count on its partners' ways."""
    mixed = {"self": 4, "belief": 4, "adept": 1, "memory": 1}
    return against(mixed, weight) | {"partners": mixed}


# At "club" it keeps to the limit on idle asks by itself, so it trains with the limit.
OTHER_TABLES = [
    against({"self": 2, "belief": 1}, weight, rules)
    for rules, weight in (
        ("literature,num_players=4", 4),
        ("literature,num_players=8", 4),
        ("club,max_idle_asks=2", 7),
    )
]


def mixed(start: str) -> Config:
    """Self-play alone teaches it to hide its hand, which costs it games against bots."""
    older = against({"past": 2, "champion-v0": 1}, 6)
    tables: Any = [against("self", 38), older, against("belief", 29), with_strangers(12)]
    settings: Any = {"tables": tables + OTHER_TABLES, "steps": 22_000_000, "final_entropy": 0.003}
    return replace(LONG_ROLLOUTS, start_from=start, seed=2, **settings)


def response_to(policy: str) -> Config:
    settings: Any = {"learning_rate": 5e-4, "entropy": 0.003, "final_entropy": 0, "seed": 11}
    return replace(
        LONG_ROLLOUTS, start_from=policy, opponents={policy: 1}, steps=6_000_000, **settings
    )


def with_better_values(start: str) -> Config:
    tables: Any = [against("self", 55), against("belief", 30), with_strangers(15)]
    settings: Any = {"learning_rate": 4e-4, "entropy": 0.002, "final_entropy": 0.001, "seed": 3}
    return replace(LONG_ROLLOUTS, tables=tables, start_from=start, value_weight=4, **settings)


def league(start: str, response: str) -> Config:
    tables: Any = [
        against("self", 35),
        against("champion-v0", 9),
        against("belief", 24),
        with_strangers(11),
        *OTHER_TABLES,
        against({"past": 1, response: 1}, 6),
    ]
    settings: Any = {"steps": 44_000_000, "entropy": 0.003, "final_entropy": 0.0005, "seed": 4}
    return replace(LONG_ROLLOUTS, tables=tables, start_from=start, value_weight=3, **settings)


def champion(run: Run) -> str:
    for name, config in RIVALS.items():
        run(name, config)
    network = run("reading", replace(READING, start_from=run("warm-up", WARM_UP)))
    network = run("mixed", mixed(network))
    response = run("response", response_to(network))
    return run("league", league(run("values", with_better_values(network)), response))


if __name__ == "__main__":
    trained = from_command_line(champion, __doc__)
    for opponents in "belief", "champion-v0":
        print(evaluate(trained, opponents, games=500, seed=2026, rules="literature"))
