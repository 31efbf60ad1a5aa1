"""Advantages, against games that are worked out by hand."""

import numpy as np
import pytest

from gofish_env import Rules
from gofish_env.learn.advantages import estimate_advantages
from gofish_env.learn.opponents import Opponents
from gofish_env.learn.rollouts import Actor, Rollouts, Shape
from gofish_env.learn.settings import resolve_config


def worked(moves, gae_lambda=0.5, discount=1.0):
    """One game's moves, each as (place, value, rewards by place, whether it ended the game)."""
    places, values, rewards, ended = (np.array(each)[:, None] for each in zip(*moves, strict=True))
    found = estimate_advantages(values, places, rewards.astype(float), ended, gae_lambda, discount)
    return found.advantages[:, 0].tolist(), found.is_open[:, 0].tolist(), found.earned[0].tolist()


def test_a_repeat_turn_follows_its_own_seat_and_not_the_next_mover():
    advantages, is_open, _ = worked(
        [
            (0, 0.0, [0, 0], False),  # A hit: 0.25 + 0.5 * 0.375 - 0
            (0, 0.25, [0, 0], False),  # A miss: the -0.5 in between + 0.75 + 0.5 * 0.75 - 0.25
            (1, -0.5, [-0.5, 0.5], False),  # A book: 0.5 - 1.5 + 0.5
            (0, 0.75, [1.5, -1.5], True),  # The win: 1.5 - 0.75
        ]
    )
    assert advantages == [0.4375, 0.375, -0.5, 0.75] and not any(is_open)


def test_a_seat_that_is_out_early_is_credited_with_the_end_of_its_own_game_only():
    advantages, is_open, earned = worked(
        [
            (2, 0.5, [0, 0, 0.25], False),  # Its last move: 0.25 + 1 - 0.5
            (0, 0.0, [0, 0, 0], False),
            (1, 0.0, [-0.5, -0.5, 1], True),
            (2, 9.0, [0, 0, 3], False),  # A new game, which nothing above may see.
            (0, 9.0, [1, 0, 4], False),
        ]
    )
    assert advantages == [0.75, -0.5, -0.5, 0, 0]
    assert is_open == [False, False, False, True, True] and earned == [1, 0, 7]


def test_an_open_move_lends_its_value_to_the_one_before():
    advantages, is_open, _ = worked([(0, 0.25, [0.5], False), (0, 1.0, [8], False)])
    assert advantages == [1.25, 0] and is_open == [False, True]


def test_the_discount_counts_a_seats_own_moves_and_not_those_between():
    moves = [(0, 0.0, [0, 0], False), *[(1, 0.0, [0, 0], False)] * 2, (0, 0.0, [1, -1], True)]
    assert worked(moves, gae_lambda=1, discount=0.5)[0] == [0.5, -0.5, -1, 1]


def rollouts_of(rules, opponent, horizon, value, **settings):
    def forward(observations, masks, memories):
        return np.zeros(masks.shape), np.full(len(observations), value), memories

    config, given = resolve_config(None, {"rules": rules, "opponents": opponent, **settings})
    opponents = Opponents(config, given, None)
    rollouts = Rollouts(config, config.tables[0], opponents, Shape(horizon, 5), 0, 0)

    def collect():
        rollout = rollouts.collect(Actor(forward), 0)
        return rollout.rows(np.flatnonzero(rollout.usable))

    return collect


def test_a_game_that_is_cut_off_is_worth_what_was_left_to_play():
    collect = rollouts_of(Rules(3, max_asks=4), "self", 8, 0.5, reward="win")
    moves = collect()
    assert len(moves["returns"]) == 40 and (moves["returns"] == 0.5).all()


@pytest.mark.parametrize("opponent", ["self", "memory"])
def test_no_move_or_reward_is_lost_between_rollouts(opponent):
    rules, places = Rules(3, num_ranks=5, hand_size=3), 3 if opponent == "self" else 1

    def moves_in(horizon):
        collect = rollouts_of(rules, opponent, horizon, 0.0, gae_lambda=0)
        parts = [collect() for _ in range(120 // horizon)]
        return sorted(
            (observation.tolist(), action.item(), round(value.item(), 5))
            for moves in parts
            for observation, action, value in zip(
                moves["observation"], moves["action"], moves["returns"], strict=True
            )
        )

    whole = moves_in(120)
    assert moves_in(2) == whole and len(whole) >= 5 * (120 - places)
