"""`forgetful`: a bot for a beginner. It knows its hand, the table, and only the latest asks."""

from collections.abc import Sequence

import numpy as np

from gofish_env.jit.records import Array
from gofish_env.literature.actions import action_starts
from gofish_env.literature.events import Event
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.view import View
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns

ASKS_IN_MIND = 8  # the latest among those for the sets that it holds
_ASKED_IN_SET = 2.0  # how much likelier a seat is to hold a card, if it has asked in that set
_PATIENCE = 12  # its own misses in a row in one set, after which it takes the set for its team's
_SURE = 0.999


class ForgetfulBot(Policy):
    """It never reads the package's deductions, since those are made from the whole history."""

    reads_history = True

    def __init__(self, name: str) -> None:
        self.name = name

    def fingerprint(self) -> object:
        return ["literature", "forgetful"]

    def act(self, turns: Turns) -> Array:
        return turns.sample(self.probabilities(turns))

    def probabilities(self, turns: Turns) -> Array:
        rows = zip(turns.views, turns.histories, turns.action_mask, strict=True)
        worths = np.array(
            [np.where(mask, _worths(view, past), -np.inf) for view, past, mask in rows]
        )
        best = np.isclose(worths, worths.max(axis=1, keepdims=True))
        return np.asarray(best / best.sum(axis=1, keepdims=True))


def _worths(view: View, history: Sequence[Event]) -> Array:
    """[action]. An ask is worth its chance of a hit, and a claim 2 if it wants to make it."""
    rules, worths = view.rules, np.zeros(view.rules.num_actions)
    claims, holders, hand_overs = action_starts(rules)
    chances = _chances(view, history)
    ours = chances[0::2].reshape(rules.team_size, -1, SET_SIZE)  # [teammate, set, place]
    if view.claiming is not None:
        worths[holders:hand_overs] = ours[:, view.claiming, view.named.index(None)]
        return worths
    chance_right = ours.max(axis=0).prod(axis=1)
    is_wanted = chance_right > _SURE
    if view.offer is None:
        held = view.hand.reshape(-1, SET_SIZE).any(axis=1)
        is_ours = ours.sum(axis=0).min(axis=1) > _SURE
        is_wanted |= held & (is_ours | (_misses(view, history) >= _PATIENCE))
    worths[:claims] = chances[1::2].ravel()
    worths[claims:holders] = np.where(is_wanted, 2, -1) + chance_right / 2
    return worths


def _chances(view: View, history: Sequence[Event]) -> Array:
    """[row, card]: where it thinks that each card is."""
    held = set((np.flatnonzero(view.hand) // SET_SIZE).tolist())
    asks = [each for each in history if each.card is not None and each.card // SET_SIZE in held]
    weights = np.tile(view.hand_sizes[:, None], view.rules.num_cards).astype(float)
    for ask in asks[-ASKS_IN_MIND:]:
        assert ask.card is not None and ask.target is not None
        asker, target = ask.seat - view.seat, ask.target - view.seat
        weights[asker].reshape(-1, SET_SIZE)[ask.card // SET_SIZE] *= _ASKED_IN_SET
        if ask.hit:
            weights[:, ask.card], weights[asker, ask.card] = 0, 1
        else:
            weights[[asker, target], ask.card] = 0
    weights[:, view.hand], weights[0] = 0, view.hand
    return np.asarray(weights / np.maximum(weights.sum(axis=0), 1e-9))


def _misses(view: View, history: Sequence[Event]) -> Array:
    """[set]: how often it has missed there, since anyone took a card of the set."""
    misses = np.zeros(view.rules.num_sets, int)
    for ask in history:
        if ask.card is not None:
            set_ = ask.card // SET_SIZE
            misses[set_] = 0 if ask.hit else misses[set_] + (ask.seat == view.seat)
    return misses
