"""An estimate of the chance that each ask succeeds, from public knowledge and one hand.

Each rank gets a weight, and each unknown card is taken to be one of the ranks open to it, in
proportion to their weights. The weights are rescaled until each rank's expected count matches
its unseen cards (iterative proportional fitting). Cards are treated as independent, and nothing
is read into which ask a player chose, so this is an estimate and not an exact posterior.
"""

from typing import Annotated, Protocol

from gofish_env.engine.state import left_of
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS
from gofish_env.go_fish.state import RANK_SLOTS, PublicRecord
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.records import Array, dtype_of

_ROUNDS = 8
_TINY = 1e-9


class Workspace(Protocol):
    """Room for a bot to work in, since compiled code does not allocate."""

    scores: Annotated[Array, "f8", (MAX_PLAYERS - 1) * MAX_RANKS]  # by action
    unseen: Annotated[Array, "f8", MAX_RANKS]  # cards that the mover cannot place
    weights: Annotated[Array, "f8", MAX_RANKS]
    placed: Annotated[Array, "f8", MAX_RANKS]
    by_age: Annotated[Array, "f8", FULL_DECK + 1]


WORKSPACE = dtype_of(Workspace)


@compiled
def count_unseen(public: PublicRecord, hand: Array, rank: int) -> int:
    """Cards of the rank that the mover cannot place."""
    unseen: int = public.in_play[rank] - hand[rank]
    for places in range(1, public.rules.num_players):
        unseen -= public.known[left_of(public, public.current, places), rank]
    return unseen


@compiled
def count_unknown(public: PublicRecord, seat: int) -> int:
    unknown: int = public.hand_sizes[seat]
    for rank in range(RANK_SLOTS):
        unknown -= public.known[seat, rank]
    return unknown


@compiled
def fit_weights(public: PublicRecord, hand: Array, workspace: Workspace) -> None:
    """Fill the workspace's `weights` by rank, and `scores` with each ask's mean unknown cards."""
    ranks = public.rules.num_ranks
    unseen, weights, placed = workspace.unseen, workspace.weights, workspace.placed
    expected, by_age = workspace.scores, workspace.by_age
    for rank in range(ranks):
        unseen[rank] = weights[rank] = count_unseen(public, hand, rank)
    for _ in range(_ROUNDS):
        total = _TINY
        for rank in range(ranks):
            total += weights[rank]
        for rank in range(ranks):
            placed[rank] = _TINY + public.pond_size * weights[rank] / total
        for places in range(1, public.rules.num_players):
            row = expected[(places - 1) * ranks :]
            _share_out(public, left_of(public, public.current, places), weights, by_age, row)
            for rank in range(ranks):
                placed[rank] += row[rank]
        for rank in range(ranks):
            weights[rank] *= unseen[rank] / placed[rank]
    for places in range(1, public.rules.num_players):
        for rank in range(ranks):
            expected[(places - 1) * ranks + rank] *= unseen[rank] / placed[rank]


@compiled
def _share_out(public: PublicRecord, seat: int, weights: Array, by_age: Array, row: Array) -> None:
    """Split each of the seat's unknown cards among the ranks whose window it is in."""
    unknown = count_unknown(public, seat)
    for age in range(unknown + 1):
        by_age[age] = 0.0
    for rank in range(public.rules.num_ranks):
        window = public.window[seat, rank]
        row[rank] = weights[rank] * public.possible[seat, rank] / max(window, 1)
        by_age[window] += row[rank]
    for age in range(unknown - 1, 0, -1):  # the weight of all ranks open to a card of this age
        by_age[age] += by_age[age + 1]
    by_age[0] = 0.0
    for age in range(1, unknown + 1):  # the share of the cards up to this age, per unit of weight
        by_age[age] = by_age[age - 1] + 1 / (by_age[age] + _TINY)
    for rank in range(public.rules.num_ranks):
        row[rank] *= by_age[public.window[seat, rank]]


@compiled_apart
def write_hit_chances(public: PublicRecord, hand: Array, workspace: Workspace) -> None:
    """Fill `workspace.scores` by action, with 0 for the ranks that the mover does not hold."""
    fit_weights(public, hand, workspace)
    ranks, chances = public.rules.num_ranks, workspace.scores
    for rank in range(ranks):
        unseen = int(workspace.unseen[rank])
        for places in range(1, public.rules.num_players):
            action = (places - 1) * ranks + rank
            target = left_of(public, public.current, places)
            if not hand[rank]:
                chances[action] = 0.0
            elif public.known[target, rank]:
                chances[action] = 1.0
            elif public.rules.book_size == 2:  # No hand holds two, so the mean is the chance.
                chances[action] = min(chances[action], 1.0)
            else:
                chances[action] = _any_among(public.possible[target, rank], unseen, chances[action])


@compiled
def _any_among(cards: int, copies: int, expected: float) -> float:
    """The hypergeometric chance of a copy among the cards, in a pool sized to give this mean."""
    if expected < _TINY:
        return 0.0
    pool = cards * copies / expected
    miss = 1.0
    for copy in range(copies):
        miss *= 1 - cards / max(pool - copy, cards)
    return 1 - miss
