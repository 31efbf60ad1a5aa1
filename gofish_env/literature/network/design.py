"""Literature's network.

Sets are interchangeable, and so are the cards of a set, the opponents, and the partners. Every
weight is shared across each of those. So one set of weights fits any table, and partners cannot
agree on a code that rests on the names of cards, such as "ask for your lowest first".
"""

from collections.abc import Mapping
from dataclasses import dataclass

from gofish_env.jit.records import Array
from gofish_env.literature.network import features
from gofish_env.literature.network.layout import feature_layout
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.nets.design import Design, Operations, Tensor

SEAT, SET, CARD = 1, 2, 3  # the axes of a tensor, between the game and the channel


@dataclass(frozen=True)
class SetShared(Design):
    game, encodings, group = "literature", ("summary", "inferred"), 6
    write_features = staticmethod(features.write_features)  # type: ignore[assignment]

    encoding: str = "summary"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.attention or not self.belief:
            raise ValueError("attention and belief shape only Go Fish's network, so leave them out")
        if self.idle_penalty and self.reads_habits:
            raise ValueError('only a network that reads "summary" can have the idle penalty')

    @property
    def reads_habits(self) -> bool:
        return self.encoding == "inferred"

    def fingerprint(self, weights: Mapping[str, Array]) -> object:
        return weights if self.idle_penalty else [weights, "no idle penalty"]

    def inputs(self, rules: Rules) -> list[tuple[int, ...]]:
        team, sets = rules.team_size, rules.num_sets
        return [
            (team, sets, SET_SIZE, features.ASK),
            (1, sets, SET_SIZE, features.CARD),
            (team, sets, 1, features.SEAT),
            (team - 1, sets, 1, features.SEAT),
            (1, sets, 1, features.SET),
            (1, 1, 1, features.TABLE),
            (team, 1, 1, features.HOLDER),
            (rules.num_players - 1, 1, 1, features.TAKER),
            *[(team, sets, SET_SIZE, 1)] * self.idle_penalty,
            *[(1, 1, 1, features.HABITS)] * self.reads_habits,
        ]

    def feature_layout(self, rules: Rules) -> Array:
        return feature_layout(rules, self.encoding, self.idle_penalty)

    def layers(self) -> dict[str, tuple[int, int]]:
        # The more tokens that a layer has, the fewer channels it gets.
        wide, narrow, thin = self.width, self.width // 2, max(self.width // 6, 8)
        layers = {
            "ask": (thin, features.ASK),
            "ask_from_card": (thin, features.CARD),
            "opponent": (narrow, features.SEAT + thin),
            "partner": (narrow, features.SEAT),
            "set": (wide, features.SET),
            "set_from_seats": (wide, 2 * narrow),
            "threat": (narrow, narrow),
            "table": (wide, features.TABLE + 2 * narrow + features.HABITS * self.reads_habits),
            "aim": (narrow, narrow),
            "aim_from_set": (narrow, wide),
            "aim_from_threat": (narrow, narrow),
            "ask_query": (thin, narrow),
            "claim_query": (1, wide),
            "holder": (narrow, features.HOLDER),
            "holder_query": (1, narrow),
            "taker": (narrow, features.TAKER),
            "taker_query": (1, narrow),
            "critic": (2 * wide, 2 * wide),
            "value": (1, 3 * wide),
        }
        for block in range(self.depth):
            layers[f"pool{block}"] = (wide, 2 * wide)
            layers[f"spread{block}"] = layers[f"mix{block}"] = (wide, wide)
        return layers

    def forward(self, ops: Operations, *inputs: Tensor) -> tuple[list[Tensor], Tensor]:
        by_ask, by_card, by_opponent, by_partner, by_set, by_table, *rest = inputs
        by_holder, by_taker, *last = rest
        habits, penalty = (last, []) if self.reads_habits else ([], last)
        dense, relu, pool = ops.dense, ops.relu, ops.pool
        # Upwards: from asks, to each seat in each set, to sets, and to the table.
        asks = relu(dense("ask", by_ask) + dense("ask_from_card", by_card))
        opponents = relu(dense("opponent", by_opponent, pool(asks, CARD)))
        partners = pool(relu(dense("partner", by_partner)), SEAT)
        sets = relu(dense("set", by_set) + dense("set_from_seats", pool(opponents, SEAT), partners))
        threats = relu(dense("threat", pool(opponents, SET, 1 / 4)))  # each opponent as a whole
        pooled = pool(threats, SEAT), pool(partners, SET, 1 / 4)
        table = relu(dense("table", by_table, *pooled, *habits))
        # Residual blocks, in which the sets and the table inform each other.
        for block in range(self.depth):
            table = table + relu(dense(f"pool{block}", table, pool(sets, SET, 1 / 4)))
            sets = sets + relu(dense(f"mix{block}", sets) + dense(f"spread{block}", table))
        # Downwards: a query for each opponent in each set, which scores the asks for its cards.
        targets = dense("aim", opponents) + dense("aim_from_set", sets)
        targets = relu(targets + dense("aim_from_threat", threats))
        ask_logits = ops.dot(asks, dense("ask_query", targets))
        logits = [
            ask_logits + ops.total(*penalty) if self.idle_penalty else ask_logits,
            dense("claim_query", sets),
            dense("holder_query", relu(dense("holder", by_holder))),
            dense("taker_query", relu(dense("taker", by_taker))),
        ]
        total = pool(sets, SET, 1 / 4)
        return logits, dense("value", relu(dense("critic", table, total)), total)
