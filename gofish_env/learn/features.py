"""An observation, recast in torch as what the rank-shared network reads.

`nets/features.py` does the same in compiled code, and a test holds the two equal.
"""

import torch
from torch import Tensor

from gofish_env.core.encoding import read_observation
from gofish_env.go_fish.network.design import Design, Features
from gofish_env.go_fish.network.features import FITTING_ROUNDS
from gofish_env.go_fish.observations import summary
from gofish_env.go_fish.rules import Rules


def featurize(design: Design, observation: Tensor, rules: Rules) -> Features[Tensor]:
    seen = read_observation(observation, rules, design.encoding)
    hand, sizes, pond = seen["hand"], seen["hand_sizes"], seen["pond_size"]
    asks: list[Tensor] = []
    ranks = [*_above(hand, 0, 1, 2), hand == rules.book_size - 1, *_above(seen["in_play"], 0, 2)]
    opponents, table = _opponents(seen, rules), _table(seen, rules)
    if design.encoding == "recent":
        for name in ("asked", "denied", "gave", "took"):
            asks += _above(seen[name][:, 1:], 0, 1)
            ranks += _above(seen[name][:, 0], 0, 1)
    else:
        known, possible = seen["known"], seen["possible"]
        unknown = sizes - known.sum(-1)
        openness = possible / unknown.clip(1)[:, :, None]
        elsewhere = known[:, 1:].sum(1)
        unseen = seen["in_play"] - hand - elsewhere
        asks += [*_above(known[:, 1:], 0, 1, 2), *_above(possible[:, 1:], 0, 1), openness[:, 1:]]
        asks.append(possible[:, 1:] / 8)
        ranks += [*_above(known[:, 0], 0, 1, 2), hand > known[:, 0], openness[:, 0]]
        ranks += [*_above(possible[:, 0], 0, 1, 3), *_above(unseen, 0, 1, 2)]
        ranks += _above(elsewhere, 0, 1, 2)
        opponents += [unknown[:, 1:] / 8, unknown[:, 1:] > 0]
        table += [unknown[:, 0] / 8, unknown[:, 1:].sum(1) / 16]
        if design.belief:
            share = _whereabouts(possible[:, 1:], unknown[:, 1:], unseen, pond)
            hit = torch.where(known[:, 1:] > 0, 1.0, 1 - (1 - share).clip(0) ** unseen[:, None])
            best, in_pond = torch.amax(hit, 1), (1 - share.sum(1)) * unseen
            asks += [hit, share * unseen[:, None], hit - best[:, None], hit * (hand > 0)[:, None]]
            ranks += [best, in_pond / 2, 4 * in_pond / pond.clip(1)[:, None]]
            table.append(torch.amax(best * (hand > 0), 1))
    if design.encoding == "summary":
        asking, habits = _asking(seen), _habits(seen)
        asks += [plane[:, 1:] for plane in asking]
        ranks += [plane[:, 0] for plane in asking]
        opponents += [share[:, 1:] for share in habits]
        table += [share[:, 0] for share in habits]
    by_ask, by_rank, by_opponent, by_game = map(_stack, (asks, ranks, opponents, table))
    return Features(by_ask, by_rank[:, None], by_opponent[:, :, None], by_game[:, None, None])


def _asking(seen: dict[str, Tensor]) -> list[Tensor]:
    planes = []
    for name in "asked", "passed_over":
        since = seen[f"since_{name}"]
        planes += [*_above(seen[name], 0, 1), since == 1, (since > 0) * 4 / (since + 3)]
    return planes


def _habits(seen: dict[str, Tensor]) -> list[Tensor]:
    asks, *kinds = (seen[name] for name in summary.HABITS)
    return [asks / (asks + 8), *(count / (asks + 1) for count in kinds)]


def _opponents(seen: dict[str, Tensor], rules: Rules) -> list[Tensor]:
    sizes, books = seen["hand_sizes"][:, 1:], seen["books"]
    places = torch.ones_like(sizes).cumsum(1)
    lead = (books[:, 1:] - books[:, :1]) / 4
    order = [places == 1, places == rules.num_players - 1, places / 5]
    return [sizes / 8, *_above(sizes, 0, 1, 2), lead, *order]


def _table(seen: dict[str, Tensor], rules: Rules) -> list[Tensor]:
    pond, books, size = seen["pond_size"], seen["books"], seen["hand_sizes"][:, 0]
    left = seen["in_play"].sum(1) / rules.book_size
    lead = books[:, 0] - torch.amax(books[:, 1:], 1)
    options = (
        1 / (rules.num_players - 1),
        rules.num_players == 2,
        rules.book_size == 2,
        rules.end == "first_out",
    )
    # Who is to move when the pond runs dry often takes all the books that are left.
    laps = [pond % rules.num_players == remainder for remainder in (0, 1)]
    return [
        *(lap & (pond <= near) for lap in laps for near in (6, 14, rules.deck_size)),
        *(pond / 32, *_above(pond, 0, 1, 2, 3, 5, 7, 11, 15, 23), size / 8, *_above(size, 1, 2)),
        *(left / 13, lead / 4, lead / (left + 1), books[:, 0] / 8),
        *(torch.ones_like(pond) * float(option) for option in options),
    ]


def _whereabouts(possible: Tensor, unknown: Tensor, unseen: Tensor, pond: Tensor) -> Tensor:
    """[batch, opponent, rank]: the chance that a given unseen card of the rank is in that hand."""
    hands, pool = possible, pond[:, None] + 0 * unseen
    for _ in range(FITTING_ROUNDS):
        scale = unseen / (hands.sum(1) + pool + 1e-6)
        hands, pool = hands * scale[:, None], pool * scale
        hands = hands * (unknown / (hands.sum(2) + 1e-6))[:, :, None]
        pool = pool * (pond / (pool.sum(1) + 1e-6))[:, None]
    return hands / (hands.sum(1) + pool + 1e-6)[:, None]


def _above(counts: Tensor, *levels: int) -> list[Tensor]:
    return [counts > level for level in levels]


def _stack(planes: list[Tensor]) -> Tensor:
    return torch.stack([plane.float() for plane in planes]).movedim(0, -1)
