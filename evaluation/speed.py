"""Our paths beside OpenSpiel's `go_fish`, interleaved in one run. Run it on a quiet machine.

python evaluation/speed.py
"""

import random
from collections.abc import Callable
from functools import cache, partial
from time import perf_counter
from typing import Any

import numpy as np
import pyspiel
from figures import DOCS, REPORTING_SEED, markdown, median_interval, median_repeat, publish
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from shimmy import OpenSpielCompatibilityV0

import gofish_env
from gofish_env import GameBatch, Rules
from gofish_env.storage.files import replacing

REPEATS = 15
PLAYERS = (2, 4, 6)
Rate = Callable[[int, int], float]  # (players, seed) -> asks a second


def aec_loop(env: Any, games: int, seed: int) -> float:
    chance, asks, started = random.Random(seed).random, 0, perf_counter()
    for game in range(games):
        env.reset(seed=seed + game)
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            holder = info if "action_mask" in info else observation
            legal = holder["action_mask"].nonzero()[0].tolist()
            env.step(legal[int(chance() * len(legal))])
            asks += 1
    return asks / (perf_counter() - started)


def our_aec(players: int, seed: int) -> float:
    return aec_loop(gofish_env.env(players), 300, seed)


def shimmy_aec(players: int, seed: int) -> float:
    env = OpenSpielCompatibilityV0(game_name="go_fish", config={"players": players})
    return aec_loop(env, 10, seed)


def batch_steps(players: int, seed: int, games: int, steps: int, threads: int = 1) -> float:
    batch = GameBatch(Rules(players), games, seed, threads=threads)
    chooser, step, seconds = np.random.default_rng(seed), batch.reset(), 0.0
    for _ in range(steps):
        actions = (chooser.random(step.action_mask.shape, np.float32) + step.action_mask).argmax(1)
        started = perf_counter()
        step = batch.step(actions)
        seconds += perf_counter() - started
    return games * steps / seconds


def peer_games(players: int, seed: int, count: int) -> tuple[list[Any], float]:
    """Finished random games, and the time that OpenSpiel's C++ took to play them."""
    game = peer(players)
    bots = [pyspiel.make_uniform_random_bot(seat, seed + seat) for seat in range(players)]
    states, started = [], perf_counter()
    for number in range(count):
        states.append(state := game.new_initial_state())
        pyspiel.evaluate_bots(state, bots, seed + number)
    return states, perf_counter() - started


@cache
def peer(players: int) -> Any:
    return pyspiel.load_game("go_fish", {"players": players})


def pyspiel_loop(players: int, seed: int) -> float:
    """Replays recorded games, so that neither its asks nor its cards cost time to choose."""
    histories = [
        [(move.player >= 0, move.action) for move in state.full_history()]
        for state in peer_games(players, seed, 300)[0]
    ]
    game, started = peer(players), perf_counter()
    for history in histories:
        state = game.new_initial_state()
        for is_ask, action in history:
            if is_ask:
                state.observation_tensor()
                state.legal_actions()
            state.apply_action(action)
    seconds = perf_counter() - started
    return sum(is_ask for history in histories for is_ask, _ in history) / seconds


def our_playouts(players: int, seed: int) -> float:
    started = perf_counter()
    result = gofish_env.evaluate("random", "random", players, games=40_000, seed=seed)
    return result.table_asks / (perf_counter() - started)


def peer_playouts(players: int, seed: int) -> float:
    """In small lots, so that the states stay in cache. Counting and freeing them is not timed."""
    asks, seconds = 0, 0.0
    for lot in range(30):
        states, taken = peer_games(players, seed + 100 * lot, 100)
        asks += sum(move.player >= 0 for state in states for move in state.full_history())
        seconds += taken
    return asks / seconds


large_batch = partial(batch_steps, games=100_000, steps=30)


def two_processes(players: int, seed: int) -> float:
    """The most that this machine's second core can add: two batches that share nothing."""
    return float(sum(Parallel(2)(delayed(large_batch)(players, seed) for _ in range(2))))


# name: (ours, the other side)
PATHS: dict[str, tuple[Rate, Rate]] = {
    "AEC loop v Shimmy": (our_aec, shimmy_aec),
    "GameBatch v pyspiel loop": (partial(batch_steps, games=1024, steps=400), pyspiel_loop),
    "evaluate v evaluate_bots": (our_playouts, peer_playouts),
    "Two threads v one": (partial(large_batch, threads=2), large_batch),
    "Two processes v one": (two_processes, large_batch),
}


def plot(rates: dict[tuple[str, int], Any]) -> None:
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, path in zip(figure.subplots(1, 3, sharey=True), PATHS, strict=False):
        ours, theirs = np.array([np.median(rates[path, players], axis=0) for players in PLAYERS]).T
        places = np.arange(len(PLAYERS))
        bars = axes.bar(places - 0.2, ours, 0.4, color="#1e6b4c", label="gofish_env")
        axes.bar(places + 0.2, theirs, 0.4, color="#aab2bd", label="OpenSpiel")
        ratios = [np.median(np.divide(*rates[path, players].T)) for players in PLAYERS]
        axes.bar_label(bars, [f"{ratio:.3g}x" for ratio in ratios])
        axes.set(title=path, xlabel="players", yscale="log", ylim=(1e3, 5e7))
        axes.set_xticks(places, map(str, PLAYERS))
    figure.axes[0].set_ylabel("asks a second")
    figure.axes[0].legend()
    with replacing(DOCS / "images" / "speed.png") as file:
        figure.savefig(file, format="png", dpi=110)


def main() -> None:
    rates, rows = {}, []
    for path, (ours, theirs) in PATHS.items():
        for players in PLAYERS:
            seeds = [REPORTING_SEED + 10_000 * repeat for repeat in range(REPEATS + 1)]
            runs = [(ours(players, seed), theirs(players, seed)) for seed in seeds]
            rates[path, players] = pairs = np.array(runs[1:])  # The first pair warms both up.
            shown = [f"{rate / 1000:,.1f}k" for rate in median_repeat(pairs)]
            ratio = median_interval(pairs[:, 0] / pairs[:, 1], "{:.3g}")
            rows.append([path, players, *shown, ratio])
    header = ["Path", "Players", "Asks a second", "The other's", "Ratio (95% interval)"]
    publish("results/speed.md", "speed", markdown(header, rows))
    plot(rates)


if __name__ == "__main__":
    main()
