"""The rank-shared network. NumPy and torch run this same function, so they cannot disagree.

Ranks are interchangeable, and so are opponents but for where they sit. Every weight is shared
across both, so one set of weights fits any table.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gofish_env.checks import one_of, true_or_false, whole_number
from gofish_env.game.rules import Rules
from gofish_env.nets.features import INPUTS, Features, Tensor, featurize
from gofish_env.observations.registry import find_encoding


@dataclass(frozen=True)
class Design:
    encoding: str = "tracked"
    width: int = 48
    depth: int = 1
    attention: bool = False
    belief: bool = True

    def __post_init__(self) -> None:
        one_of("observation", self.encoding, INPUTS)
        whole_number("width", self.width, 2, 1024)
        whole_number("depth", self.depth, 1, 16)
        true_or_false("attention", self.attention)
        true_or_false("belief", self.belief)

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's (outputs, inputs)."""
        blank = np.zeros((1, *find_encoding(self.encoding).shape(Rules())), np.float32)
        asks, ranks, opponents, table = map(len, self.features(np, blank, Rules()))
        wide, narrow = self.width, self.width // 2
        layers = {
            "ask": (narrow, asks),
            "ask_from_opponent": (narrow, opponents),
            "rank": (wide, ranks),
            "rank_from_asks": (wide, narrow),
            "table": (wide, table),
            "table_from_opponents": (wide, narrow),
            "opponent": (narrow, narrow),
            "opponent_from_table": (narrow, wide),
            "opponent_query": (narrow, narrow),
            "rank_query": (narrow + 1, wide),
            "rank_value": (1, wide),
            "critic": (2 * wide, 2 * wide),
            "value": (1, 2 * wide),
        }
        for block in range(self.depth):
            layers[f"pool{block}"] = (wide, 2 * wide)
            layers[f"spread{block}"] = layers[f"mix{block}"] = (wide, wide)
            if self.attention:
                layers[f"keys{block}"] = (2 * narrow, wide)
        return layers

    def features(self, xp: Any, observation: Tensor, rules: Rules) -> Features:
        return featurize(xp, observation, rules, self.encoding, self.belief)


class Backend(NamedTuple):
    """The operations that NumPy and torch spell differently."""

    xp: Any
    dense: Callable[[str, Tensor], Tensor]  # a named layer, over the last axis
    relu: Callable[[Tensor], Tensor]
    softmax: Callable[[Tensor], Tensor]


def forward(design: Design, backend: Backend, features: Features) -> tuple[Tensor, Tensor]:
    """Unmasked logits [batch, action], and values [batch]."""
    xp, dense, relu, softmax = backend

    def embed(name: str, planes: Tensor) -> Tensor:
        return dense(name, planes.reshape(len(planes), -1).T).reshape(*planes.shape[1:], -1)

    from_opponent = embed("ask_from_opponent", features.opponents)[:, :, None]
    asks = relu(embed("ask", features.asks) + from_opponent)  # [batch, opponent, rank, narrow]
    opponents = _mean(asks, 2)
    ranks = relu(embed("rank", features.ranks) + dense("rank_from_asks", _mean(asks, 1)))
    table = embed("table", features.table) + dense("table_from_opponents", _mean(opponents, 1))
    table = relu(table)
    for block in range(design.depth):
        table = table + relu(dense(f"pool{block}", xp.concatenate([table, ranks.sum(1) / 4], -1)))
        update = dense(f"mix{block}", ranks) + dense(f"spread{block}", table)[:, None]
        if design.attention:
            keys, half = dense(f"keys{block}", ranks), design.width // 2
            affinity = keys[..., :half] @ keys[..., half:].swapaxes(1, 2)
            update = update + softmax(affinity / half**0.5) @ ranks
        ranks = ranks + relu(update)
    opponents = relu(dense("opponent", opponents) + dense("opponent_from_table", table)[:, None])
    by_rank = dense("rank_query", ranks)[:, None]
    query = by_rank[..., 1:] + dense("opponent_query", opponents)[:, :, None]
    logits = (asks * query).sum(-1) + by_rank[..., 0]
    summary = relu(dense("critic", xp.concatenate([table, ranks.sum(1) / 4], -1)))
    # Each rank is a book to be won, so most of a position's worth is a sum over ranks.
    value = dense("value", summary) + dense("rank_value", ranks).sum(1) / 4
    return logits.reshape(len(logits), -1), value[:, 0]


def _mean(tokens: Tensor, axis: int) -> Tensor:
    # Unlike mean(), this does not make torch divide every element again on the way back.
    count = tokens.shape[axis]
    return tokens.squeeze(axis) if count == 1 else tokens.sum(axis) / count


def numpy_backend(weights: Mapping[str, Tensor]) -> Backend:
    def dense(name: str, inputs: Tensor) -> Tensor:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ weights[f"{name}.weight"].T
        outputs += weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    return Backend(np, dense, lambda values: np.maximum(values, 0, out=values), numpy_softmax)


def numpy_softmax(logits: Tensor) -> Tensor:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)
