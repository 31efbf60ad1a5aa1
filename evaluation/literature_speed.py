"""Literature for six beside OpenSpiel's Hanabi for five, interleaved in one run, in CPU time.

python evaluation/literature_speed.py
"""

import random
import resource
from collections.abc import Callable
from functools import cache, partial
from time import process_time
from typing import Any

import numpy as np
import pyspiel
from figures import REPORTING_SEED, markdown, median_interval, median_repeat, publish

import gofish_env
from gofish_env.engine.driver import Driver
from gofish_env.engine.streams import scattered_seeds
from gofish_env.literature import Rules
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.loading import load_policy

REPEATS = 15
Rate = Callable[[int], float]  # from a seed to steps a second


@cache
def hanabi() -> Any:
    return pyspiel.load_game("hanabi", {"players": 5})


def hanabi_loop(seed: int) -> float:
    """Replays recorded games, so that neither its moves nor its cards cost time to choose."""
    bots = [pyspiel.make_uniform_random_bot(seat, seed + seat) for seat in range(5)]
    histories = []
    for number in range(300):
        pyspiel.evaluate_bots(state := hanabi().new_initial_state(), bots, seed + number)
        histories.append([(move.player >= 0, move.action) for move in state.full_history()])
    steps, seconds = 0, 0.0
    for history in histories:
        # Its random games are short, so the deal, which would count against it, is not timed.
        state, dealt = hanabi().new_initial_state(), [move for move, _ in history].index(True)
        for _, card in history[:dealt]:
            state.apply_action(card)
        started = process_time()
        for is_move, action in history[dealt:]:
            if is_move:
                state.observation_tensor()
                state.legal_actions()
                steps += 1
            state.apply_action(action)
        seconds += process_time() - started
    return steps / seconds


def batch_steps(seed: int, bot: str | None = None) -> float:
    games, steps = 1024, 300
    batch = gofish_env.GameBatch("literature", games, seed)
    chooser, step, seconds = np.random.default_rng(seed), batch.reset(), 0.0
    for _ in range(steps):
        mask = step.action_mask
        actions = (
            batch.choose(bot) if bot else (chooser.random(mask.shape, np.float32) + mask).argmax(1)
        )
        started = process_time()
        step = batch.step(actions)
        seconds += process_time() - started
    return games * steps / seconds


def aec_loop(seed: int) -> float:
    """It too replays recorded games. Its resets, and the last step of each agent, are timed."""
    env, chooser = gofish_env.env(rules="literature"), random.Random(seed)
    histories: list[list[int | None]] = [[] for _ in range(200)]
    for number, history in enumerate(histories):
        env.reset(seed=seed + number)
        for _ in env.agent_iter():
            legal = env.last()[0]["action_mask"].nonzero()[0].tolist()
            history.append(chooser.choice(legal) if legal else None)
            env.step(history[-1])
    started = process_time()
    for number, history in enumerate(histories):
        env.reset(seed=seed + number)
        for _, action in zip(env.agent_iter(), history, strict=True):
            env.last()
            env.step(action)
    seconds = process_time() - started
    return sum(action is not None for history in histories for action in history) / seconds


def memory_games(seed: int) -> float:
    """Moves are asks, claims and hand-overs. Naming a holder is timed, but is not counted."""
    rules, games, started = Rules(), 2000, process_time()
    driver = Driver(Lineup(rules, games, [checked_for(load_policy("memory"), rules)] * 6))
    driver.reset(scattered_seeds(seed, 0, games))
    seconds, public = process_time() - started, driver.store.games["public"]
    return float((public["num_events"].sum() - 6 * public["scores"].sum()) / seconds)


PATHS: dict[str, Rate] = {
    "`GameBatch`, any legal action": batch_steps,
    "`GameBatch`, the actions of `memory`": partial(batch_steps, bot="memory"),
    "The PettingZoo loop": aec_loop,
    "Whole games of `memory` teams": memory_games,
}


def peak_megabytes() -> float:
    """Of the whole process, so call it first."""
    batch = gofish_env.GameBatch("literature", 100_000, REPORTING_SEED)
    step = batch.reset()
    for _ in range(10):
        step = batch.step(step.action_mask.argmax(axis=1))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main() -> None:
    rows, megabytes = [], peak_megabytes()
    for path, ours in PATHS.items():
        seeds = [REPORTING_SEED + 10_000 * repeat for repeat in range(REPEATS + 1)]
        pairs = np.array([(ours(seed), hanabi_loop(seed)) for seed in seeds])[1:]  # after a warm-up
        shown = [f"{rate / 1000:,.0f}k" for rate in median_repeat(pairs)]
        rows.append([path, *shown, median_interval(pairs[:, 0] / pairs[:, 1], "{:.3g}")])
    table = markdown(["Path", "Steps a second", "Hanabi", "Ratio (95% interval)"], rows)
    memory = f"With a `GameBatch` of 100,000 games, the whole process peaks at {megabytes:.0f} MB."
    publish("results/speed.md", "literature", f"{table}\n\n{memory}")


if __name__ == "__main__":
    main()
