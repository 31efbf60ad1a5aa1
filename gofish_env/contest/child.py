"""The program that runs one seat of one entry. At any failure it prints the cause, and ends.

Requests and replies are pickles on its standard input and output. Actions go into a shared file
one by one, so the contest knows which move a failure came in.
"""

import importlib.util
import inspect
import os
import pickle
import random
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import psutil

from gofish_env.engine.actions import checked_action, checked_actions

CRASH, ILLEGAL = 86, 87  # exit codes
STOP, COMPILING = -1, -2  # the places of two flags in the shared file


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # The entry's prints are kept apart from the replies.
    path, shared_file, contest, rules, observation = pickle.load(requests)
    shared = np.memmap(shared_file, np.int64, "r+").data
    threading.Thread(target=_watch, args=(psutil.Process(contest), shared), daemon=True).start()
    try:
        for reply in _replies(Path(path), rules, observation, requests, shared):
            pickle.dump(reply, replies)
            replies.flush()
    except BaseException as error:
        traceback.print_exc()
        os._exit(0 if isinstance(error, SystemExit) else CRASH)


def _replies(path: Path, rules: Any, observation: str, requests: Any, shared: Any) -> Iterator[Any]:
    """The policy's attributes, and then for each request (seconds, memory, counts)."""
    agent: Any = _imported(path / "agent.py") if path.is_dir() else path
    policy, facts = None, {"encoding": observation, "is_function": True}
    # A plain function needs none of the compiled code, whose import takes most of a start.
    if not inspect.isfunction(agent) or agent.__code__.co_argcount != 2:
        from gofish_env.engine.rules import resolve_rules
        from gofish_env.policies.fitting import checked_for
        from gofish_env.policies.function import FunctionPolicy
        from gofish_env.policies.loading import load_policy
        from gofish_env.policies.turns import counts_of, unpacked

        rules = resolve_rules(rules, None)
        policy = checked_for(load_policy(agent, observation=observation), rules)
        names = "encoding", "memory_size", "reads_history", "remembers_games", "action_selection"
        facts = {name: getattr(policy, name) for name in names}
        facts["names_games"] = getattr(policy, "names_games", False)
        if type(policy) is FunctionPolicy:
            agent, policy, facts["is_function"] = policy.function, None, True
    yield facts
    while requests.peek(1):
        seed, *request = pickle.load(requests)
        if seed is not None:
            _seed_generators(seed)
        started = time.perf_counter()
        if policy is None:
            for row, (seen, mask) in enumerate(zip(*request, strict=True)):
                legal = mask.tolist()  # The entry may change its own copy.
                shared[row] = _checked(agent(seen, mask), legal)
            yield time.perf_counter() - started, 0, []
        else:
            turns = unpacked(rules, *request)
            masks = turns.action_mask.tolist()
            actions = _refusing(checked_actions, policy.act(turns), len(turns), rules.num_actions)
            memory = np.asarray(turns.memory, np.float32).reshape(len(turns), policy.memory_size)
            shared[: len(turns)] = np.array(list(map(_checked, actions.tolist(), masks))).data
            yield time.perf_counter() - started, memory, counts_of(turns)


def _imported(file: Path) -> Any:
    """It may import its neighbours by name or relatively, and open files beside it."""
    os.chdir(file.parent)
    sys.path.insert(0, str(file.parent))
    sys.argv, sys.dont_write_bytecode = [str(file)], True
    spec: Any = importlib.util.spec_from_file_location("agent", file, submodule_search_locations=[])
    module = sys.modules["agent"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, "agent"):
        raise SystemExit("agent.py must define agent(observation, action_mask)")
    return module.agent


def _seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def _checked(answer: object, mask: list[int]) -> int:
    action: int = _refusing(checked_action, answer, len(mask))
    if not mask[action]:
        _refuse(f"action {action} is masked out; the legal ones were {np.flatnonzero(mask)}")
    return action


def _refusing(check: Any, *arguments: object) -> Any:
    try:
        return check(*arguments)
    except ValueError as error:
        _refuse(error)


def _refuse(reason: object) -> NoReturn:
    print(f"Illegal move: {reason}", file=sys.stderr)
    os._exit(ILLEGAL)


def _watch(contest: psutil.Process, shared: Any) -> None:
    """Say when Numba is at work. End when told to, or with the contest, and show where."""
    main_thread = threading.main_thread().ident or 0
    while contest.is_running() and not shared[STOP]:
        stack = traceback.walk_stack(sys._current_frames()[main_thread])
        shared[COMPILING] = any(f.f_globals.get("__package__") == "numba.core" for f, _ in stack)
        time.sleep(0.1)
    try:
        print("It was stopped here (most recent call last):", file=sys.stderr)
        traceback.print_stack(sys._current_frames()[main_thread])
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
