import copy

import gymnasium as gym
import numpy as np
import pytest

from gofish_env import GameBatch, Policy, PolicyError, Pool, Rules, evaluate, load_policy
from tests.support import illegal, some_legal

SMALL = Rules(3, num_ranks=5, hand_size=3)


class Member(Policy):
    """Fails unless its memory is its own. It counts the seats that it has played."""

    def __init__(self, mark, encoding="tracked"):
        self.memory_size, self.encoding, self.seats, self.turns = mark, encoding, 0, 0

    def act(self, turns):
        assert (turns.memory == np.where(turns.first, 0, self.memory_size)[:, None]).all()
        assert turns.observation.ndim == 2 + self.encoding.startswith("history")
        turns.memory[:] = self.memory_size
        self.seats, self.turns = self.seats + turns.first.sum(), self.turns + len(turns)
        return turns.sample(turns.action_mask)


def play(envs, steps, info=None):
    info = info or envs.reset(seed=0)[1]
    for _ in range(steps):
        info = envs.step(info["action_mask"].argmax(1))[-1]
    return info


@pytest.mark.parametrize("through", ["the driver", "its own act"])
def test_each_seat_draws_by_weight_and_keeps_its_member_for_the_game(through):
    often, seldom = Member(1, "sorted"), Member(2, "history:32")
    pool = Pool({often: 3, seldom: 1})
    if through == "the driver":
        play(gym.make_vec("GoFish-v0", 400, rules=SMALL, opponents=pool), 30)
    else:
        batch = GameBatch(SMALL, 400, seed=0, keep_games=True)
        batch.reset()
        for _ in range(40):
            assert not batch.step(batch.choose(pool)).illegal.any()
    assert often.seats / (often.seats + seldom.seats) == pytest.approx(0.75, abs=0.03)


def test_a_pool_of_one_plays_as_its_member_and_a_mix_scores_between():
    alone, pooled = (evaluate(each, "greedy", games=500) for each in ("memory", Pool(["memory"])))
    assert (pooled.hits, pooled.policy) == (alone.hits, "pool(memory)")
    ends = [evaluate(bot, "greedy", 4, 8000).win_share for bot in ("memory", "random")]
    mixed = evaluate(Pool({Pool(["memory", "random"]): 1, "random": 1}), "greedy", 4, 8000)
    assert mixed.win_share == pytest.approx(0.25 * ends[0] + 0.75 * ends[1], abs=0.02)


def test_a_pool_changes_no_deal():
    decks = []
    for opponents in "memory", Pool(["random", "greedy"]):
        env = gym.make("GoFish-v0", opponents=opponents)
        decks.append([env.reset(seed=seed) and env.unwrapped.game.deck for seed in (0, None, None)])
    assert decks[0] == decks[1]


def test_a_members_mishaps_are_counted_and_argmax_reaches_its_networks():
    assert evaluate(Pool([illegal, "memory"]), games=40, on_illegal="random").illegal_asks > 100
    pool = Pool(["champion-v1", "memory"])
    assert evaluate(load_policy(pool, argmax=True), games=4).networks == {pool.name: "argmax"}
    assert pool.members[0].action_selection == "sampled"


def test_its_fingerprint_covers_the_weights_and_needs_every_members():
    assert Pool(["memory", some_legal]).fingerprint() is None
    assert str(Pool({"memory": 1, "random": 2}).fingerprint()) != str(
        Pool(["memory", "random"]).fingerprint()
    )


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([], "at least one member"),
        ("memory", "takes a list"),
        ({"memory": -1}, "weight of 'memory'"),
        ({"memory": float("nan")}, "weight of 'memory'"),
        (["memroy"], "unknown policy"),
    ],
)
def test_a_bad_pool_is_refused(members, message):
    with pytest.raises(PolicyError, match=message):
        Pool(members)


def test_new_opponents_take_over_at_each_games_next_deal():
    old, new = Member(1), Member(2, "history")
    envs = gym.make_vec("GoFish-v0", 50, opponents=old, autoreset_mode="SameStep")
    info = play(envs, 3)
    envs.set_opponents(new)
    turns, info = old.turns, play(envs, 3, info)
    assert old.turns > turns and new.turns == 0
    info = play(envs, 60, info)
    turns, twin = old.turns, copy.deepcopy(envs)
    np.testing.assert_equal(*(play(each, 5, info)["action_mask"] for each in (twin, envs)))
    assert old.turns == turns and old.seats <= 50 <= new.seats


def test_a_long_curriculum_holds_only_the_opponents_still_in_play():
    env = gym.make("GoFish-v0").unwrapped
    for _ in range(50):
        env.set_opponents("greedy")
        env.reset(seed=0)
    assert len(env._core.driver.lineup.roster) <= 3
    with pytest.raises(PolicyError, match="unknown policy"):
        env.set_opponents("nobody")
    np.testing.assert_equal(
        env.reset(seed=1), gym.make("GoFish-v0", opponents="greedy").reset(seed=1)
    )


def test_a_plain_function_is_shown_the_same_in_a_pool_as_outside_it():
    shapes = []

    def spy(observation, mask):
        shapes.append(observation.shape)
        return mask.argmax()

    fixed = Pool([load_policy(spy)])
    for opponents in spy, Pool([spy]), Pool([Pool([spy])]), fixed:
        shapes.clear()
        gym.make("GoFish-v0", observation="history:16", opponents=opponents, seat=1).reset(seed=0)
        assert set(shapes) == {(85,) if opponents is fixed else (16, 6)}
