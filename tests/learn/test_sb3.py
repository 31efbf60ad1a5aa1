import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize

from gofish_env import IllegalAskWarning, PolicyError, Rules, evaluate, load_policy
from gofish_env.learn import RankSharedPolicy, make_vec_env
from gofish_env.policies.single_move import turn_in
from tests.support import TABLES, played, some_legal

ID = "gofish_env:GoFish-v0"
SMALL = Rules(3, num_ranks=4, hand_size=2, max_asks=12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_sb3_accepts_every_table(preset, players):
    check_env(gym.make(ID, rules=preset, num_players=players), skip_render_check=False)


@pytest.mark.parametrize("vec_env_cls", [None, SubprocVecEnv])
def test_the_fast_vec_env_equals_sb3s_own_over_single_envs(vec_env_cls):
    options = {"rules": SMALL, "reward": "books"}
    fast = make_vec_env(2, seed=5, **options)
    plain = env_util.make_vec_env(ID, 2, seed=5, env_kwargs=options, vec_env_cls=vec_env_cls)
    observation, ends = fast.reset(), set()
    np.testing.assert_equal(observation, plain.reset())
    for _ in range(60):
        masks = get_action_masks(fast)
        np.testing.assert_equal(masks, get_action_masks(plain))
        actions = some_legal(observation, masks)
        (*ours, infos), (*theirs, plain_infos) = fast.step(actions), plain.step(actions)
        np.testing.assert_equal(ours, theirs)
        observation = ours[0]
        for row in np.flatnonzero(ours[2]):
            for key in "terminal_observation", "TimeLimit.truncated":
                np.testing.assert_equal(infos[row][key], plain_infos[row][key])
            assert [infos[row]["episode"][k] for k in "rl"] == [
                plain_infos[row]["episode"][k] for k in "rl"
            ]
            ends.add(infos[row]["TimeLimit.truncated"])
    plain.close()
    assert ends == {True, False}


def test_masks_hold_under_vec_normalize_and_the_eval_callback():
    def strict():
        return VecNormalize(make_vec_env(4, seed=0, rules=SMALL, on_illegal="raise"))

    callback = MaskableEvalCallback(strict(), eval_freq=16, n_eval_episodes=8, verbose=0)
    MaskablePPO("MlpPolicy", strict(), n_steps=16, n_epochs=1).learn(128, callback)
    assert -0.5 <= callback.last_mean_reward <= 1


@pytest.mark.parametrize(
    ("algorithm", "network", "options", "mode"),
    [
        (PPO, "MlpPolicy", {"n_steps": 256, "n_epochs": 1}, "sampled"),
        (DQN, "MlpPolicy", {"buffer_size": 600}, "argmax"),
        (RecurrentPPO, "MlpLstmPolicy", {"n_steps": 256, "n_epochs": 1}, "sampled"),
    ],
)
def test_an_algorithm_without_masks_trains_is_told_once_and_can_be_scored(
    algorithm, network, options, mode, tmp_path
):
    with pytest.warns(IllegalAskWarning, match="MaskablePPO") as caught:
        model = algorithm(network, gym.make(ID), seed=0, **options).learn(512)
    assert [warning.category for warning in caught].count(IllegalAskWarning) == 1
    model.save(tmp_path / "model.zip")
    live, saved = evaluate(model, games=20), evaluate(tmp_path / "model.zip", games=20)
    assert (saved.hits, saved.illegal_asks, *saved.networks.values()) == (live.hits, 0, mode)
    with pytest.raises(PolicyError, match="made for another table"):
        evaluate(model, num_players=3)


def test_a_recurrent_model_is_played_as_sb3_itself_plays_it():
    model = RecurrentPPO("MlpLstmPolicy", gym.make(ID), policy_kwargs={"n_lstm_layers": 2}, seed=0)
    policy, state, memory = load_policy(model), None, None
    for asks in range(3):
        turns = turn_in(played(Rules(), asks=asks), policy, 0)
        if memory is not None:
            turns.memory, turns.first[0] = memory, False
        policy.act(turns)
        _, state = model.predict(turns.observation, state, turns.first)
        memory = turns.memory
        np.testing.assert_allclose(memory[0], np.ravel(state), atol=1e-6)


def test_the_policy_class_says_when_it_was_given_the_wrong_rules():
    with pytest.raises(ValueError, match="policy_kwargs"):
        MaskablePPO(RankSharedPolicy, make_vec_env(1, num_players=4))


def test_a_zip_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.zip").write_text("hello")
    with pytest.raises(PolicyError, match="as a Stable-Baselines3 model"):
        load_policy(tmp_path / "model.zip")


def test_a_normalised_fast_env_can_be_evaluated_on_sb3s_own_kind():
    plain = VecNormalize(env_util.make_vec_env(ID, env_kwargs={"rules": SMALL}))
    callback = MaskableEvalCallback(plain, eval_freq=16, n_eval_episodes=2, verbose=0)
    fast = VecNormalize(make_vec_env(2, seed=0, rules=SMALL))
    MaskablePPO("MlpPolicy", fast, n_steps=32, n_epochs=1).learn(64, callback)
    assert np.isfinite(callback.last_mean_reward)


def test_a_misspelt_option_of_the_vec_env_is_named():
    with pytest.raises(TypeError, match="did you mean 'opponents'"):
        make_vec_env(2, opponent="random")
