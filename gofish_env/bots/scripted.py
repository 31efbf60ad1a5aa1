"""The scripted bots. Each scores every legal ask, and plays one of the best at random.

They are given the table and the mover's hand, and nothing else.
"""

from enum import IntEnum

import numpy as np

from gofish_env.bots.belief import write_hit_chances
from gofish_env.bots.workspace import Workspace
from gofish_env.game.actions import count_actions
from gofish_env.game.compiling import compiled, compiled_apart, kernel
from gofish_env.game.play import may_ask, seats_with_cards
from gofish_env.game.rules import MAX_RANKS, SUITS
from gofish_env.game.state import RANK_SLOTS, Array, PublicRecord, left_of
from gofish_env.game.streams import below, uniform

ILLEGAL = -np.inf
TIE = 1e-6  # Scores this close are equal, whatever order their sums were taken in.
DISCRETION = 0.75  # What `discreet` would pay, in expected cards, to give nothing away.


class Style(IntEnum):
    """Bots are picked by number, because a function as an argument defeats Numba's cache."""

    NOT_SCRIPTED = 0
    RANDOM = 1
    GREEDY = 2
    MEMORY = 3
    BELIEF = 4
    DISCREET = 5


@compiled
def scripted_action(
    style: int,
    recall: float,
    public: PublicRecord,
    hand: Array,
    policy_rng: Array,
    workspace: Workspace,
) -> int:
    """The bot's ask. `luck` is the mover's stream."""
    if style == Style.RANDOM:
        return _random_action(public, hand, policy_rng)
    write_scores(style, recall, public, hand, policy_rng, workspace)
    return pick_best(workspace.scores[: count_actions(public)], policy_rng)


@compiled_apart
def write_scores(
    style: int,
    recall: float,
    public: PublicRecord,
    hand: Array,
    policy_rng: Array,
    workspace: Workspace,
) -> None:
    ranks = public.rules.num_ranks
    if style >= Style.BELIEF:
        write_hit_chances(public, hand, workspace)
    for places in range(1, public.rules.num_players):
        target = left_of(public, public.current, places)
        row = workspace.scores[(places - 1) * ranks :]
        for rank in range(ranks):
            if not may_ask(public, hand, target, rank):
                row[rank] = ILLEGAL
            elif style == Style.RANDOM:
                row[rank] = 0
            elif style >= Style.BELIEF:
                row[rank] = _belief_score(style, public, hand, rank, row[rank])
            elif style == Style.MEMORY and (recall == 1 or uniform(policy_rng, 0) < recall):
                row[rank] = hand[rank] + SUITS * _verdict(public, target, rank)
            else:
                row[rank] = hand[rank]


@compiled
def _verdict(public: PublicRecord, target: int, rank: int) -> int:
    """1 for an ask known to succeed, -1 for one known to fail, otherwise 0."""
    if public.known[target, rank]:
        return 1
    return 0 if public.possible[target, rank] else -1


@compiled
def _belief_score(style: int, public: PublicRecord, hand: Array, rank: int, chance: float) -> float:
    score: float = chance * hand[rank]
    if style == Style.DISCREET and public.pond_size and public.known[public.current, rank]:
        return score + DISCRETION
    return score


@compiled
def pick_best(scores: Array, policy_rng: Array) -> int:
    best = ILLEGAL
    for action in range(len(scores)):
        best = max(best, scores[action])
    ties = 0
    for action in range(len(scores)):
        ties += scores[action] > best - TIE
    pick, seen, choice = below(policy_rng, 0, ties), 0, 0
    for action in range(len(scores)):
        seen += scores[action] > best - TIE
        choice += seen <= pick
    return choice


@compiled
def _random_action(public: PublicRecord, hand: Array, policy_rng: Array) -> int:
    """A uniform legal ask: a rank and a target, counted out with no branch to mispredict."""
    held = 0
    for rank in range(RANK_SLOTS):
        held += hand[rank] > 0
    pick, seen, rank = below(policy_rng, 0, held), 0, 0
    for candidate in range(MAX_RANKS):
        seen += hand[candidate] > 0
        rank += seen <= pick
    pick, seen, others_skipped = below(policy_rng, 0, seats_with_cards(public) - 1), 0, 0
    for places in range(1, public.rules.num_players):
        seen += public.hand_sizes[left_of(public, public.current, places)] > 0
        others_skipped += seen <= pick
    return int(others_skipped * public.rules.num_ranks + rank)


@kernel
def score_asks(
    style: int, recall: float, publics: Array, hands: Array, policy_rng: Array, workspace: Array
) -> None:
    for row in range(len(publics)):
        write_scores(style, recall, publics[row], hands[row], policy_rng[row:], workspace[row])


@kernel
def estimate_hits(publics: Array, hands: Array, workspace: Array) -> None:
    for row in range(len(publics)):
        write_hit_chances(publics[row], hands[row], workspace[row])
