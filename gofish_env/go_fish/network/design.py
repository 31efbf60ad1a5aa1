"""The rank-shared network.

Ranks are interchangeable, and so are opponents but for where they sit. Every weight is shared
across both, so one set of weights fits any table.
"""

from dataclasses import dataclass
from operator import add

import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.go_fish.network.features import FEATURE_LAYOUT, write_features
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.nets.design import Design, Operations, Tensor

OPPONENT, RANK = 1, 2  # the axes of a tensor, between the game and the channel
# How many features an encoding gives, and `belief` adds: [ask | rank | opponent | table].
_CHANNELS = {"tracked": (7, 20, 10, 29), "recent": (8, 14, 8, 27), "summary": (15, 28, 16, 35)}
_BELIEF = 4, 3, 0, 1


@dataclass(frozen=True)
class RankShared(Design):
    game, encodings, group = "go_fish", tuple(_CHANNELS), 12
    write_features = staticmethod(write_features)  # type: ignore[assignment]

    @property
    def _has_belief(self) -> bool:
        return self.belief and self.encoding != "recent"

    @property
    def _channels(self) -> list[int]:
        plain = _CHANNELS[self.encoding]
        return list(map(add, plain, _BELIEF) if self._has_belief else plain)

    def inputs(self, rules: Rules) -> list[tuple[int, int, int]]:
        opponents, ranks = rules.num_players - 1, rules.num_ranks
        rows, columns = (opponents, 1, opponents, 1), (ranks, ranks, 1, 1)
        return list(zip(rows, columns, self._channels, strict=True))

    def feature_layout(self, rules: Rules) -> Array:
        table = rules.num_players, rules.num_ranks, rules.book_size, rules.end == "first_out"
        inputs = self.encoding == "recent", self.encoding == "summary", self._has_belief
        (size,) = find_encoding(self.encoding, rules).shape(rules)
        return np.array([(*table, *inputs, size, self._channels)], FEATURE_LAYOUT)

    def layers(self) -> dict[str, tuple[int, int]]:
        asks, ranks, opponents, table = self._channels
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

    def forward(self, ops: Operations, *inputs: Tensor) -> tuple[list[Tensor], Tensor]:
        by_ask, by_rank, by_opponent, by_table = inputs
        dense, relu, pool = ops.dense, ops.relu, ops.pool
        asks = relu(dense("ask", by_ask) + dense("ask_from_opponent", by_opponent))
        opponents = pool(asks, RANK)
        ranks = relu(dense("rank", by_rank) + dense("rank_from_asks", pool(asks, OPPONENT)))
        table = dense("table", by_table) + dense("table_from_opponents", pool(opponents, OPPONENT))
        table = relu(table)
        for block in range(self.depth):
            table = table + relu(dense(f"pool{block}", table, pool(ranks, RANK, 1 / 4)))
            update = dense(f"mix{block}", ranks) + dense(f"spread{block}", table)
            if self.attention:
                halves = slice(self.width // 2), slice(self.width // 2, None)
                queries, keys = (dense(f"keys{block}", ranks, outputs=half) for half in halves)
                update = update + ops.attend(queries, keys, ranks)
            ranks = ranks + relu(update)
        opponents = relu(dense("opponent", opponents) + dense("opponent_from_table", table))
        rank_query = dense("rank_query", ranks, outputs=slice(1, None))
        query = rank_query + dense("opponent_query", opponents)
        logits = ops.dot(asks, query) + dense("rank_query", ranks, outputs=slice(1))
        summary = relu(dense("critic", table, pool(ranks, RANK, 1 / 4)))
        # Each rank is a book to be won, so most of a position's worth is a sum over ranks.
        # It is taken as the mean times their number, which spares a product for each.
        worth = pool(dense("rank_value", pool(ranks, RANK)), RANK, by_rank.shape[RANK] / 4)
        return [logits], dense("value", summary) + worth
