"""The network that is being trained: how it plays, its gradient, and its saved state.

It plays and learns in `eval()` mode. PPO divides an action's probability now by its probability
when it was played, and that means nothing if dropout or batch norm come between the two.
"""

import copy
import io
from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import reduce
from types import MethodType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.learn.config import Config
from gofish_env.learn.faults import blaming
from gofish_env.learn.loss import default_loss
from gofish_env.learn.modules import CheckedModule, ModulePolicy
from gofish_env.learn.network import RankSharedNetwork
from gofish_env.learn.objective import Minibatch, Objective
from gofish_env.learn.probes import probe_moves, probe_rollout
from gofish_env.learn.rollouts import Actor
from gofish_env.policies.global_random import global_random

State: TypeAlias = dict[str, Any]  # a `state_dict`
PROBED_PROGRESS = 0.0, 0.25, 0.5, 0.75, 0.99  # A loss may have a schedule.


class Gradient(NamedTuple):
    """Each part is a sum over the moves."""

    flat: Tensor
    moves: int
    figures: dict[str, float]


class Learner:
    """Any torch module. The optimizer moves `weights`: its trainable parameters, as one vector."""

    def __init__(self, module: nn.Module, config: Config, loss: Any, device: str) -> None:
        self.module, self.config, self._device = module, config, device
        self._name = config.network or "built in"
        culprit = f"the loss {config.loss}" if config.loss else f"the network {self._name}"
        self._objective = Objective(loss or default_loss, culprit, device)
        self._left_in_eval = [each for each in module.modules() if not each.training]
        with blaming(f"the network {self._name} fails"):
            self._network = CheckedModule(module).eval().to(device)
            self._network.has_critic = self._has_own_critic()
            self._probe_outputs(self._network)  # Lazy layers get their weights now.
        if any(map(nn.parameter.is_lazy, module.parameters())):  # Only the loss uses some.
            with torch.no_grad():
                self._probe_terms(self._network)
        with blaming(f"the network {self._name} fails"):
            _check_parameters(module)
            self._blank = copy.deepcopy(self._network).cpu()
        self.memory_size, self.has_critic = self._network.memory_size, self._network.has_critic
        self.parameters = _trainable(module)
        self.weights = self._flat(self.parameters)
        for table in config.tables:
            self.policy(self.state(), self._name).check_rules(table.rules)

    def matrices(self) -> list[list[Array]]:
        """The places in `weights` of the matrices that Muon moves, in groups."""
        groups, start = defaultdict(list), 0
        for name, parameter in self.parameters.items():
            if parameter.ndim == 2 and (group := self._muon_group(name, *parameter.shape)):
                groups[group].append(start + np.arange(parameter.numel()).reshape(parameter.shape))
            start += parameter.numel()
        return list(groups.values())

    def actor(self, rules: BaseRules) -> Actor:
        """It serves until the weights next move."""
        self._prepare(rules)

        @torch.no_grad()
        def forward(observations: Array, masks: Array, memories: Array) -> Any:
            inputs = self._copy(observations), self._tensor(masks), self._tensor(memories)
            logits, values, *memory = (each.cpu().numpy() for each in self._network(*inputs))
            return logits, values, memory[0] if memory else memories

        @torch.no_grad()
        def critic(states: Array) -> Array:
            return self._network.critic(self._copy(states)).cpu().numpy()

        return Actor(forward, critic if self.has_critic else None)

    def gradient(self, minibatch: Minibatch) -> Gradient:
        self._prepare(minibatch.settings["rules"])
        terms, batch = self._objective.terms(self._network, minibatch)
        parts = torch.autograd.grad(
            reduce(torch.add, terms.values()), [*self.parameters.values()], materialize_grads=True
        )
        flat = torch.cat([part.to_dense().flatten() for part in parts]).to(self.weights.dtype)
        logged = {f"train/{name}": value for name, value in batch.log.items()}
        if self.config.loss:
            logged |= {f"loss/{name}": term for name, term in terms.items()}
        moves = len(batch.action)
        figures = {name: moves * torch.as_tensor(value).item() for name, value in logged.items()}
        return Gradient(flat * moves, moves, figures)

    def update_statistics(self, minibatch: Minibatch) -> None:
        """Show the module some moves in `train()` mode, for batch norm and other normalisers."""
        self._prepare(minibatch.settings["rules"])
        self._network.train()
        for each in self._left_in_eval:
            each.training = False
        try:
            self._objective.terms(self._network, minibatch)
        finally:
            self._network.eval()

    def state(self) -> State:
        """A copy, on the CPU. A parameter of low precision has that of `weights` in it."""
        self._prepare(self.config.rules)
        state = self.module.state_dict() | self._unflatten(self.weights)
        return {
            name: value.to("cpu", copy=True) if isinstance(value, Tensor) else copy.deepcopy(value)
            for name, value in state.items()
        }

    def restore(self, state: State) -> None:
        self.module.load_state_dict(state)
        self.weights.copy_(self._flat({name: state[name] for name in self.parameters}))

    def policy(self, state: State, name: str) -> Any:
        """A `Network` with these weights, which has `save`."""
        return ModulePolicy(name, self._rebuilt(state), self.config.observation, self.config.rules)

    def probe(self, state: State) -> dict[str, Array]:
        """What the network and the loss compute with these weights, on fixed moves.

        It also refuses a loss that cannot be learned from.
        """
        network = self._rebuilt(state).to(self._device)
        results = self._probe_outputs(network)
        parameters, numbers = _trainable(network.module), list[float]()
        trained_by: dict[str, set[str]] = defaultdict(set)  # each term's parameters
        for name, term in self._probe_terms(network):
            gradients = _gradients(term, parameters)
            trained_by[name] |= gradients.keys()
            numbers += term.item(), sum(each.norm().item() for each in gradients.values())
        for name, trained in trained_by.items():
            if not trained:
                raise ValueError(
                    f"{self._objective.culprit} has no gradient in its term {name!r}; look for "
                    "detach() or no_grad(), and put what is only to be logged in batch.log"
                )
        if network.has_critic:
            self._check_critic_learns(network, set().union(*trained_by.values()))
        return results | {"loss": np.array(numbers)} if self.config.loss else results

    def check_state_is_whole(self) -> None:
        """Refuse a module that has learned something which would not be saved."""
        state = self.state()
        trained = self._probe_outputs(self._network)
        self.restore(state)  # A module may change whenever it runs.
        saved = self._probe_outputs(self._rebuilt(state).to(self._device))
        if not all(np.allclose(trained[x], saved[x], 1e-4, 1e-4, equal_nan=True) for x in saved):
            raise ValueError(
                f"training has changed something in the network {self._name} that its state_dict "
                "lacks, so a saved copy would play otherwise; keep it in a persistent buffer"
            )

    def _check_critic_learns(self, network: CheckedModule, trained: set[str]) -> None:
        """A critic that stayed as it was drawn would make every advantage noise."""
        states = self._copy(probe_moves(self.config.observation, self.config.rules)["state"])
        used = _gradients(network.critic(states).sum(), _trainable(network.module)).keys()
        if not used or used - trained:
            raise ValueError(
                f"{self._objective.culprit} does not train the critic; fit critic(batch.state) to "
                "batch.returns, as ppo_loss does, and look for detach() or no_grad()"
            )

    def _probe_terms(self, network: CheckedModule) -> list[tuple[str, Tensor]]:
        """The loss's terms on fixed moves, at several points of a run."""
        config, terms = self.config, list[tuple[str, Tensor]]()
        rollout = probe_rollout(config.observation, config.rules, network.memory_size)
        settings = {"rules": config.rules, "entropy_weight": config.entropy}
        with global_random(0):
            for progress in PROBED_PROGRESS:
                moves = np.flatnonzero(rollout.usable)
                minibatch = Minibatch(rollout, moves, settings | {"progress": progress})
                terms += self._objective.terms(network, minibatch)[0].items()
        return terms

    @torch.no_grad()
    def _probe_outputs(self, network: CheckedModule) -> dict[str, Array]:
        moves = probe_moves(self.config.observation, self.config.rules)
        legal, outputs = self._tensor(moves["action_mask"] > 0), list[Tensor]()
        memory = [self._tensor(np.zeros((len(legal), network.memory_size), np.float32))]
        with global_random(0):
            for _turn in range(2):  # The second reads the memory that the first one left.
                logits, values, *memory = network(self._copy(moves["observation"]), legal, *memory)
                outputs += logits[legal], values
            results = {"network": torch.cat(outputs)}
            if network.has_critic:
                results["critic"] = network.critic(self._copy(moves["state"]))
        return {name: each.cpu().numpy() for name, each in results.items()}

    def _has_own_critic(self) -> bool:
        """A `critic` that `forward` calls is just a part of that, as it is in CleanRL."""
        critic = getattr(self.module, "critic", None)
        if not isinstance(critic, nn.Module | MethodType):
            return False
        calls = []

        def counted(*arguments: Any, **options: Any) -> Any:
            calls.append(arguments)
            return critic(*arguments, **options)

        vars(self.module)["critic"] = counted  # This hides a method and a layer alike.
        self._probe_outputs(self._network)
        del vars(self.module)["critic"]
        return not calls

    def _muon_group(self, name: str, rows: int, columns: int) -> Hashable:
        layer = self.module.get_submodule(name.rpartition(".")[0])
        if min(rows, columns) == 1 or isinstance(layer, nn.Embedding | nn.EmbeddingBag):
            return None
        return min(rows, columns), max(rows, columns)

    def _rebuilt(self, state: State) -> CheckedModule:
        network = copy.deepcopy(self._blank)
        network.module.load_state_dict(copy.deepcopy(state))
        return network

    def _flat(self, tensors: Mapping[str, Tensor]) -> Tensor:
        flat = torch.cat([each.detach().flatten() for each in tensors.values()])
        return flat.to(self._device, torch.promote_types(flat.dtype, torch.float32))

    def _unflatten(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([each.numel() for each in self.parameters.values()])
        pairs = zip(self.parameters.items(), parts, strict=True)
        return {name: part.view(parameter.shape) for (name, parameter), part in pairs}

    @torch.no_grad()
    def _prepare(self, rules: BaseRules) -> None:
        """Hand the optimizer's weights to the module, and tell a built-in network its table."""
        if isinstance(self.module, RankSharedNetwork):
            self.module.rules = rules
        for name, part in self._unflatten(self.weights).items():
            self.parameters[name].copy_(part)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    def _copy(self, array: Array) -> Tensor:
        """For an input that the module may change in place."""
        return torch.tensor(array, device=self._device)


def _trainable(module: nn.Module) -> dict[str, Tensor]:
    return {name: each for name, each in module.named_parameters() if each.requires_grad}


def _gradients(scalar: Tensor, parameters: dict[str, Tensor]) -> dict[str, Tensor]:
    """By name, for those of the parameters that it depends on."""
    if not scalar.requires_grad:
        return {}
    found = torch.autograd.grad(
        scalar, [*parameters.values()], retain_graph=True, allow_unused=True
    )
    pairs = zip(parameters, found, strict=True)
    return {name: gradient.to_dense() for name, gradient in pairs if gradient is not None}


def _check_parameters(module: nn.Module) -> None:
    if not _trainable(module):
        raise ValueError("it has no parameter to train")
    for name, parameter in module.named_parameters():
        if nn.parameter.is_lazy(parameter):
            raise ValueError(
                f"nothing calls the lazy layer of {name}; give the loss that uses it, or its size"
            )
    torch.save(module.state_dict(), file := io.BytesIO())
    try:
        torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    except Exception:
        raise ValueError("get_extra_state must return tensors and plain values") from None
