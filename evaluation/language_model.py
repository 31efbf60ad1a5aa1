"""What concurrency gains for a text policy whose calls are slow.

python evaluation/language_model.py
"""

import asyncio
import time

from figures import REPORTING_SEED, median_interval, publish

from gofish_env import evaluate, text_policy

SECONDS_A_CALL, GAMES, REPEATS = 0.05, 32, 6


async def stand_in(prompt: str) -> str:
    await asyncio.sleep(SECONDS_A_CALL)
    return prompt.splitlines()[-1]


def timed(calls_at_once: int, seed: int) -> tuple[object, float]:
    policy, start = text_policy(stand_in, concurrency=calls_at_once), time.perf_counter()
    result = evaluate(policy, "memory", games=GAMES, seed=seed)
    return result, time.perf_counter() - start


if __name__ == "__main__":
    timed(32, 0)  # to compile
    gains = []
    for seed in range(REPORTING_SEED, REPORTING_SEED + REPEATS):
        (alone, slow), (together, fast) = timed(1, seed), timed(32, seed)
        if alone != together:
            raise SystemExit(f"the results differ: {alone}, and {together}")
        gains.append(slow / fast)
    times = median_interval(gains, "{:.1f}")
    figure = f"`concurrency=32` is {times} times as fast as 1, with equal results."
    publish("results/speed.md", "concurrency", figure)
