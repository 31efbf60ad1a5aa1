"""A small language model on the CPU, and what concurrency gains. Name one part, or none for both.

pip install torch transformers
python evaluation/language_model.py [concurrency] [model]

The model's transcript is kept in runs/, so a run that is stopped goes on where it was.
"""

import asyncio
import sys
import time
from collections.abc import Callable
from typing import Any

from figures import REPORTING_SEED, ROOT, markdown, median_interval, publish, share

from gofish_env import evaluate, text_policy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MATCH: Any = {"opponents": "memory", "games": 16, "seed": REPORTING_SEED, "rules": "quick"}
LONGEST_REPLY = 32  # tokens
SECONDS_A_CALL, STAND_INS_GAMES, REPEATS = 0.05, 32, 6


def concurrency() -> str:
    async def stand_in(prompt: str) -> str:
        await asyncio.sleep(SECONDS_A_CALL)
        return prompt.splitlines()[-1]

    def timed(calls_at_once: int, seed: int) -> tuple[object, float]:
        policy, start = text_policy(stand_in, concurrency=calls_at_once), time.perf_counter()
        result = evaluate(policy, "memory", games=STAND_INS_GAMES, seed=seed)
        return result, time.perf_counter() - start

    timed(32, 0)  # to compile
    gains = []
    for seed in range(REPORTING_SEED, REPORTING_SEED + REPEATS):
        (alone, slow), (together, fast) = timed(1, seed), timed(32, seed)
        if alone != together:
            raise SystemExit(f"the results differ: {alone}, and {together}")
        gains.append(slow / fast)
    times = median_interval(gains, "{:.1f}")
    return f"`concurrency=32` is {times} times as fast as 1, with equal results."


def local_model() -> Callable[[list[str]], list[str]]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)

    def replies(prompts: list[str]) -> list[str]:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        given = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
        )
        # Left to go on, this model recites the whole list of legal asks.
        stop = {"stop_strings": "\n", "tokenizer": tokenizer}
        written = network.generate(**given, **stop, max_new_tokens=LONGEST_REPLY, do_sample=False)
        new = written[:, given["input_ids"].shape[1] :]
        return list(tokenizer.batch_decode(new, skip_special_tokens=True))

    return replies


def model() -> str:
    transcript = ROOT / "runs" / "language-model.jsonl"
    player = text_policy(
        local_model(), MODEL, 1, prompt="notes", batch_size=8, transcript=transcript
    )
    rows = []
    for result in evaluate(player, **MATCH), evaluate("random", **MATCH):
        faults = result.unreadable_replies, result.illegal_asks, result.random_fallbacks
        rows.append([f"`{result.policy}`", share(result), result.calls, *faults])
    header = ["Policy", "Win share (%)", "Calls", "Unreadable", "Illegal", "Random fallbacks"]
    return markdown(header, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (concurrency, model)}
    for name in sys.argv[1:] or parts:
        publish("results/language-models.md", name, parts[name]())
