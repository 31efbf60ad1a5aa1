"""The rank-shared network, written once. Torch runs this function, and `program.py` traces it.

Ranks are interchangeable, and so are opponents but for where they sit. Every weight is shared
across both, so one set of weights fits any table.
"""

from typing import Any, Protocol, TypeAlias

from gofish_env.go_fish.network.design import Design, Features

# [game, opponent, rank, channel], with one opponent or one rank where it does not vary over them.
Tensor: TypeAlias = Any
OPPONENT, RANK = 1, 2
ALL = slice(None)


class Operations(Protocol):
    """All that the network is made of, with `+`, which broadcasts."""

    def dense(self, layer: str, *inputs: Tensor, outputs: slice = ALL) -> Tensor:
        """Some outputs of a layer, for these inputs side by side."""

    def relu(self, tensor: Tensor) -> Tensor: ...

    def pool(self, tensor: Tensor, axis: int, scale: float | None = None) -> Tensor:
        """The sum over an axis, times the scale. With None, the mean."""

    def dot(self, first: Tensor, second: Tensor) -> Tensor:
        """Over the channels."""

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """Scaled dot-product attention across the ranks."""


def forward(design: Design, ops: Operations, seen: Features[Tensor]) -> tuple[Tensor, Tensor]:
    """The unmasked logit of each ask, and the value of each game, both with one channel."""
    dense, relu, pool = ops.dense, ops.relu, ops.pool
    asks = relu(dense("ask", seen.asks) + dense("ask_from_opponent", seen.opponents))
    opponents = pool(asks, RANK)
    ranks = relu(dense("rank", seen.ranks) + dense("rank_from_asks", pool(asks, OPPONENT)))
    table = dense("table", seen.table) + dense("table_from_opponents", pool(opponents, OPPONENT))
    table = relu(table)
    for block in range(design.depth):
        table = table + relu(dense(f"pool{block}", table, pool(ranks, RANK, 1 / 4)))
        update = dense(f"mix{block}", ranks) + dense(f"spread{block}", table)
        if design.attention:
            halves = slice(design.width // 2), slice(design.width // 2, None)
            queries, keys = (dense(f"keys{block}", ranks, outputs=half) for half in halves)
            update = update + ops.attend(queries, keys, ranks)
        ranks = ranks + relu(update)
    opponents = relu(dense("opponent", opponents) + dense("opponent_from_table", table))
    query = dense("rank_query", ranks, outputs=slice(1, None)) + dense("opponent_query", opponents)
    logits = ops.dot(asks, query) + dense("rank_query", ranks, outputs=slice(1))
    summary = relu(dense("critic", table, pool(ranks, RANK, 1 / 4)))
    # Each rank is a book to be won, so most of a position's worth is a sum over ranks.
    # It is taken as the mean times their number, which spares a product for each.
    by_rank = pool(dense("rank_value", pool(ranks, RANK)), RANK, seen.ranks.shape[RANK] / 4)
    return logits, dense("value", summary) + by_rank
