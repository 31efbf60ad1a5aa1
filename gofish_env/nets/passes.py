"""A network's forward pass over a batch of observations, and its move in a step."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np

from gofish_env.core.encoding import find_encoding
from gofish_env.core.policies.compiled import NO_ANSWER, Move
from gofish_env.core.streams import offspring, uniform
from gofish_env.go_fish.network.features import write_features
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS
from gofish_env.go_fish.state import GameRecord
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.lanes import LANES
from gofish_env.jit.pointers import allocate, array_at, local_record, release
from gofish_env.jit.records import Array, Records, record_dtype
from gofish_env.nets.machine import INSTRUCTION, Instruction, run
from gofish_env.nets.program import LAYOUT, Layout, Program

GROUP = 12  # Enough games at once to fill the machine's tiles, and few enough to stay in cache.
SAMPLED = -1.0


@kernel
def forward_groups(
    layouts: Records[Layout],
    instructions: Records[Instruction],
    weights: Array,
    observations: Array,
    logits: Array,
    values: Array,
) -> None:
    layout = layouts[0]
    block, memory = scratch(layout.size)
    for first in range(0, len(observations), layout.group):
        run_group(layout, instructions, weights, observations[first:], memory)
        for game in range(min(layout.group, len(observations) - first)):
            values[first + game] = memory[layout.values + game * LANES]
            for action in range(logits.shape[1]):
                token = game * logits.shape[1] + action
                logits[first + game, action] = memory[layout.logits + token * LANES]
    release(block)


@compiled
def run_group(
    layout: Layout, forward: Records[Instruction], weights: Array, observations: Array, out: Array
) -> None:
    """A group that is short of games is filled up with its first."""
    for game in range(layout.group):
        seen = observations[game if game < len(observations) else 0]
        write_features(layout.reading, seen, out, layout.inputs, game)
    run(forward, (out, out, weights, weights))


@compiled
def scratch(size: int) -> tuple[int, Array]:
    """The address to release, and floats that start on a whole vector."""
    block: int = allocate(4 * (size + LANES))
    return block, array_at(block + -block % (4 * LANES), size, np.float32)


class Player(Protocol):
    """A network's settings as a `Move`: the addresses and lengths of its arrays."""

    layout: int
    instructions: int
    num_instructions: int
    weights: int
    num_weights: int
    tie: float  # as in `Network`, or SAMPLED


PLAYER = record_dtype(
    *((name, "i8") for name in ("layout", "instructions", "num_instructions")),
    *((name, "i8") for name in ("weights", "num_weights")),
    ("tie", "f8"),
)
_MOST_ACTIONS = (MAX_PLAYERS - 1) * MAX_RANKS
_CHOICE = record_dtype(
    ("mask", "i1", (_MOST_ACTIONS,)), ("totals", "f8", (_MOST_ACTIONS,)), ("rng", "u8", (1,))
)


def network_move(encoding: str, program: Program, weights: Array, tie: float) -> Move:
    """`program` is for a group of one game."""
    arrays = program.layout, program.forward, weights
    layout, instructions, start = (array.ctypes.data for array in arrays)
    player = layout, instructions, len(program.forward), start, len(weights), tie
    return Move(_move_kernel(encoding), np.array([player], PLAYER), arrays)


@cache
def _move_kernel(encoding: str) -> Callable[[GameRecord, Array, int], int]:
    show = find_encoding(encoding, None).show.write

    def move(game: GameRecord, log: Array, settings: int) -> int:
        player: Player = array_at(settings, 1, PLAYER)[0]
        layout: Layout = array_at(player.layout, 1, LAYOUT)[0]
        how, mover, choice = layout.reading, game.public.current, local_record(_CHOICE)
        block, memory = scratch(layout.size + how.size)
        show(game, log, mover, memory[layout.size :], choice.mask)
        choice.rng[0] = offspring(game.policy_rng, mover)  # the stream that `Turns` would hold
        count = (how.players - 1) * how.ranks
        action = _only_action(choice.mask[:count])
        if action == NO_ANSWER:
            weights = array_at(player.weights, player.num_weights, np.float32)
            write_features(how, memory[layout.size :], memory, layout.inputs, 0)
            instructions = array_at(player.instructions, player.num_instructions, INSTRUCTION)
            run(instructions, (memory, memory, weights, weights))
            action = _draw(memory[layout.logits :], count, player.tie, choice)
        release(block)
        return action

    return kernel(move, f"_{encoding}")


@compiled
def _only_action(mask: Array) -> int:
    legal, last = 0, 0
    for action in range(len(mask)):
        legal += mask[action]
        last = action if mask[action] else last
    return last if legal == 1 else NO_ANSWER


@compiled
def _draw(logits: Array, count: int, tie: float, choice: Any) -> int:
    """As `Network.act` does. There is NO_ANSWER if the weights have overflowed."""
    top, total = -math.inf, 0.0
    for action in range(count):
        top = (
            logits[action * LANES] if choice.mask[action] and logits[action * LANES] > top else top
        )
    for action in range(count):
        if choice.mask[action]:
            weight = math.exp(logits[action * LANES] - top)
            total += weight if tie == SAMPLED or weight != weight else weight >= 1 - tie
        choice.totals[action] = total
    if not total > 0:
        return NO_ANSWER
    pick, chosen = uniform(choice.rng, 0) * total, 0
    for action in range(count):
        chosen += choice.totals[action] <= pick
    return chosen
