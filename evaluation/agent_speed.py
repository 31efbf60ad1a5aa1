"""What the observations, `play_out` and a `Pool` cost, and how often a history does not fit.

python evaluation/agent_speed.py
"""

from collections.abc import Callable
from functools import cache, partial
from time import process_time

import gymnasium as gym
import numpy as np
import torch
from figures import REPORTING_SEED, markdown, median_interval, median_repeat, publish
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from gofish_env import Game, GameBatch, Policy, Pool, Rules, evaluate, play_out, read_observation
from gofish_env.learn import RankSharedNetwork

GAMES, REPEATS, PLAYERS = 1024, 15, (2, 4)
HISTORIES = ("history:64", "history:128", "history")
HELD = 8  # The kind of a history's first row, once its oldest events are left out.
Rate = Callable[[int, int], float]  # (players, seed) -> steps or asks in a second of CPU time


def random_asks(masks: np.ndarray, chooser: np.random.Generator) -> np.ndarray:
    return np.asarray((chooser.random(masks.shape, np.float32) + masks).argmax(1))


def batch_steps(players: int, seed: int, observation: str, steps: int = 200) -> float:
    batch = GameBatch(Rules(players), GAMES, seed, observation=observation)
    chooser, step, seconds = np.random.default_rng(seed), batch.reset(), 0.0
    for _ in range(steps):
        actions = random_asks(step.action_mask, chooser)
        started = process_time()
        step = batch.step(actions)
        seconds += process_time() - started
    return GAMES * steps / seconds


def evaluate_asks(players: int, seed: int) -> float:
    """A long match, so that the arena's fixed costs do not flatter `play_out`."""
    started = process_time()
    result = evaluate("memory", "memory", players, 20 * GAMES, seed)
    return result.table_asks / (process_time() - started)


@cache
def asks_in_a_game(players: int) -> float:
    """`play_out` returns only books, so its asks are counted as this mean for each game."""
    result = evaluate("memory", "memory", players, 200_000, REPORTING_SEED)
    return result.table_asks / result.games


def play_out_asks(players: int, seed: int, calls: int = 10) -> float:
    rules = Rules(players)
    games = [Game(rules, seed + row) for row in range(GAMES)]
    started = process_time()
    for call in range(calls):
        play_out(games, "memory", seed + call)
    seconds = process_time() - started
    return calls * GAMES * asks_in_a_game(players) / seconds


@cache
def networks(players: int) -> list[Policy]:
    torch.manual_seed(REPORTING_SEED)
    return [RankSharedNetwork(Rules(players), width=32).as_policy() for _ in range(8)]


def steps_against_networks(players: int, seed: int, count: int, steps: int = 8) -> float:
    opponents = Pool(networks(players)[:count]) if count > 1 else networks(players)[0]
    envs = gym.make_vec("GoFish-v0", GAMES, num_players=players, opponents=opponents)
    chooser, (_, info), seconds = np.random.default_rng(seed), envs.reset(seed=seed), 0.0
    for _ in range(steps):
        actions = random_asks(info["action_mask"], chooser)
        started = process_time()
        info = envs.step(actions)[-1]
        seconds += process_time() - started
    return GAMES * steps / seconds


tracked = partial(batch_steps, observation="tracked")
PATHS: dict[str, tuple[Rate, Rate]] = {
    '`"sorted"` v `"tracked"`': (partial(batch_steps, observation="sorted"), tracked),
    '`"history:64"` v `"tracked"`': (partial(batch_steps, observation="history:64"), tracked),
    "`play_out` v `evaluate`": (play_out_asks, evaluate_asks),
    "A `Pool` of eight networks v one network": (
        partial(steps_against_networks, count=8),
        partial(steps_against_networks, count=1),
    ),
}


def compare(path: str, players: int) -> list[object]:
    seeds = [REPORTING_SEED + 10_000 * repeat for repeat in range(REPEATS + 1)]
    runs = [[rate(players, seed) for rate in PATHS[path]] for seed in seeds]
    pairs = np.array(runs[1:])  # The first pair warms both up.
    shown = [f"{rate / 1000:,.1f}k" for rate in median_repeat(pairs)]
    return [path, players, *shown, median_interval(pairs[:, 0] / pairs[:, 1], "{:.2f}")]


def overflows(players: int, bot: str, observation: str) -> str:
    """The percentage of games in which some mover's observation had lost its oldest events."""
    rules, games = Rules(players), 2000
    batch = GameBatch(rules, games, REPORTING_SEED, observation=observation)
    step, playing, lost = batch.reset(), np.ones(games, bool), np.zeros(games, bool)
    while playing.any():
        kinds = read_observation(step.observation, rules, observation)["kind"]
        lost |= playing & (kinds[:, 0] == HELD)
        step = batch.step(batch.choose(bot))
        playing &= ~(step.terminated | step.truncated)
    low, high = binomtest(int(lost.sum()), games).proportion_ci()
    return f"{100 * lost.mean():.1f} ({100 * low:.1f} to {100 * high:.1f})"


if __name__ == "__main__":
    threadpool_limits(1)
    rows = [compare(path, players) for path in PATHS for players in PLAYERS]
    header = ["Path", "Players", "Steps or asks a second", "The other's", "Ratio (95% interval)"]
    publish("results/speed.md", "agent-speed", markdown(header, rows))
    rows = [
        [players, f"`{bot}`", *(overflows(players, bot, each) for each in HISTORIES)]
        for bot in ("memory", "random")
        for players in (2, 4, 6)
    ]
    header = ["Players", "Every seat is", *(f'`"{each}"`' for each in HISTORIES)]
    publish("results/accuracy.md", "overflow", markdown(header, rows))
