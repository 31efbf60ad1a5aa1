"""`champion-v1`: one network for every preset and table size, trained by the package's trainer.

python training/champion.py --out runs/champion

Run the same command again to go on after a stop. The champion is the last stage's `policy.npz`.
"""

from typing import Any

from gofish_env.learn import Config

# Self-play keeps the network hard to exploit, but alone it barely beats `memory`. A game of
# self-play gives the learner an ask from every seat, so it has most of the steps in these mixes.
DUEL = {"self": 62.0, "memory": 33.0, "champion": 5.0}
OTHER_DUELS = {"self": 40.0, "belief": 25.0, "memory": 20.0, "champion": 15.0}
CROWD = {"self": 55.0, "belief": 20.0, "champion": 15.0, "memory": 10.0}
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


def tables(shares: dict[tuple[str, int], float]) -> Any:
    """Standard two-player games come first, and take the run's own opponents."""
    return [{"weight": shares["standard", 2]}] + [
        {
            "rules": preset,
            "num_players": players,
            "weight": share,
            "opponents": OTHER_DUELS if players == 2 else CROWD,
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
