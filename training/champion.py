"""`champion-v1`: one network for every preset and table size, trained by the package's trainer.

python training/champion.py --out runs/champion

Run the same command again to go on after a stop. The champion is `round-3/policy.npz`.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from gofish_env import evaluate
from gofish_env.learn import Config, train

# It trains one stage, or what is left of it, under a name. It returns the stage's folder.
Run: TypeAlias = Callable[[str, Config], str]
Made = TypeVar("Made")

# Self-play keeps the network hard to exploit, but alone it barely beats `memory`. A game of
# self-play gives the learner an ask from every seat, so it has most of the steps in these mixes.
DUEL = {"self": 62.0, "memory": 33.0, "champion-v0": 5.0}
OTHER_DUELS = {"self": 40.0, "belief": 25.0, "memory": 20.0, "champion-v0": 15.0}
CROWD = {"self": 55.0, "belief": 20.0, "champion-v0": 15.0, "memory": 10.0}
# (preset, players): the table's share of training. play_to_end is standard but at three players.
SHARES = {
    ("standard", 2): 56,
    ("standard", 4): 7,
    **{("standard", players): 2 for players in (3, 5, 6)},
    ("play_to_end", 3): 1,
    **{("quick", players): 1.6 for players in range(2, 7)},
    **{("pairs", players): 3 for players in range(2, 7)},
    **{("authors", players): 1.75 for players in range(3, 7)},
}


def tables(shares: dict[tuple[str, int], float], crowd: dict[str, float] = CROWD) -> Any:
    """Standard two-player games come first, and take the run's own opponents."""
    return [{"weight": shares["standard", 2]}] + [
        {
            "rules": preset,
            "num_players": players,
            "weight": share,
            "opponents": OTHER_DUELS if players == 2 else crowd,
            # Nothing here is trained to exploit it, so it can play more sharply.
            "entropy_scale": 0.3,
        }
        for (preset, players), share in shares.items()
        if (preset, players) != ("standard", 2)
    ]


FIRST_STAGE = Config(
    tables=tables(SHARES),
    opponents=DUEL,
    steps=90_000_000,
    observation="summary",
    width=48,
    depth=2,
    reward={"win": 0.5, "books": 0.15},
    learning_rate=2.5e-3,
    entropy=0.09,
    final_entropy=0.025,
    gae_lambda=0.6,
    num_games=2048,
)
# The first stage's entropy bonus keeps it from settling into habits that could be read. What is
# left of that randomness then costs more than it hides, so the second stage takes most of it away.
SECOND_SHARES = SHARES | {("standard", 2): 55, ("standard", 4): 30}
SECOND_DUEL = {"self": 52.0, "memory": 39.0, "champion-v0": 3.0}
SECOND_CROWD = {"self": 25.0, "champion-v0": 60.0, "belief": 10.0, "memory": 5.0}


def response_to(policy: str, steps: int, seed: int) -> Config:
    """A copy of the policy, trained for nothing but to beat it at two players."""
    return replace(
        FIRST_STAGE,
        tables=Config().tables,
        opponents={policy: 1.0},
        steps=steps,
        seed=seed,
        start_from=policy,
        learning_rate=1.5e-3,
        entropy=0.03,
        final_entropy=0.0,
        num_games=1024,
    )


def second_stage(first: str, response: str) -> Config:
    places = tables(SECOND_SHARES)
    places[1]["opponents"] = SECOND_CROWD  # standard, four players
    return replace(
        FIRST_STAGE,
        tables=places,
        opponents=SECOND_DUEL | {response: 6.0},
        steps=32_000_000,
        start_from=first,
        learning_rate=1e-3,
        entropy=0.015,
        final_entropy=0.004,
    )


# The third stage goes back to the tables at which `champion-v0` was still as strong, or stronger.
THIRD_SHARES = dict.fromkeys(SHARES, 1.0) | {
    ("standard", 2): 38,
    ("standard", 4): 12,
    **{("authors", players): 12 for players in (4, 5)},
    **{(preset, players): 3 for preset in ("standard", "quick") for players in (5, 6)},
    **{("pairs", players): 3 for players in range(3, 7)},
}
THIRD_CROWD = {"self": 15.0, "champion-v0": 65.0, "belief": 20.0}


def third_stage(second: str, response: str) -> Config:
    places = tables(THIRD_SHARES, THIRD_CROWD)
    return replace(second_stage(second, response), tables=places, steps=16_000_000, entropy=0.01)


# Each round trains a fresh response to the network, and then the network against all of them.
ROUNDS = 3
ROUND_SHARES = dict.fromkeys(SHARES, 0.6) | {
    ("standard", 2): 56,
    ("standard", 4): 17,
    ("pairs", 4): 8,
    **dict.fromkeys([("pairs", 3), ("pairs", 5), ("pairs", 6)], 2.5),
    **dict.fromkeys([("play_to_end", 3), ("quick", 6), ("authors", 4), ("authors", 5)], 1.5),
}
ROUND_DUEL, RESPONSES_WEIGHT = {"self": 48.0, "memory": 25.0, "champion-v0": 2.0}, 25.0
ROUND_CROWD = {"champion-v0": 85.0, "belief": 15.0}


def league_round(previous: str, responses: list[str]) -> Config:
    return replace(
        FIRST_STAGE,
        tables=tables(ROUND_SHARES, ROUND_CROWD),
        opponents=ROUND_DUEL | dict.fromkeys(responses, RESPONSES_WEIGHT / len(responses)),
        steps=16_000_000,
        seed=len(responses),
        start_from=previous,
        learning_rate=8e-4,
        entropy=0.008,
        final_entropy=0.003,
        num_games=4096,
    )


def champion(run: Run) -> str:
    network = run("first", FIRST_STAGE)
    response = run("response", response_to(network, 4_000_000, 0))
    network = run("second", second_stage(network, response))
    network = run("third", third_stage(network, response))
    responses = []
    for number in range(1, ROUNDS + 1):
        responses.append(run(f"response-{number}", response_to(network, 6_000_000, number)))
        network = run(f"round-{number}", league_round(network, responses))
    return network


def from_command_line(recipe: Callable[[Run], Made], description: str | None) -> Made:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True, help="a folder for its runs")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies each stage's steps")
    given = parser.parse_args()

    def run(name: str, config: Config) -> str:
        folder, steps = given.out / name, max(round(config.steps * given.scale), 64)
        if not (folder / "policy.npz").exists():
            begun = (folder / "settings.json").exists()
            train(config, steps=steps, out=folder, resume=begun)
        return str(folder)

    try:
        return recipe(run)
    except ValueError as error:
        raise SystemExit(f"error: {error}") from None


if __name__ == "__main__":
    trained = from_command_line(champion, __doc__)
    for opponent, players in ("memory", 2), ("champion-v0", 2), ("belief", 4), ("champion-v0", 4):
        print(evaluate(trained, opponent, players, games=4000, seed=2026))
