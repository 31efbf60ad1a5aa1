"""What could corrupt a batch either works or is refused."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

import gofish_env
from gofish_env import GameBatch, Rules


def test_two_threads_that_step_one_batch_take_turns_and_lose_no_card():
    batch = GameBatch(num_games=4000, seed=0, on_illegal="random")
    alone = GameBatch(num_games=4000, seed=0, on_illegal="random")
    batch.reset(), alone.reset()
    actions = np.zeros(4000, int)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(batch.step, [actions] * 60))
    for _ in range(60):
        alone.step(actions)
    np.testing.assert_equal(batch.state(), alone.state())


@pytest.mark.parametrize(
    "tamper",
    [
        lambda array: array.resize((4,), refcheck=False),
        lambda array: array.resize((85, 8), refcheck=False),
        lambda array: array.setflags(write=False),
    ],
)
def test_a_reused_buffer_that_was_changed_in_place_is_replaced(tamper):
    batch, plain = (GameBatch(num_games=8, seed=0, reuse_buffers=reuse) for reuse in (True, False))
    step, _ = batch.reset(), plain.reset()
    actions = step.action_mask.argmax(1)
    tamper(step.observation)
    np.testing.assert_equal(batch.step(actions), plain.step(actions))


def test_too_many_games_to_keep_are_refused_before_memory_is_taken():
    tracemalloc.start()
    with pytest.raises(ValueError, match="too many to keep"):
        GameBatch(Rules(max_asks=100_000), 1_000_000, keep_games=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_the_previous_game_keeps_its_forfeit(tmp_path):
    batch = GameBatch(num_games=1, seed=0, on_illegal="forfeit", keep_games=True)
    batch.step(batch.reset().action_mask.argmin(1))
    envs = gym.make_vec("GoFish-v0", 1, on_illegal="forfeit", keep_games=True, seat=0)
    envs.step(envs.reset(seed=0)[1]["action_mask"].argmin(1))
    envs.step([0])
    for game in batch.game(0, previous=True), envs.game(0, previous=True):
        gofish_env.save_record(game, tmp_path / "game.json")
        assert game.winners == gofish_env.load_record(tmp_path / "game.json").game.winners == (1,)


@pytest.mark.filterwarnings("ignore::gofish_env.IllegalAskWarning")
def test_two_threads_that_step_one_turn_based_game_lose_no_card():
    shared, alone = (gofish_env.env(6) for _ in range(2))
    for seed in range(50):
        shared.reset(seed=seed), alone.reset(seed=seed)
        action = int(alone.last()[0]["action_mask"].argmax())
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(shared.step, [action] * 20))
        for _ in range(20):
            alone.step(action)
        np.testing.assert_equal(shared.state(), alone.state())
