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
import warnings
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from gofish_env.checks import whole_number

CRASH, ILLEGAL = 86, 87  # exit codes
STOP, COMPILING = -1, -2  # the places of two flags in the shared file
_POLICY_ATTRIBUTES = (
    "encoding",
    "memory_size",
    "reads_history",
    "action_selection",
    "names_games",
    "always_offered",
)
_PICKLE_HINT = (
    "A pickle that a script saved looks for its classes in __main__. Define or import each of "
    "them in agent.py, above the line that loads the pickle."
)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # The entry's prints are kept apart from the replies.
    vars(warnings)["formatwarning"] = _format_warning

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    program, shared_file, rules, observation = pickle.load(requests)
    shared = np.memmap(shared_file, np.int64, "r+").data
    threading.Thread(target=_watch_main_thread, args=[shared], daemon=True).start()
    try:
        play, attributes = _load(program, rules, observation)
        reply(attributes)
        while requests.peek(1):
            seed, *request = pickle.load(requests)
            if seed is not None:
                _seed_generators(seed)
            started = time.perf_counter()
            memory, counts = play(shared, *request)
            reply((time.perf_counter() - started, memory, counts))
    except BaseException as error:
        if isinstance(error, AttributeError) and "Can't get attribute" in str(error):
            error.add_note(_PICKLE_HINT)
        traceback.print_exc()
        os._exit(0 if isinstance(error, SystemExit) else CRASH)


def _format_warning(message: Warning | str, *where: Any) -> str:
    """The entrant reads it, so it names no file on the organiser's machine."""
    return f"warning: {message}\n"


def _load(program: Path, rules_text: str, observation: str) -> tuple[Any, dict[str, Any]]:
    """The function that plays a request, and the attributes that the entry's seat must have."""
    agent: Any = _import_agent(program) if program.suffix.lower() == ".py" else program
    if inspect.isfunction(agent) and agent.__code__.co_argcount == 2:
        return partial(_play_function, agent), {"encoding": observation, "is_function": True}

    # A plain function needs none of the compiled code, whose import takes most of a start.
    from gofish_env.engine.rules import resolve_rules
    from gofish_env.policies.fitting import checked_for
    from gofish_env.policies.function import FunctionPolicy
    from gofish_env.policies.loading import load_policy

    rules = resolve_rules(rules_text, None)
    policy = checked_for(load_policy(agent, observation=observation), rules)
    attributes = {name: getattr(policy, name) for name in _POLICY_ATTRIBUTES}
    if type(policy) is FunctionPolicy:
        return partial(_play_function, policy.function), attributes | {"is_function": True}
    return partial(_play_policy, policy, rules), attributes


def _import_agent(file: Path) -> Any:
    """It may import its neighbours by name or relatively, and open files beside it."""
    os.chdir(file.parent)
    sys.path.insert(0, str(file.parent))
    sys.argv, sys.dont_write_bytecode = [str(file)], True
    loader = SourceFileLoader("agent", str(file))
    spec: Any = importlib.util.spec_from_file_location(
        "agent", file, loader=loader, submodule_search_locations=[]
    )
    module = sys.modules["agent"] = importlib.util.module_from_spec(spec)
    # What `python agent.py` pickled looks for its classes in __main__, which is this module.
    globals()["__getattr__"] = partial(getattr, module)
    loader.exec_module(module)
    if not hasattr(module, "agent"):
        raise SystemExit(f"{file.name} must define agent(observation, action_mask)")
    return module.agent


def _play_function(
    function: Callable[[Any, Any], object], shared: Any, observations: Any, masks: Any
) -> tuple[Any, list[Any]]:
    for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
        legal = mask.tolist()  # The entry may change its own copy.
        shared[row] = _legal_action(function(observation, mask), legal)
    return 0, []


def _play_policy(policy: Any, rules: Any, shared: Any, *packed: Any) -> tuple[Any, list[Any]]:
    """Returns the policy's memory, and what it has counted."""
    from gofish_env.engine.actions import checked_actions
    from gofish_env.policies.turns import counts_of, restrict, unpacked

    turns = unpacked(rules, *packed)
    restrict(turns, policy.restrictions)
    masks = turns.action_mask.tolist()
    answer = policy.act(turns)
    try:
        actions = checked_actions(answer, len(turns), rules.num_actions)
    except ValueError as error:
        _exit_illegal(error)
    memory = np.asarray(turns.memory, np.float32).reshape(len(turns), policy.memory_size)
    shared[: len(turns)] = np.array(list(map(_legal_action, actions.tolist(), masks))).data
    return memory, counts_of(turns)


def _legal_action(answer: object, mask: list[int]) -> int:
    try:
        action = whole_number("an action", answer, 0, len(mask) - 1)
    except ValueError as error:
        _exit_illegal(error)
    if not mask[action]:
        _exit_illegal(f"action {action} is masked out; the legal ones were {np.flatnonzero(mask)}")
    return action


def _exit_illegal(reason: object) -> NoReturn:
    print(f"Illegal move: {reason}", file=sys.stderr)
    os._exit(ILLEGAL)


def _seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def _watch_main_thread(shared: Any) -> None:
    """Say when Numba is at work. When told to stop, show where the entry is, and end."""
    main_thread = threading.main_thread().ident or 0
    while not shared[STOP]:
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
