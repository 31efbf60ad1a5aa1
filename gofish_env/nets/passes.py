"""A network's forward pass over a batch of observations, and its move in a step."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np

from gofish_env.engine.definition import definition
from gofish_env.engine.encoding import Encoding, Observer
from gofish_env.engine.roster import NO_ANSWER
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.state import BaseRecord, compiled_rules
from gofish_env.engine.streams import offspring, uniform
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.lanes import LANES
from gofish_env.jit.pointers import allocate, array_at, call_at, copy_record, local_record, release
from gofish_env.jit.records import Array, Records, dtype_of, record_dtype
from gofish_env.nets.design import Design
from gofish_env.nets.machine import INSTRUCTION, Instruction, run
from gofish_env.nets.program import LAYOUT, Layout, Program, features_address
from gofish_env.policies.compiled import Move

SAMPLED = -1.0  # in place of the `tie` of a network that plays its best action


def features_of(design: Design, rules: BaseRules, observations: Array) -> list[Array]:
    """The network's inputs, each with the games along its first axis."""
    shapes = [(len(observations), *shape) for shape in design.inputs(rules)]
    ends, feature_layout = np.cumsum([0, *map(math.prod, shapes)]), design.feature_layout(rules)
    out = np.empty(ends[-1], np.float32)
    _write_all(features_address(type(design)), feature_layout.ctypes.data, observations, out, ends)
    return list(map(np.reshape, np.split(out, ends[1:-1]), shapes))


@kernel
def _write_all(
    write_features: int, feature_layout: int, observations: Array, out: Array, starts: Array
) -> None:
    for game in range(len(observations)):
        call_at(write_features, (feature_layout, observations[game], out, starts, game))


@kernel
def forward_groups(
    layouts: Records[Layout],
    instructions: Records[Instruction],
    weights: Array,
    observations: Array,
    logits: Array,
    values: Array,
) -> None:
    """Write the logits and values of a batch, a group of games at a time."""
    layout = layouts[0]
    block, memory = scratch(layout.size)
    for first in range(0, len(observations), layout.group):
        run_group(layout, instructions, weights, observations[first:], memory)
        for game in range(min(layout.group, len(observations) - first)):
            values[first + game] = memory[layout.values + game * LANES]
            read_logits(layout, memory, game, logits[first + game])
    release(block)


@compiled
def run_group(
    layout: Layout, forward: Records[Instruction], weights: Array, observations: Array, out: Array
) -> None:
    """A group that is short of games is filled up with its first."""
    for game in range(layout.group):
        _write_inputs(layout, observations[game if game < len(observations) else 0], out, game)
    run(forward, (out, out, weights, weights))


@compiled
def _write_inputs(layout: Layout, observation: Array, out: Array, game: int) -> None:
    starts = array_at(layout.inputs, layout.num_inputs, np.int64)
    call_at(layout.write_features, (layout.feature_layout, observation, out, starts, game))


@compiled
def logit_at(layout: Layout, game: int, action: int) -> int:
    places = array_at(layout.logits, layout.group * layout.num_actions, np.int64)
    return int(places[game * layout.num_actions + action])


@compiled
def read_logits(layout: Layout, memory: Array, game: int, logits: Array) -> None:
    for action in range(layout.num_actions):
        logits[action] = memory[logit_at(layout, game, action)]


@compiled
def scratch(size: int) -> tuple[int, Array]:
    """The address to release, and floats that start on a whole vector."""
    block: int = allocate(4 * (size + LANES))
    return block, array_at(block + -block % (4 * LANES), size, np.float32)


class MoveSettings(Protocol):
    """A network's settings as a `Move`: the addresses and lengths of its arrays."""

    layout: int
    instructions: int
    num_instructions: int
    weights: int
    num_weights: int
    rules: int  # those that it plays by, which may be stricter than the game's
    tie: float  # as in `Network`, or SAMPLED


MOVE_SETTINGS = dtype_of(MoveSettings)
_MOST_ACTIONS = 512
_CHOICE = record_dtype(
    ("mask", "i1", (_MOST_ACTIONS,)),
    ("logits", "f4", (_MOST_ACTIONS,)),
    ("cumulative", "f8", (_MOST_ACTIONS,)),
    ("rng", "u8", (1,)),
)


def network_move(
    encoding: Encoding, rules: BaseRules, program: Program, weights: Array, tie: float
) -> Move:
    """`program` is for a group of one game."""
    record, settings = definition(rules).record, np.zeros(1, MOVE_SETTINGS)
    arrays = {
        "layout": program.layout,
        "instructions": program.forward,
        "weights": weights,
        "rules": np.array([compiled_rules(rules)], record["public"]["rules"]),
    }
    for name, array in arrays.items():
        settings[name] = array.ctypes.data
    settings["num_instructions"], settings["num_weights"] = len(program.forward), len(weights)
    settings["tie"] = tie
    pointed_to = *arrays.values(), *program.pointed_to
    return Move(_move_kernel(encoding.show, record), settings, pointed_to)


@cache
def _move_kernel(observer: Observer, record: Any) -> Callable[[BaseRecord, Array, int], int]:
    show, rules = observer.write, record["public"]["rules"]

    def move(game: BaseRecord, log: Array, settings_at: int) -> int:
        settings: MoveSettings = array_at(settings_at, 1, MOVE_SETTINGS)[0]
        layout: Layout = array_at(settings.layout, 1, LAYOUT)[0]
        mover, choice = game.public.current, local_record(_CHOICE)
        block, memory = scratch(layout.size + layout.observation_size)
        restricted = local_record(record)
        copy_record(restricted, game)
        copy_record(restricted.public.rules, array_at(settings.rules, 1, rules)[0])
        show(restricted, log, mover, memory[layout.size :], choice.mask[: layout.num_actions])
        choice.rng[0] = offspring(game.policy_rng, mover)  # the stream that `Turns` would hold
        action = _only_action(choice.mask[: layout.num_actions])
        if action == NO_ANSWER:
            weights = array_at(settings.weights, settings.num_weights, np.float32)
            _write_inputs(layout, memory[layout.size :], memory, 0)
            instructions = array_at(settings.instructions, settings.num_instructions, INSTRUCTION)
            run(instructions, (memory, memory, weights, weights))
            read_logits(layout, memory, 0, choice.logits)
            action = _sample(choice.logits, layout.num_actions, settings.tie, choice)
        release(block)
        return action

    return kernel(move, f"_{observer.name}")


@compiled
def _only_action(mask: Array) -> int:
    """The legal action if there is just one, which saves a forward pass. Otherwise NO_ANSWER."""
    legal, last = 0, 0
    for action in range(len(mask)):
        legal += mask[action]
        last = action if mask[action] else last
    return last if legal == 1 else NO_ANSWER


@compiled
def _sample(logits: Array, count: int, tie: float, choice: Any) -> int:
    """As `Network.act` does. There is NO_ANSWER if the weights have overflowed."""
    top, total = -math.inf, 0.0
    for action in range(count):
        top = logits[action] if choice.mask[action] and logits[action] > top else top
    for action in range(count):
        if choice.mask[action]:
            weight = math.exp(logits[action] - top)
            if tie != SAMPLED and not math.isnan(weight):  # Under argmax, the best share equally.
                weight = 1.0 if weight >= 1 - tie else 0.0
            total += weight
        choice.cumulative[action] = total
    if not total > 0:
        return NO_ANSWER
    pick, chosen = uniform(choice.rng, 0) * total, 0
    for action in range(count):
        chosen += choice.cumulative[action] <= pick
    return chosen
