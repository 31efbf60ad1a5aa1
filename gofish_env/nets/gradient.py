"""The gradient of PPO's loss, in one pass forward and back over each few moves while in cache.

`learn/backends.py` states the loss in torch, and a test holds this to what torch derives.
"""

import math

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.lanes import LANES, filled, store
from gofish_env.jit.pointers import release
from gofish_env.jit.records import Array, Records
from gofish_env.nets.machine import Instruction, run
from gofish_env.nets.passes import run_group, scratch
from gofish_env.nets.program import Layout

GAIN, ERROR, ENTROPY = range(3)  # the parts of the loss


@kernel
def ppo_gradient(
    layouts: Records[Layout],
    forward: Records[Instruction],
    backward: Records[Instruction],
    weights: Array,
    observations: Array,
    masks: Array,
    actions: Array,
    log_chances: Array,
    advantages: Array,
    returns: Array,
    clip: float,
    bonus: float,
    gradients: Array,
    sums: Array,
) -> None:
    """Add up, over the moves, the gradient of `error - gain - bonus * entropy`, and those three."""
    layout = layouts[0]
    block, memory = scratch(2 * layout.size)
    outputs, by_output = memory[: layout.size], memory[layout.size :]
    for first in range(0, len(observations), layout.group):
        run_group(layout, forward, weights, observations[first:], outputs)
        for game in range(layout.group):
            row, value = first + game, layout.values + game * LANES
            logits = layout.logits + game * masks.shape[1] * LANES
            store(by_output, value, filled(0.0))
            for action in range(masks.shape[1]):
                store(by_output, logits + action * LANES, filled(0.0))
            if row < len(observations):
                error = outputs[value] - returns[row]
                by_output[value] = 2 * error
                sums[ERROR] += error * error
                move = masks[row], actions[row], log_chances[row], advantages[row]
                _by_logit(move, clip, bonus, outputs[logits:], by_output[logits:], sums)
        run(backward, (outputs, by_output, weights, gradients))
    release(block)


@compiled
def _by_logit(
    move: tuple[Array, int, float, float],
    clip: float,
    bonus: float,
    logits: Array,
    out: Array,
    sums: Array,
) -> None:
    """The gradient of one move's loss by each logit. Both are a vector apart."""
    mask, played, log_chance, advantage = move
    top, total, entropy = -math.inf, 0.0, 0.0
    for action in range(len(mask)):
        top = logits[action * LANES] if mask[action] and logits[action * LANES] > top else top
    for action in range(len(mask)):
        if mask[action]:
            out[action * LANES] = math.exp(logits[action * LANES] - top)
            total += out[action * LANES]
    offset = top + math.log(total)  # A logit less this is a log-probability.
    for action in range(len(mask)):
        entropy -= out[action * LANES] / total * (logits[action * LANES] - offset)
    ratio = math.exp(logits[played * LANES] - offset - log_chance)
    limit = 1 + clip if advantage > 0 else 1 - clip
    is_clipped = ratio * advantage > limit * advantage
    pull = 0.0 if is_clipped else ratio * advantage
    for action in range(len(mask)):
        surprise = logits[action * LANES] - offset + entropy
        out[action * LANES] *= (pull + bonus * surprise) / total
    out[played * LANES] -= pull
    sums[GAIN] += limit * advantage if is_clipped else pull
    sums[ENTROPY] += entropy
