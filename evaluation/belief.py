"""How good `belief`'s chances are: calibration on the full deck, and brute force on a small one.

python evaluation/belief.py
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from figures import REPORTING_SEED, markdown, publish

from gofish_env import Game, Rules, load_policy
from gofish_env.engine.driver import Driver
from gofish_env.engine.game import play_action, store_of
from gofish_env.engine.interface import is_legal
from gofish_env.engine.store import GameStore
from gofish_env.go_fish.actions import split_action
from gofish_env.go_fish.bots.scripted import hit_chances
from gofish_env.go_fish.play import ask, deal_hands
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.player import Player
from gofish_env.policies.single_move import turn_in

GAMES, ASKS_A_GAME, SMALL_GAMES = 4000, 100, 300
BANDS = (0, 0.001, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999, 1.001)
BELIEF = load_policy("belief")


def targets_hold(games: Array, rules: Rules) -> Array:
    """[game, action]: whether that ask would succeed."""
    seats = (
        games["public"]["current"][:, None] + np.arange(1, rules.num_players)
    ) % rules.num_players
    hands = games["hands"][np.arange(len(games))[:, None], seats, : rules.num_ranks]
    return np.asarray(hands.reshape(len(games), -1) > 0)


def calibration(players: int, bot: str) -> list[str]:
    """For each band: the mean estimate and the real rate, over every legal ask at every turn."""
    driver = Driver(Lineup(Rules(players), GAMES, [None] * players), deal_at_once=True)
    driver.reset(REPORTING_SEED + np.arange(GAMES))
    player = load_policy(bot)
    store = driver.store
    sums = np.zeros((3, GAMES, len(BANDS) - 1))  # asks, estimates, hits; by row and band
    for _ in range(ASKS_A_GAME):
        turns = Player(player, store.rules, GAMES).turns(store, np.arange(GAMES))
        rows, actions = np.nonzero(turns.action_mask)
        chances = hit_chances(turns)[rows, actions]
        hits = targets_hold(store.games, store.rules)[rows, actions]
        for total, values in zip(
            sums, np.stack([np.ones_like(chances), chances, hits]), strict=True
        ):
            np.add.at(total, (rows, np.digitize(chances, BANDS) - 1), values)
        driver.step(player.act(turns))
    asks, estimates, hits = sums
    rate = hits.sum(0) / asks.sum(0)
    # Asks in one row of the batch are not independent, so the error is taken over rows.
    reach = 1.96 * np.sqrt(((hits - rate * asks) ** 2).sum(0)) / asks.sum(0)
    said = estimates.sum(0) / asks.sum(0)
    return [f"{a:.1f} / {b:.1f} ± {c:.1f}" for a, b, c in 100 * np.stack([said, rate, reach], 1)]


def every_deck() -> Iterator[Array]:
    for aces in combinations(range(12), 4):
        for twos in combinations(sorted(set(range(12)) - set(aces)), 4):
            deck = np.full(12, 2)
            deck[list(aces)], deck[list(twos)] = 0, 1
            yield deck


@kernel
def play_in_all(games: Any, action: int, legal: Array) -> None:
    """Deal each game if the action is negative; otherwise play it wherever it is legal."""
    for row in range(len(games)):
        game = games[row]
        legal[row] = action < 0 or is_legal(game, action)
        if action < 0:
            deal_hands(game)
        elif legal[row]:
            target, rank = split_action(game.public, action)
            ask(game, target, rank)


def errors_in_one_game(rules: Rules, dealt: Array, seed: int) -> list[float]:
    """Follow one seat through a random game, keeping every deck that it cannot rule out."""
    game, random = Game(rules, seed), np.random.default_rng(seed)
    seat, worlds, errors = seed % rules.num_players, dealt, []
    while not game.over:
        truth, heard = store_of(game).games[0], int(store_of(game).games["public"][0]["num_events"])
        same_hand = (worlds["hands"][:, seat] == truth["hands"][seat]).all(1)
        talk = truth["public"]["events"][:heard]
        same_talk = (worlds["public"]["events"][:, :heard] == talk).all(1)
        worlds = worlds[same_hand & same_talk & (worlds["public"]["num_events"] == heard)]
        turns = turn_in(game, BELIEF, seed)
        legal = np.flatnonzero(turns.action_mask[0])
        if game.current == seat:
            errors += abs(hit_chances(turns)[0] - targets_hold(worlds, rules).mean(0))[
                legal
            ].tolist()
        action, kept = int(random.choice(legal)), np.empty(len(worlds), bool)
        play_action(game, action)
        play_in_all(worlds, action, kept)
        worlds = worlds[kept]
    return errors


def brute_force(rules: Rules) -> list[object]:
    decks = np.array(list(every_deck()))
    dealt = GameStore.blank(rules, len(decks), keep_logs=False).games
    dealt["deck"][:, :12] = decks
    play_in_all(dealt, -1, np.empty(len(dealt), bool))
    seeds = range(REPORTING_SEED, REPORTING_SEED + SMALL_GAMES)
    by_game = [errors for seed in seeds if (errors := errors_in_one_game(rules, dealt, seed))]
    means = 100 * np.array([np.mean(errors) for errors in by_game])
    mean = f"{means.mean():.1f} ± {1.96 * means.std(ddof=1) / len(means) ** 0.5:.1f}"
    worst = f"{100 * max(map(max, by_game)):.0f}"
    return [rules.num_players, rules.hand_size, sum(map(len, by_game)), mean, worst]


if __name__ == "__main__":
    tables = [(2, "random"), (2, "belief"), (4, "random"), (4, "belief")]
    bands = ["0", *(f"{low} to {low + 10}" for low in range(0, 100, 10)), "100"]
    columns = [calibration(players, bot) for players, bot in tables]
    header = ["Estimate, %", *(f"{players} `{bot}` players" for players, bot in tables)]
    publish(
        "results/accuracy.md", "calibration", markdown(header, zip(bands, *columns, strict=True))
    )
    small = [Rules(players, num_ranks=3, hand_size=size) for players, size in ((2, 3), (3, 2))]
    header = ["Players", "Hand", "Asks compared", "Mean error, points", "Worst"]
    publish("results/accuracy.md", "brute-force", markdown(header, map(brute_force, small)))
