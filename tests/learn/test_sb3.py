import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack, VecNormalize

from gofish_env import IllegalAskWarning, PolicyError, Rules, evaluate, load_policy
from gofish_env.learn import RankSharedNetwork, RankSharedPolicy, make_vec_env
from gofish_env.policies.single_move import turn_in
from tests.support import TABLES, played, some_legal

ID = "gofish_env:GoFish-v0"
SMALL = Rules(3, num_ranks=4, hand_size=2, max_asks=12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_sb3_accepts_every_table(preset, players):
    check_env(gym.make(ID, rules=preset, num_players=players), skip_render_check=False)


@pytest.mark.parametrize("vec_env_cls", [None, pytest.param(SubprocVecEnv, marks=pytest.mark.slow)])
def test_the_fast_vec_env_equals_sb3s_own_over_single_envs(vec_env_cls):
    options = {"rules": SMALL, "reward": "books"}
    fast = make_vec_env(2, seed=[5, 6], **options)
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
    with pytest.raises(PolicyError, match="made for standard, 2 players, and cannot play"):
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
        envs = make_vec_env(1, num_players=4)
        MaskablePPO(RankSharedPolicy, envs, policy_kwargs={"rules": "standard"})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("policy", ["MlpPolicy", RankSharedPolicy])
@pytest.mark.parametrize("rules", ["pairs,num_players=3", "standard,give=one", "literature"])
def test_a_saved_model_plays_the_rules_that_it_was_trained_on(policy, rules, tmp_path):
    envs = make_vec_env(1, rules=rules, observation="summary")
    MaskablePPO(policy, envs).save(tmp_path / "agent.zip")
    assert evaluate(tmp_path / "agent.zip", games=2).rules == envs.rules


def test_a_zip_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.zip").write_text("hello")
    with pytest.raises(PolicyError, match="it is no zip"):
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


def trained(envs, callback=None, algorithm=MaskablePPO):
    options = {"buffer_size": 64} if algorithm is DQN else {"n_steps": 32, "n_epochs": 1}
    return algorithm("MlpPolicy", envs, seed=0, **options).learn(64, callback)


def logits_of(policy):
    return policy.logits(turn_in(played(Rules(), asks=9), policy, 0))


@pytest.fixture(scope="module")
def normalised():
    return trained(VecNormalize(make_vec_env(2, seed=0), clip_obs=1.5))


def test_a_normalised_model_sees_what_it_saw_in_training_live_or_saved(normalised, tmp_path):
    envs, live = normalised.get_env(), load_policy(normalised)
    seen = envs.normalize_obs(turn_in(played(Rules(), asks=9), live, 0).observation)
    right = normalised.policy.get_distribution(torch.tensor(seen)).distribution.logits.detach()
    normalised.save(tmp_path / "agent")
    envs.save(tmp_path / "other.pkl")
    count = envs.obs_rms.count
    for policy in (
        live,
        load_policy(tmp_path / "agent.zip", vec_normalize=envs),
        load_policy(tmp_path / "agent.zip", vec_normalize=tmp_path / "other.pkl"),
    ):
        np.testing.assert_array_equal(logits_of(pickle.loads(pickle.dumps(policy))), right)
    evaluate(live, games=2)
    assert envs.obs_rms.count == count


def test_a_normalised_model_without_its_statistics_is_refused(normalised, tmp_path):
    normalised.save(path := tmp_path / "agent.zip")
    for model in path, MaskablePPO.load(path), MaskablePPO.load(path, make_vec_env(2)):
        with pytest.raises(PolicyError, match=r"under VecNormalize.*vec_normalize="):
            load_policy(model)


def test_statistics_beside_a_model_count_only_under_its_own_name(normalised, tmp_path):
    normalised.save(path := tmp_path / "agent.zip")
    normalised.get_env().save(tmp_path / "vecnormalize.pkl")
    with pytest.raises(PolicyError, match=r"save them as .*agent_vecnormalize\.pkl"):
        load_policy(path)
    normalised.get_env().save(tmp_path / "agent_vecnormalize.pkl")
    np.testing.assert_array_equal(logits_of(load_policy(path)), logits_of(load_policy(normalised)))


@pytest.mark.filterwarnings("ignore::gofish_env.IllegalAskWarning")
@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_model_whose_rewards_alone_were_normalised_needs_no_statistics(
    algorithm, normalised, tmp_path
):
    model = trained(VecNormalize(make_vec_env(2, seed=0), norm_obs=False), algorithm=algorithm)
    model.save(path := tmp_path / "agent.zip")
    np.testing.assert_array_equal(logits_of(load_policy(path)), logits_of(load_policy(model)))
    with pytest.raises(PolicyError, match="trained on plain observations"):
        load_policy(path, vec_normalize=normalised.get_env())


def test_statistics_that_cannot_be_the_models_are_refused(normalised, tmp_path):
    for given, message in [
        (VecNormalize(make_vec_env(1, rules="pairs")), "made for other observations"),
        (VecNormalize(make_vec_env(1), norm_obs=False), "norm_obs=False"),
        (tmp_path / "missing.pkl", "cannot read"),
        (True, "must be a VecNormalize"),
    ]:
        with pytest.raises(PolicyError, match=message):
            load_policy(normalised, vec_normalize=given)
    with pytest.raises(PolicyError, match="is for a Stable-Baselines3 model"):
        load_policy("champion", vec_normalize=normalised.get_env())


class Unclipped(VecNormalize):
    def normalize_obs(self, seen):
        return seen - self.obs_rms.mean


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda: Unclipped(make_vec_env(2)),
        lambda: VecFrameStack(make_vec_env(2), 2),
        lambda: gym.wrappers.NormalizeObservation(gym.make(ID)),
        lambda: gym.wrappers.TransformObservation(gym.make(ID), lambda seen: seen / 52, None),
    ],
)
def test_a_model_whose_observations_a_wrapper_changed_is_refused(wrapped, tmp_path):
    model = MaskablePPO("MlpPolicy", wrapped()).learn(0)
    model.save(tmp_path / "agent")
    for each in model, tmp_path / "agent.zip":
        with pytest.raises(PolicyError, match="a wrapper must have changed them"):
            load_policy(each, vec_normalize=model.get_vec_normalize_env())


class OwnExtractor(FlattenExtractor):
    def forward(self, observations):
        return observations / 4


def test_a_fingerprint_covers_all_that_decides_the_play_or_is_none(normalised):
    def model(policy="MlpPolicy", **options):
        return MaskablePPO(policy, make_vec_env(1), policy_kwargs=options, seed=0)

    def mark(model, **options):
        return pickle.dumps(load_policy(model, **options).fingerprint())

    for plain in model(), model(RankSharedPolicy), DQN("MlpPolicy", gym.make(ID), buffer_size=1):
        weights = [each.numpy() for each in plain.policy.state_dict().values()]
        np.testing.assert_equal(load_policy(plain).fingerprint(), weights)
    marks = [
        mark(model()),
        mark(model(activation_fn=torch.nn.ReLU)),
        mark(model(activation_fn=lambda: torch.nn.LeakyReLU(0.1))),
        mark(model(activation_fn=lambda: torch.nn.LeakyReLU(0.2))),
        mark(model(), vec_normalize=normalised.get_env()),
        mark(model(), vec_normalize=VecNormalize(make_vec_env(1), clip_obs=1.5)),
    ]
    assert len(set(marks)) == len(marks)
    hooked, patched = model(), model()
    hooked.policy.action_net.register_forward_hook(lambda *arguments: -arguments[-1])
    patched.policy.extract_features = lambda observations: -observations
    subclass = model(type("Mine", (RankSharedPolicy,), {"__module__": __name__}))
    for own in hooked, patched, subclass, model(features_extractor_class=OwnExtractor):
        assert load_policy(own).fingerprint() is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["tracked", "recent"])
@pytest.mark.parametrize("rules", [Rules(4), Rules.preset("pairs", 3), Rules(3, num_ranks=8)])
def test_a_live_stock_model_plays_its_own_table_and_encoding(rules, observation):
    model = MaskablePPO("MlpPolicy", make_vec_env(1, rules=rules, observation=observation))
    assert evaluate(model, games=1).rules == rules
    assert load_policy(model).encoding == observation


def as_loaded_from_release_3(model):
    model.env = None
    del model.observation_space.gofish_rules
    return model


def test_a_model_with_no_rules_on_record_plays_only_given_rules_that_fit_its_spaces(recwarn):
    model = MaskablePPO("MlpPolicy", make_vec_env(1, rules="quick", num_players=3))
    model = as_loaded_from_release_3(model)
    assert evaluate(model, "random", 3, rules="quick", games=1).rules == Rules.preset("quick", 3)
    assert not recwarn and load_policy(model).training_rules is None
    for table in {}, {"rules": "pairs", "num_players": 3}:
        with pytest.raises(PolicyError, match=r"give those that it was trained on.*3 players"):
            evaluate(model, games=1, **table)


@pytest.mark.filterwarnings("ignore::gofish_env.IllegalAskWarning")
def test_a_model_that_keeps_no_sign_of_its_statistics_is_not_taken_to_have_none(tmp_path):
    trained(VecNormalize(make_vec_env(2, seed=0)), algorithm=DQN).save(tmp_path / "agent.zip")
    model = DQN.load(tmp_path / "agent.zip", make_vec_env(2))
    with pytest.raises(PolicyError, match="give its statistics, or False for none"):
        load_policy(model)
    assert not load_policy(model, vec_normalize=False).statistics


def test_a_stock_model_of_a_small_deck_says_which_rules_to_give():
    model = as_loaded_from_release_3(MaskablePPO("MlpPolicy", make_vec_env(1, rules=SMALL)))
    with pytest.raises(PolicyError, match=r"fit .standard, 3 players, num_ranks=4"):
        evaluate(model)


@pytest.mark.parametrize(
    "option",
    [
        {"net_arch": [9]},
        {"activation_fn": torch.nn.ELU},
        {"features_extractor_class": OwnExtractor},
    ],
)
def test_the_policy_class_warns_of_options_that_do_not_shape_it(option):
    with pytest.warns(match=f"{next(iter(option))} does not shape.*design"):
        MaskablePPO(RankSharedPolicy, make_vec_env(1), policy_kwargs=option)


@pytest.mark.filterwarnings("error")
def test_the_policy_class_is_rebuilt_from_its_own_parameters_without_a_warning():
    policy = MaskablePPO(RankSharedPolicy, make_vec_env(1)).policy
    RankSharedPolicy(**policy._get_constructor_parameters())


def test_the_policy_class_warns_when_it_reads_pairs_as_standard_rules():
    with pytest.warns(match=r"as standard, 2 players.*policy_kwargs"):
        envs = make_vec_env(1, rules="pairs")
        model = MaskablePPO(RankSharedPolicy, envs, policy_kwargs={"rules": "standard"})
    assert evaluate(model, games=2).rules == Rules.preset("pairs")


def test_a_bare_network_is_scored_as_its_policy_is():
    network = RankSharedNetwork(Rules(3))
    assert evaluate(network, games=6) == evaluate(network.as_policy(), games=6)


def test_the_vec_env_answers_for_each_game_as_sb3s_own_does():
    envs = make_vec_env(3, seed=0, render_mode="rgb_array")
    envs.reset()
    assert envs.metadata["render_fps"] == gym.make(ID).metadata["render_fps"]
    masks = [method() for method in envs.get_attr("action_masks")]
    np.testing.assert_equal(np.stack(masks), envs.action_masks())
    np.testing.assert_equal(envs.env_method("hidden_hands", indices=2), [envs.hidden_hands()[2]])
    with pytest.raises(ValueError, match="share their opponents"):
        envs.env_method("set_opponents", "greedy", indices=0)
    envs.env_method("set_opponents", "greedy")
    envs.seed(4)
    np.testing.assert_equal(envs.reset(), make_vec_env(3, seed=4, opponents="greedy").reset())


def test_a_scalar_tensor_is_an_action():
    env, twin = gym.make(ID), gym.make(ID)
    mask = torch.from_numpy(env.reset(seed=0)[1]["action_mask"])
    twin.reset(seed=0)
    np.testing.assert_equal(env.step(mask.argmax()), twin.step(int(mask.argmax())))


@pytest.mark.parametrize("observation", ["sorted", "history", "history:40"])
def test_a_saved_model_is_recognised_by_its_encoding(observation, tmp_path):
    envs = make_vec_env(2, observation=observation, num_players=3, rules="pairs")
    MaskablePPO("MlpPolicy", envs, n_steps=32).save(tmp_path / "model.zip")
    assert load_policy(tmp_path / "model.zip").encoding == observation
    result = evaluate(tmp_path / "model.zip", games=6, on_illegal="random", rules=envs.rules)
    assert (result.rules, result.illegal_asks) == (envs.rules, 0)


def test_a_model_that_learned_with_no_mask_gets_none_when_illegal_asks_are_replaced():
    model = PPO("MlpPolicy", gym.make(ID, observation="sorted", on_illegal="random"), seed=0)
    masked = evaluate(model, games=20)
    assert masked.illegal_asks == 0 and "trained without one" in masked.settings["PPO"]["mask"]
    result = evaluate(model, games=20, on_illegal="random")
    assert result.illegal_asks > result.asks / 4


def test_a_stock_models_argmax_is_the_action_that_sb3_predicts():
    model = MaskablePPO("MlpPolicy", make_vec_env(2), n_steps=32, seed=0)

    def predicted(observation, mask):
        return model.predict(observation, deterministic=True, action_masks=mask)[0]

    ours, theirs = (
        evaluate(each, games=60) for each in (load_policy(model, argmax=True), predicted)
    )
    assert (ours.asks, ours.hits) == (theirs.asks, theirs.hits)


def test_a_trained_model_that_is_given_a_new_vec_normalize_is_refused(tmp_path):
    model = MaskablePPO("MlpPolicy", VecNormalize(make_vec_env(2)), n_steps=32, n_epochs=1)
    model.learn(64).save(tmp_path / "model.zip")
    with pytest.raises(PolicyError, match="has a new VecNormalize"):
        load_policy(MaskablePPO.load(tmp_path / "model.zip", VecNormalize(make_vec_env(2))))


@pytest.mark.parametrize("policy", ["MlpPolicy", RankSharedPolicy])
@pytest.mark.parametrize("make", [lambda **o: make_vec_env(2, **o), lambda **o: gym.make(ID, **o)])
def test_a_live_model_plays_the_rules_of_its_environment(policy, make):
    model = MaskablePPO(policy, make(rules="quick"), n_steps=64)
    assert evaluate(model, games=2).rules == Rules.preset("quick")
    with pytest.raises(PolicyError, match="not its `policy`"):
        load_policy(model.policy)


def test_models_seeded_0_and_1_are_dealt_unrelated_games():
    models = [MaskablePPO("MlpPolicy", make_vec_env(64), seed=seed) for seed in (0, 1)]
    first, second = ({row.tobytes() for row in model.env.reset()} for model in models)
    assert not first & second


def test_ars_plays_the_action_that_it_predicts_live_or_saved(tmp_path):
    model = ARS("MlpPolicy", make_vec_env(1), zero_policy=False, seed=0)
    model.save(tmp_path / "agent.zip")
    for policy in map(load_policy, (model, tmp_path / "agent.zip")):
        turns = turn_in(played(Rules(), asks=9), policy, 0)
        assert (
            policy.logits(turns).argmax() == model.predict(turns.observation, deterministic=True)[0]
        )


def test_one_model_answers_each_thread_from_its_own_position(monkeypatch):
    policy = load_policy(PPO("MlpPolicy", make_vec_env(1), seed=0))
    turns = [turn_in(played(Rules(), seed, asks=9), policy, 0) for seed in range(4)]
    alone, distribution = list(map(policy.logits, turns)), policy.module.get_distribution

    def slow(observations):
        found = distribution(observations)
        time.sleep(0.01)
        return found

    monkeypatch.setattr(policy.module, "get_distribution", slow)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_equal(list(threads.map(policy.logits, turns)), alone)


@pytest.mark.parametrize("observation", ["sorted", "history:64"])
def test_a_model_of_literature_trains_beside_partners_and_is_recognised(observation, tmp_path):
    envs = make_vec_env(2, seed=0, rules="literature", partners="memory", observation=observation)
    trained(envs).save(tmp_path / "model.zip")
    assert load_policy(tmp_path / "model.zip").encoding == observation
    result = evaluate(tmp_path / "model.zip", "memory", games=2, rules="literature")
    assert (result.rules, result.illegal_asks) == (envs.rules, 0)
