"""A champion: one network for every preset and table size, trained by the package's trainer.

python training/champion.py --out runs/champion
"""

import argparse
from typing import Any

import gofish_env
from gofish_env.learn import Config, train

# Self-play keeps the network hard to exploit, but alone it barely beats `memory`. A game of
# self-play gives the learner an ask from every seat, so it needs less weight for its share.
DUEL = {"self": 2, "memory": 10, "belief": 0.8, "discreet": 0.4, "forgetful": 0.4, "random": 0.4}
CROWD = {"self": 1, "belief": 5, "discreet": 2, "memory": 1}
# (preset, players): the table's share of training. play_to_end is standard but at three players.
# The large tables of pairs and authors get more, because `belief` is hardest to match there.
SHARES = {
    ("standard", 2): 46,
    ("standard", 4): 7,
    **{("standard", players): 2 for players in (3, 5, 6)},
    ("play_to_end", 3): 1,
    **{("quick", players): 1.6 for players in range(2, 7)},
    **{("pairs", players): 4 for players in range(2, 7)},
    **{("authors", players): players - 1.5 for players in range(3, 7)},
}
TABLES: Any = [
    {
        "rules": preset,
        "num_players": players,
        "weight": share,
        "opponents": DUEL if players == 2 else CROWD,
        # A crowd has more asks to choose from, and the duel's bonus would keep its play diffuse.
        "entropy_scale": 1 if players == 2 else 0.3,
    }
    for (preset, players), share in SHARES.items()
]
CONFIG = Config(
    tables=TABLES,
    steps=20_000_000,
    width=48,
    depth=2,
    learning_rate=3e-3,
    entropy=0.08,
    num_games=1024,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", help="a new folder for the run")
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--start-from", help="champion, or the folder of an earlier run")
    parser.add_argument("--steps", type=int, default=CONFIG.steps)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    try:
        policy = train(CONFIG, **vars(parser.parse_args()))
    except ValueError as error:
        raise SystemExit(f"error: {error}") from None
    for opponent, players in ("memory", 2), ("champion", 2), ("belief", 4), ("champion", 4):
        print(gofish_env.evaluate(policy, opponent, players, games=20_000, seed=2026))
