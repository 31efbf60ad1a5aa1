"""The gradient of PPO's loss for a compiled network. `learn.ppo_loss` is the form to read."""

import math
from typing import NamedTuple

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.lanes import LANES, filled, store
from gofish_env.jit.pointers import release
from gofish_env.jit.records import Array, Records
from gofish_env.nets.machine import Instruction, run
from gofish_env.nets.passes import logit_at, read_logits, run_group, scratch
from gofish_env.nets.program import Layout

# What is added up in `sums`. The loss is the first three, each with its weight.
SUMS = "policy_gain", "value_loss", "entropy", "approx_kl", "clip_fraction"


class Moves(NamedTuple):
    """A row for each move. A kernel takes these one by one, as it must take no tuple."""

    observations: Array
    masks: Array
    actions: Array
    log_probs: Array
    advantages: Array
    returns: Array


@kernel
def weight_gradients(
    layouts: Records[Layout],
    forward: Records[Instruction],
    backward: Records[Instruction],
    weights: Array,
    observations: Array,
    masks: Array,
    actions: Array,
    log_probs: Array,
    advantages: Array,
    returns: Array,
    clip: float,
    bonus: float,
    value_weight: float,
    gradients: Array,
    sums: Array,
) -> None:
    """Add to `gradients`, in one pass forward and back over each few moves while in cache."""
    moves = Moves(observations, masks, actions, log_probs, advantages, returns)
    layout = layouts[0]
    block, memory = scratch(2 * layout.size + layout.num_actions)
    outputs, output_grads, logits = memory, memory[layout.size :], memory[2 * layout.size :]
    for first in range(0, len(moves.actions), layout.group):
        run_group(layout, forward, weights, moves.observations[first:], outputs)
        for game in range(layout.group):
            row, at = first + game, layout.values + game * LANES
            store(output_grads, at, filled(0.0))
            for action in range(layout.num_actions):
                store(output_grads, logit_at(layout, game, action), filled(0.0))
            if row < len(moves.actions):
                read_logits(layout, outputs, game, logits)
                slope = _move_gradient(moves, row, clip, bonus, logits, outputs[at], sums)
                output_grads[at] = value_weight * slope
                for action in range(layout.num_actions):
                    output_grads[logit_at(layout, game, action)] = logits[action]
        run(backward, (outputs, output_grads, weights, gradients))
    release(block)


@compiled
def _move_gradient(
    moves: Moves, row: int, clip: float, bonus: float, logits: Array, value: float, sums: Array
) -> float:
    """Replace one move's logits with their gradients. Returns that of its squared error."""
    mask, played, advantage = moves.masks[row], moves.actions[row], moves.advantages[row]
    top_logit, total, entropy = -math.inf, 0.0, 0.0
    for action in range(len(mask)):
        top_logit = logits[action] if mask[action] and logits[action] > top_logit else top_logit
    for action in range(len(mask)):
        if mask[action]:
            weight = math.exp(logits[action] - top_logit)
            total += weight
            entropy -= weight * (logits[action] - top_logit)
    log_sum = top_logit + math.log(total)  # A logit less this is a log-probability.
    entropy = entropy / total + log_sum - top_logit
    log_ratio = logits[played] - log_sum - moves.log_probs[row]
    ratio, limit = math.exp(log_ratio), 1 + clip if advantage > 0 else 1 - clip
    is_clipped = ratio * advantage > limit * advantage
    by_log_prob = 0.0 if is_clipped else ratio * advantage  # the derivative of the policy's gain
    for action in range(len(mask)):
        log_prob = logits[action] - log_sum
        factor = by_log_prob + bonus * (log_prob + entropy)
        logits[action] = math.exp(log_prob) * factor if mask[action] else 0.0
    logits[played] -= by_log_prob
    error: float = value - moves.returns[row]
    gain = limit * advantage if is_clipped else by_log_prob
    parts = gain, 1.0 * error**2, entropy, ratio - 1 - log_ratio, 1.0 * (abs(ratio - 1) > clip)
    for part in range(len(parts)):
        sums[part] += parts[part]
    return 2 * error
