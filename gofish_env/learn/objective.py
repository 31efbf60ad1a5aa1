"""Calling a loss on a minibatch: the `Batch` that it gets, and the terms that it returns."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gofish_env.checks import brief
from gofish_env.jit.records import Array
from gofish_env.learn.faults import DIVERGED, blaming
from gofish_env.learn.loss import Batch
from gofish_env.learn.modules import CheckedModule
from gofish_env.learn.rollouts import Rollout

_TYPES = {"action_mask": torch.bool, "action": torch.int64}  # The other columns are floats.
_HUGE = 100_000  # A term is hardly ever so large, unless a masked logit is in it.


class Minibatch(NamedTuple):
    rollout: Rollout
    chosen: Array  # the numbers of some of its moves; for a recurrent network, of its games
    settings: dict[str, Any]  # the fields of a `Batch` that are no tensors


class Objective(NamedTuple):
    loss: Callable[[Any, Batch], Any]
    culprit: str  # what an error blames
    device: str

    def terms(self, network: CheckedModule, minibatch: Minibatch) -> tuple[dict[str, Any], Batch]:
        """The loss's scalar terms by name, and the batch that it was given."""
        rollout, chosen, settings = minibatch
        settings = settings | {"critic": network.critic if network.has_critic else None}
        with blaming(f"{self.culprit} fails"):
            if network.memory_size:
                rollout = rollout.games(chosen)
                rows = np.flatnonzero(rollout.usable)
                logits, values, memories = (each[rows] for each in self._unroll(network, rollout))
                settings["memory"] = network.state_in(memories)
                batch = self._batch(rollout.rows(rows), settings)
                loss = self.loss(_Unrolled(network.module, batch, (logits, values)), batch)
            else:
                batch = self._batch(rollout.rows(chosen), settings)
                loss = self.loss(network.module, batch)
            terms = dict(loss) if isinstance(loss, Mapping) and loss else {"total": loss}
            for name, term in terms.items():
                _check_term(name, term)
            for name, figure in batch.log.items():
                if torch.as_tensor(figure).numel() != 1:
                    raise ValueError(f"batch.log[{name!r}] must be one number, such as a mean")
        return terms, batch

    def _batch(self, moves: dict[str, Array], settings: dict[str, Any]) -> Batch:
        tensors: Any = {
            name: torch.from_numpy(column).to(self.device, _TYPES.get(name, torch.float32))
            for name, column in moves.items()
        }
        return Batch(**tensors, **settings)

    def _unroll(self, network: CheckedModule, rollout: Rollout) -> list[Tensor]:
        """Every step's logits and values, and the memory that it read. Each place has its own."""
        held, steps = torch.tensor(rollout.memories, device=self.device), []
        games = torch.arange(held.shape[1], device=self.device)
        arrays = rollout.moves["observation"], rollout.moves["action_mask"]
        arrays_by_step = *arrays, rollout.places, rollout.real, rollout.ended
        columns = (torch.as_tensor(each, device=self.device) for each in arrays_by_step)
        for observations, masks, places, real, ended in zip(*columns, strict=True):
            before = held[places, games]
            logits, values, after = network(observations.clone(), masks, before)
            held = held.index_put((places, games), after * real[:, None]) * ~ended[:, None]
            steps.append((logits, values, before))
        return list(map(torch.cat, zip(*steps, strict=True)))


def _check_term(name: str, term: object) -> None:
    if not isinstance(term, Tensor) or term.ndim:
        found = (
            f"has the shape {[*term.shape]}" if isinstance(term, Tensor) else f"is {brief(term)}"
        )
        raise ValueError(f"its term {name!r} must be a scalar tensor, such as a mean, but {found}")
    if not term.isfinite():
        advice = f"if it masks logits with -inf, use -1e9; {DIVERGED}"
        raise ValueError(f"its term {name!r} is {term.item()}; {advice}")
    if term.abs() > _HUGE:
        warnings.warn(
            f"the loss's term {name!r} is larger than {_HUGE:,}. If it reads the logits, leave out "
            "the illegal actions, whose logits may be -1e9: use logits[batch.action_mask]",
            stacklevel=1,
        )


class _Unrolled:
    """A recurrent module as a loss gets it. Called with no state, it uses each move's own."""

    __slots__ = "_batch", "_module", "_outputs"

    def __init__(self, module: nn.Module, batch: Batch, outputs: tuple[Tensor, Tensor]) -> None:
        self._module, self._batch, self._outputs = module, batch, outputs

    def __call__(self, observation: Tensor, action_mask: Tensor, state: Any = None) -> Any:
        if state is not None:
            return self._module(observation, action_mask, state)
        if observation is self._batch.observation and action_mask is self._batch.action_mask:
            return self._outputs
        return self._module(observation, action_mask, self._batch.memory)[:2]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)
