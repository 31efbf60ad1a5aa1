import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from gofish_env import IllegalAskWarning, PolicyError, Rules
from tests.support import A, K, illegal, position, some_legal


def make(**options):
    return gym.make("gofish_env:GoFish-v0", **options)


def test_the_learner_sits_in_a_random_seat_unless_given_one():
    env = make(num_players=4)
    env.reset(seed=0)
    assert np.bincount([env.reset()[1]["seat"] for _ in range(1000)]).min() > 210
    assert make(num_players=4, seat=2).reset()[1]["seat"] == 2


def test_a_list_of_opponents_sits_from_the_learners_left():
    seats = []

    def spy(observation, mask):
        seats.append(env.unwrapped.game.current)
        return some_legal(observation, mask)

    env = make(num_players=3, seat=0, opponents=["random", spy])
    observation, info = env.reset(seed=0)
    for _ in range(10):
        observation, *_, info = env.step(some_legal(observation, info["action_mask"]))
    assert set(seats) == {2}
    with pytest.raises(PolicyError, match="a list of 2, not a list of 1"):
        make(num_players=3, opponents=["random"])


def test_a_book_made_on_an_opponents_turn_reaches_the_learner():
    game = position("A K 2", "K K K", pond="5 6 7")
    env = make(rules=game.rules, seat=0, reward="books")
    env.reset(seed=0, options={"deck": game.deck})
    assert env.step(A)[1] == -1.0


def test_a_game_that_ends_before_the_learners_first_move_is_dealt_again():
    env = make(rules=Rules(4, hand_size=1, end="first_out"), seat=3)
    for seed in range(50):
        env.reset(seed=seed)
        assert (env.unwrapped.game.over, env.unwrapped.game.current) == (False, 3)
    with pytest.raises(ValueError, match="never start"):
        make(rules=Rules(max_asks=1), seat=1).reset()
    game = position("A", "A", end="first_out")
    with pytest.raises(ValueError, match="this deal ends the game"):
        make(rules=game.rules, seat=1).reset(options={"deck": game.deck})


def test_a_step_after_the_end_asks_for_a_reset():
    game = position("A 2", "K Q")
    env = make(rules=game.rules, seat=0, on_illegal="forfeit")
    env.reset(options={"deck": game.deck})
    assert env.step(K)[1:4] == (-1.0, True, False)
    with pytest.raises(ResetNeeded):
        env.step(A)


def test_the_mask_is_found_under_wrappers():
    env = gym.wrappers.FrameStackObservation(gym.wrappers.NormalizeObservation(make()), 2)
    _, info = env.reset(seed=0)
    assert (env.get_wrapper_attr("action_masks")() == info["action_mask"]).all()


def test_an_agent_that_ignores_the_mask_is_told_once():
    env = make()
    _, info = env.reset(seed=0)
    with pytest.warns(IllegalAskWarning, match="MaskablePPO") as caught:
        for _ in range(400):
            _, _, forfeited, _, info = env.step(illegal(None, info["action_mask"]))
            if forfeited:
                _, info = env.reset()
    assert len(caught) == 1


def test_record_video_writes_a_film(tmp_path):
    pytest.importorskip("moviepy")
    short = make(rules=Rules(max_asks=6), render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(short, str(tmp_path / "films"))
    (observation, info), over = env.reset(seed=0), False
    while not over:
        observation, *_, over, info = env.step(some_legal(observation, info["action_mask"]))
    env.close()
    assert next(tmp_path.glob("films/*.mp4")).stat().st_size > 5000
