"""A determinised search, entered in a tournament at four players. It needs no training.

python training/determinised_search.py
"""

import argparse

import numpy as np

import gofish_env


class Search(gofish_env.Policy):
    """Tries each legal ask in worlds that fit what it has seen, and plays the best on average."""

    reads_history = True  # `turns.resample` needs it.

    def __init__(self, worlds: int) -> None:
        self.worlds = worlds

    def act(self, turns: gofish_env.Turns) -> list[int]:
        seeds = (turns.random() * 2**32).astype(int).tolist()
        return [self.best_action(turns, row, seed) for row, seed in enumerate(seeds)]

    def best_action(self, turns: gofish_env.Turns, row: int, seed: int) -> int:
        worlds = [turns.resample(row) for _ in range(self.worlds)]
        seat, books = worlds[0].current, []
        for target, rank in worlds[0].legal_asks():
            games = [world.copy() for world in worlds]
            for game in games:
                game.ask(target, rank)
            # Every ask gets the same worlds and the same seed, so that luck mostly cancels.
            books.append(gofish_env.play_out(games, "memory", seed)[:, seat].mean())
        # `legal_asks` is in the order of the mask.
        return int(np.flatnonzero(turns.action_mask[row])[np.argmax(books)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=16)
    parser.add_argument("--games", type=int, default=60)
    args = parser.parse_args()

    entrants = [Search(args.worlds), "random", "memory"]
    tournament = gofish_env.tournament(entrants, num_players=4, games=args.games, seed=2026)
    for standing in tournament.standings:
        mean, low, high = standing.rating
        print(f"{standing.policy}: rating {mean:+.0f} ({low:+.0f} to {high:+.0f})")
    for opponents in "random", "memory":
        print(tournament.result("Search", opponents))
