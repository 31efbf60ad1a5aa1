"""Who plays with whom in a study, on which deals, and in what order."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from gofish_env.web.table_state import Options

_Policies = Annotated[str | tuple[str, ...], Meta(description="a policy in quotes, or a list")]


class Condition(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """In a study's file, one policy stands for a list of it. A `Design` names each seat's."""

    name: Annotated[str, Meta(min_length=1, max_length=100, description="a short name in quotes")]
    opponents: _Policies
    partners: _Policies = ()
    people: Annotated[Literal[1, 2], Meta(description="1 or 2")] = 1


class Design(msgspec.Struct, frozen=True):
    """All that must stay the same once a participant has begun."""

    rules: str
    deals: tuple[int, ...]  # the seed of each participant's first game, second game, and so on
    conditions: tuple[Condition, ...]
    options: Options
    highest_rating: int

    @property
    def group_size(self) -> int:
        """The participants of a group have one sequence, so that they can meet in it."""
        return max(condition.people for condition in self.conditions)

    def condition(self, group: int, position: int) -> Condition:
        """Each round has every condition once, and takes the next of the balanced orders."""
        orders = balanced_orders(len(self.conditions))
        round_, place = divmod(position, len(self.conditions))
        return self.conditions[orders[(group + round_) % len(orders)][place]]


def balanced_orders(count: int) -> list[list[int]]:
    """Williams's design: each number is equally often in each place, and just after each other."""
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    orders = [[(number + shift) % count for number in zigzag] for shift in range(count)]
    return orders + [order[::-1] for order in orders] * (count % 2)
