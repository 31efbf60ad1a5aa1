"""How well each belief predicts the hidden cards, and how quickly deals are drawn.

python evaluation/beliefs_and_worlds.py log_loss | speed
"""

import sys
from collections.abc import Iterator
from time import process_time

import numpy as np
from figures import CHAMPIONS_SEED, markdown, median_interval, publish

import gofish_env
from gofish_env import Worlds, literature
from gofish_env.arena.statistics import t_estimate
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import store_of
from gofish_env.jit.records import Array
from gofish_env.literature.moves import moves_of, play_move

POSITIONS, DEALS = 600, 2000
CHAMPION = "champion-v1"
TABLES = {
    "the champion in every seat": [CHAMPION] * 6,
    "`belief` in every other seat": [CHAMPION, *["belief"] * 5],
    "`gambler` and `miser`": [CHAMPION, "miser", "gambler", "miser", "gambler", "miser"],
    "`outsider` and `recluse`": [CHAMPION, "recluse", "outsider", "recluse", "outsider", "recluse"],
}


def positions(rules: str, seats: list[str], count: int, seed: int) -> Iterator[literature.Game]:
    """One from each game: a random turn of seat 0's on which it is unsure of some card."""
    random = np.random.default_rng(seed)
    starts = [literature.Game(rules, each) for each in random.integers(2**63, size=count).tolist()]
    for game, end in zip(starts, Worlds(starts).play_out(seats, seed=seed), strict=True):
        turns = []
        for move in moves_of(end):
            if game.current == 0 and (game.view(0).possible.sum(axis=0) > 1).any():
                turns.append(game.copy())
            play_move(game, move)
        yield turns[random.integers(len(turns))]


def losses(game: literature.Game, seed: int) -> Array:
    """The mean log loss over the cards that are not located, for each belief."""
    seen, _ = find_encoding("summary", game.rules).observations(store_of(game), np.array([0]))
    chances = gofish_env.read_observation(seen[0], game.rules, "summary")["chances"]
    uniform, learned = (
        # One deal's worth of `chances` keeps a card that was never drawn from an infinite loss.
        (Worlds.sample(game, DEALS, belief, seed=seed).hands.sum(axis=0) + chances) / (DEALS + 1)
        for belief in ("uniform", "learned")
    )
    held = game.hands & (game.view(0).possible.sum(axis=0) > 1)
    beliefs = uniform, chances, literature.beliefs(game), learned
    return np.array([-np.log(each[held]).mean() for each in beliefs])


def log_loss() -> str:
    rows = []
    for name, seats in TABLES.items():
        games = positions("literature", seats, POSITIONS, CHAMPIONS_SEED)
        uniform, *others = np.transpose([losses(game, seed) for seed, game in enumerate(games)])
        samples = uniform, *(each - uniform for each in others)
        estimates = (t_estimate(x.mean(), x.var(ddof=1), len(x), -9, 9) for x in samples)
        cells = [f"{mean:+.3f} ± {(high - low) / 2:.3f}" for mean, low, high in estimates]
        rows.append([name, cells[0].removeprefix("+"), *cells[1:]])
    return markdown(
        ["The table", "Exact uniform", "`chances`", "Learned", "Learned, in worlds"], rows
    )


def microseconds(game: gofish_env.Game | literature.Game, belief: str, count: int = 256) -> float:
    started = process_time()
    Worlds.sample(game, count, belief, seed=0)
    return (process_time() - started) / count * 1e6


def speed() -> str:
    rows = []
    for players in 4, 6, 8:
        rules = f"literature,num_players={players}"
        games = list(positions(rules, [CHAMPION] * players, 100, CHAMPIONS_SEED))
        times = [[microseconds(game, each) for game in games] for each in ("uniform", "learned")]
        rows.append([f"Literature, {players}", *(median_interval(x, "{:.1f}") for x in times)])
    for players in 2, 4:
        starts = [gofish_env.Game(gofish_env.Rules(players), seed) for seed in range(100)]
        for seed, game in enumerate(starts):
            while len(game.history()) < seed % 40 and not game.over:
                game.ask(*gofish_env.choose("memory", game, seed))
        go_fish = median_interval([microseconds(game, "uniform") for game in starts], "{:.1f}")
        rows.append([f"Go Fish, {players}", go_fish, ""])
    return markdown(["Game and players", "`uniform`", "`learned`"], rows)


if __name__ == "__main__":
    if "speed" in sys.argv:
        publish("results/speed.md", "worlds", speed())
    else:
        publish("search.md", "log_loss", log_loss())
