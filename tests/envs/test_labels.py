"""Hidden hands, win shares, and what a policy would play."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import gofish_env
from gofish_env import GameBatch, Policy, Rules, read_observation
from tests.support import some_legal

SMALL = Rules(3, num_ranks=5, hand_size=3)


def test_hidden_hands_start_from_the_observers_own_seat():
    env = gym.make("GoFish-v0", num_players=3, seat=2).unwrapped
    env.reset(seed=0)
    np.testing.assert_equal(env.hidden_hands(), env.game.hands[[2, 0, 1]])
    envs = gym.make_vec("GoFish-v0", 2, num_players=3, seat=2)
    envs.reset(seed=0)
    np.testing.assert_equal(envs.hidden_hands()[0], env.hidden_hands())
    aec = gofish_env.env(3)
    aec.reset(seed=0)
    np.testing.assert_equal(aec.hidden_hands(), aec.game.hands)
    np.testing.assert_equal(aec.hidden_hands("player_1"), aec.game.hands[[1, 2, 0]])


def test_sorted_hidden_hands_tell_what_each_action_would_get():
    batch = GameBatch(Rules(3), 200, seed=0, observation="sorted", keep_games=True)
    step = batch.reset()
    for _ in range(10):
        hands, actions = batch.hidden_hands(), some_legal(*step[:2])
        np.testing.assert_allclose(hands[:, 0], 3 * step.observation[:, :13])
        heard = [len(batch.game(row).history()) for row in range(200)]
        step = batch.step(actions)
        got = [batch.game(row).history()[heard[row]].count for row in range(200)]
        assert got == hands[:, 1:].reshape(200, -1)[np.arange(200), actions].tolist()


def test_the_state_is_read_by_field():
    env = gofish_env.env(3)
    env.reset(seed=0)
    fields = read_observation(env.state(), env.rules, "state")
    np.testing.assert_equal(fields["hands"], env.game.hands)
    assert fields["pond_size"] == env.game.pond_size and fields["known"].shape == (3, 13)


def test_the_last_info_has_the_win_share_under_any_reward():
    env, aec, shares = (
        gym.make("GoFish-v0", rules=SMALL, reward="books"),
        gofish_env.env(rules=SMALL),
        set(),
    )
    for seed in range(30):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, over, _, info = env.step(some_legal(observation, info["action_mask"]))
        winners = env.unwrapped.game.winners
        assert info["win_share"] == (info["seat"] in winners) / len(winners)
        shares.add(info["win_share"])

        aec.reset(seed=seed)
        while not aec.game.over:
            aec.step(aec.last()[0]["action_mask"].argmax())
        expected = [(seat in aec.game.winners) / len(aec.game.winners) for seat in range(3)]
        assert [each["win_share"] for each in aec.infos.values()] == expected
    assert shares == {0, 0.5, 1}


def test_a_game_that_a_time_limit_cuts_is_scored_by_its_books():
    env, shares = gym.make("GoFish-v0", max_episode_steps=12), set()
    for seed in range(20):
        (_, info), cut = env.reset(seed=seed), False
        while not cut:
            *_, cut, info = env.step(info["action_mask"].argmax())
        lead = np.diff(env.unwrapped.game.books[[1 - info["seat"], info["seat"]]]).item()
        assert info["win_share"] == (np.sign(lead) + 1) / 2
        shares.add(info["win_share"])
    assert shares == {0, 0.5, 1}


@pytest.mark.parametrize("observation", ["tracked", "sorted", "history:16"])
def test_choose_gives_the_batchs_own_actions_and_changes_nothing(observation):
    asked, left_alone = (
        GameBatch(Rules(3), 50, 0, observation=observation, keep_games=True) for _ in range(2)
    )
    asked.reset(), left_alone.reset()
    for _ in range(8):
        actions = asked.choose("greedy")
        asked.choose("champion")
        np.testing.assert_equal(asked.choose("greedy"), actions)
        games = [asked.game(row) for row in range(50)]
        np.testing.assert_equal(asked.step(actions), left_alone.step(actions))
        for row, game in enumerate(games):
            ask, hand = asked.game(row).history()[len(game.history())], game.hands[game.current]
            assert hand[ask.rank] == hand.max()


def test_choose_keeps_a_memory_for_each_seat_of_each_game():
    class Counting(Policy):
        memory_size = 1

        def act(self, turns):
            self.counts, self.first = turns.memory[:, 0].copy(), turns.first
            turns.memory += 1
            return turns.sample(turns.action_mask)

    policy, batch, rows = Counting(), GameBatch(SMALL, 20, seed=0), np.arange(20)
    for _ in range(2):
        step, turns = batch.reset(seed=0), np.zeros((20, 3))
        for _ in range(60):
            batch = copy.deepcopy(batch)
            batch.choose(policy)
            actions = batch.choose(policy)
            np.testing.assert_equal(policy.counts, turns[rows, step.seat])
            np.testing.assert_equal(policy.first, turns[rows, step.seat] == 0)
            turns[rows, step.seat] += 1
            step = batch.step(actions)
            turns[step.terminated] = 0


def test_choose_says_what_a_policy_that_reads_the_history_needs():
    batch = GameBatch(num_games=2)
    batch.reset()
    with pytest.raises(ValueError, match="keep_games=True"):
        batch.choose(gofish_env.load_policy(some_legal, observation="history"))


def test_a_sorted_teacher_gets_back_its_own_actions_and_the_batch_still_pickles():
    batch = GameBatch(num_games=64, seed=0, observation="sorted")
    batch.reset()
    assert (batch.choose(lambda observation, mask: 1) == 1).all()
    np.testing.assert_equal(
        pickle.loads(pickle.dumps(batch)).choose("memory"), batch.choose("memory")
    )
