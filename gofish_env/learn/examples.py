"""Three networks that `--network` can name. Copy one to start your own."""

from math import prod
from typing import Any

import torch
from torch import Tensor, nn

from gofish_env.engine.encoding import encoding_of, read_observation


class MLP(nn.Module):
    """Two layers of 128, made for the "sorted" observation."""

    def __init__(self, observation_space: Any, action_space: Any) -> None:
        super().__init__()
        first = nn.Linear(prod(observation_space.shape), 128)
        self.body = nn.Sequential(nn.Flatten(), first, nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.logits, self.value = nn.Linear(128, action_space.n), nn.Linear(128, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observation)
        return self.logits(hidden), self.value(hidden)[:, 0]


class GRU(nn.Module):
    """Made for "recent". Each rank has a state of its own, and all ranks share the weights."""

    def __init__(
        self, observation_space: Any, action_space: Any, rules: Any, width: int = 16
    ) -> None:
        super().__init__()
        self.ranks = getattr(rules, "num_ranks", 1)  # A game with no ranks gets a plain GRU.
        self.width, places = width, torch.arange(observation_space.shape[0])
        by_rank, shared = places[None], places  # where each rank's facts are, and the rest
        if self.ranks > 1:
            fields = read_observation(places, rules, encoding_of(observation_space.shape, rules))
            ranked = [x for x in fields.values() if x.shape[-1:] == (self.ranks,)]
            by_rank = torch.cat([x.reshape(-1, self.ranks) for x in ranked]).T
            shared = places[~torch.isin(places, by_rank)]
        self.by_rank, self.shared = nn.Buffer(by_rank), nn.Buffer(shared)
        self.rank = nn.Linear(self.by_rank.shape[1], width)
        self.table = nn.Linear(len(self.shared), width)
        self.gru = nn.GRUCell(width, width)
        self.hidden = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.logits = nn.Linear(width, action_space.n // self.ranks)
        self.value = nn.Linear(width, 1)

    def initial_state(self, batch: int) -> Tensor:
        return torch.zeros(batch, self.ranks, self.width)

    def forward(
        self, observation: Tensor, action_mask: Tensor, state: Tensor
    ) -> tuple[Tensor, ...]:
        table = self.table(observation[:, self.shared] / 16)
        inputs = (self.rank(observation[:, self.by_rank]) + table[:, None]).relu()
        state = self.gru(inputs.flatten(0, 1), state.flatten(0, 1)).view_as(inputs)
        hidden = self.hidden(state)  # [batch, rank, width]
        logits = self.logits(hidden).transpose(1, 2).flatten(1)
        return logits, self.value(hidden.mean(1))[:, 0], state


class Transformer(nn.Module):
    """Made for "history". Each action has a token, which attends to the rows of events."""

    def __init__(self, observation_space: Any, action_space: Any, width: int = 32) -> None:
        super().__init__()
        if len(observation_space.shape) != 2:
            raise ValueError('it reads rows of events, as the "history" observation has')
        sizes = torch.tensor(observation_space.high[0]).long() + 1
        self.offsets = nn.Buffer(sizes.cumsum(0) - sizes)  # Each column has its own embeddings.
        self.columns = nn.Embedding(int(sizes.sum()), width)
        self.ages = nn.Embedding(observation_space.shape[0], width)
        self.actions, self.legal = nn.Embedding(action_space.n, width), nn.Embedding(2, width)
        self.event = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width))
        self.layer = nn.TransformerDecoderLayer(width, 2, 2 * width, 0.0, batch_first=True)
        self.logits, self.value = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        is_event = observation[:, :, 0] > 0
        if not torch.compiler.is_exporting():  # Padding is masked, so this only saves time.
            longest = int(is_event.sum(1).max())
            observation, is_event = observation[:, :longest], is_event[:, :longest]
        ages = is_event.sum(1, keepdim=True) - is_event.cumsum(1)
        rows = self.event(self.columns(observation.long() + self.offsets).sum(2) + self.ages(ages))
        actions = self.actions.weight + self.legal(action_mask.long())
        hidden = self.layer(actions, rows, memory_key_padding_mask=~is_event)
        return self.logits(hidden)[:, :, 0], self.value(hidden.mean(1))[:, 0]
