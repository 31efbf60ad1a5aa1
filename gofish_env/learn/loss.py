"""PPO's loss, and the batch that any loss is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

MASKED = -1e9  # the logit of an illegal action. It is finite, so that 0 times it is 0.


@dataclass(kw_only=True)
class Batch:
    """Some of the learner's moves at one table, a row each.

    Attributes:
        observation: [move, ...] What the mover saw.
        action_mask: [move, action] True for each legal action.
        action: [move] The action that it played.
        log_prob: [move] That action's log-probability when it was played.
        advantage: [move] The advantage, normalised over the rollout.
        returns: [move] The target for the value.
        hidden_hands: [move, seat from the mover's own, rank or card] Every hand, as counts in
            the order of the observation. These are labels: never give them to `forward`.
        state: [move, size] Every hand and all that is public, seen from the mover's seat.
            `read_observation(state, rules, "state")` names its parts.
        memory: A recurrent module's state before each move, with its gradient.
        rules: The table's rules.
        progress: The part of the run that is done, from 0 to 1, for schedules.
        clip: The setting of that name.
        entropy_weight: The weight of the entropy bonus, at this point of the run.
        value_weight: The setting of that name.
        critic: The module's `critic`, if it has one.
        log: Put numbers here by name, and their means go to TensorBoard.
    """

    observation: Tensor
    action_mask: Tensor
    action: Tensor
    log_prob: Tensor
    advantage: Tensor
    returns: Tensor
    hidden_hands: Tensor = field(default_factory=Tensor)
    state: Tensor = field(default_factory=Tensor)
    memory: Any = None
    rules: Any = None
    progress: float = 0.0
    clip: float = 0.2
    entropy_weight: float = 0.0
    value_weight: float = 1.0
    critic: Callable[[Tensor], Tensor] | None = None
    log: dict[str, Tensor | float] = field(default_factory=dict)


def ppo_loss(logits: Tensor, value: Tensor, batch: Batch) -> Tensor:
    """Compute PPO's clipped loss, with its value loss and its entropy bonus.

    Args:
        logits: [move, action], with or without the mask.
        value: [move]. If the module has a `critic`, its values are used in place of these.
        batch: The moves.

    Returns:
        The mean loss. Its parts are put in `batch.log`.
    """
    if batch.critic:
        value = batch.critic(batch.state)
    log_probs = logits.float().masked_fill(~batch.action_mask, MASKED).log_softmax(1)
    log_ratio = log_probs.gather(1, batch.action[:, None])[:, 0] - batch.log_prob
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - batch.clip, 1 + batch.clip)
    policy_gain = torch.min(ratio * batch.advantage, clipped * batch.advantage).mean()
    value_loss = (value.reshape_as(batch.returns) - batch.returns).square().mean()
    entropy = -(log_probs.exp() * log_probs).sum(1).mean()

    batch.log.update(policy_gain=policy_gain, value_loss=value_loss, entropy=entropy)
    with torch.no_grad():
        batch.log["approx_kl"] = (ratio - 1 - log_ratio).mean()
        batch.log["clip_fraction"] = (ratio != clipped).float().mean()
    return batch.value_weight * value_loss - policy_gain - batch.entropy_weight * entropy


def default_loss(network: Any, batch: Batch) -> Tensor:
    logits, value = network(batch.observation, batch.action_mask)
    return ppo_loss(logits, value, batch)
