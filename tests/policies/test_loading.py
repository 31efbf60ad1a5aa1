import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gofish_env
from gofish_env import Policy, PolicyError, Rules, evaluate, load_policy
from gofish_env.policies.single_move import turn_in
from tests.support import SAMPLES, played, python, some_legal

SAMPLE = SAMPLES / "policy-v1.npz"
CHAMPION = Path(gofish_env.__file__).parent / "go_fish" / "network" / "champion-v0.npz"


class FirstLegal(Policy):
    def act(self, turns):
        return turns.action_mask.argmax(axis=1)


class TurnCounter(Policy):
    memory_size = 2

    def __init__(self):
        self.turns = 0

    def act(self, turns):
        seats = np.array([view.seat for view in turns.views])
        count, owner = turns.memory.T
        assert ((count == 0) == turns.first).all() and (owner == seats)[~turns.first].all()
        turns.memory[:] = np.stack([count + 1, seats], axis=1)
        self.turns += len(turns)
        self.longest = max(getattr(self, "longest", 0), count.max())
        return turns.sample(turns.action_mask)


def test_a_function_a_class_and_their_import_paths_all_load():
    by_path = evaluate("tests.support:some_legal", games=50)
    assert by_path.win_share == evaluate(some_legal, games=50).win_share
    assert by_path.policy == "tests.support:some_legal"
    assert isinstance(load_policy("tests.policies.test_loading:FirstLegal"), FirstLegal)


def test_a_function_is_shown_the_encoding_that_it_asks_for():
    sizes = set()

    def spy(observation, mask):
        sizes.add(observation.shape)
        return mask.argmax()

    evaluate(load_policy(spy, observation="recent"), games=2)
    assert sizes == {(137,)}


def test_each_seat_of_each_game_has_a_memory_of_its_own():
    policy = TurnCounter()
    result = evaluate(policy, policy, 3, games=60)
    assert policy.turns == result.table_asks and policy.longest > 10


def test_memory_starts_afresh_when_an_environment_deals_again():
    import gymnasium as gym

    policy = TurnCounter()
    rules = Rules(3, num_ranks=4, hand_size=2, max_asks=10)
    envs = gym.make_vec("GoFish-v0", 5, rules=rules, opponents=policy, autoreset_mode="SameStep")
    _, info = envs.reset(seed=0)
    for _ in range(50):
        *_, info = envs.step(info["action_mask"].argmax(1))
    assert 2 < policy.longest < 10


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("memry", "unknown policy 'memry' .did you mean 'memory'..; choose from random, greedy"),
        ("memory-v1", "unknown policy"),
        ("runs/nope", "there is no policy file or finished run at 'runs/nope'"),
        ("memory:3", "takes no setting"),
        ("forgetful:2", "recall must be from 0 to 1"),
        ("forgetful:nan", "recall must be from 0 to 1"),
        ("search:lots", "budget must be a whole number"),
        ("missing.npz", "there is no policy file missing.npz"),
        ("~no_such_user/x.npz", "there is no home folder ~no_such_user"),
        pytest.param("x" * 5000 + ".npz", "there is no policy file", id="too long"),
        ("no_such_module:policy", "No module named 'no_such_module'"),
        ("math:nothing", "has no attribute 'nothing'"),
        ("math:pi", "math:pi is not a policy"),
        (None, "None is not a policy"),
    ],
)
def test_what_is_no_policy_is_refused_with_the_reason(policy, message):
    with pytest.raises(PolicyError, match=message):
        load_policy(policy)


def test_the_stored_sample_policy_still_gives_its_probabilities():
    policy = load_policy(SAMPLE)
    chances = policy.probabilities(turn_in(played(Rules(3), asks=12), policy, 0))[0]
    assert chances[chances > 0][:4] == pytest.approx([0.0438, 0.0466, 0.0575, 0.0578], abs=1e-4)
    assert evaluate(policy, games=3).rules == Rules(3)


def test_a_policy_at_another_table_than_its_own_is_warned_of():
    with pytest.warns(UserWarning, match="trained on standard, 3 players"):
        evaluate(SAMPLE, num_players=2, games=2)


def test_the_report_says_whether_a_network_was_sampled():
    best = load_policy("champion", argmax=True)
    assert evaluate(best, "champion-v0", games=2).networks == {
        "champion-v1": "argmax",
        "champion-v0": "sampled",
    }


def restamped(arrays, **changes):
    arrays["about"] = np.array(json.dumps(json.loads(str(arrays["about"])) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda arrays: restamped(arrays, version=99), "needs a newer gofish_env"),
        (lambda arrays: restamped(arrays, encoding="raw"), "reads the observation .*not 'raw'"),
        (lambda arrays: restamped(arrays, width=10**9), "width must be"),
        (lambda arrays: arrays.pop("about"), "'about' is missing"),
        (lambda arrays: arrays.pop("value.bias"), "'value.bias' is missing"),
        (lambda arrays: arrays.update({"ask.bias": np.zeros(9)}), "'ask.bias' must be"),
        (lambda arrays: arrays["ask.weight"].fill(np.nan), "finite floats"),
        (lambda arrays: arrays.update(extra=np.array([print])), "allow_pickle=False"),
    ],
)
def test_a_damaged_policy_file_names_its_fault(damage, message, tmp_path):
    arrays = dict(np.load(SAMPLE))
    damage(arrays)
    np.savez(tmp_path / "policy.npz", **arrays)
    with pytest.raises(PolicyError, match=message):
        load_policy(tmp_path / "policy.npz")


@pytest.mark.parametrize("length", [0, 3, 2000])
def test_a_cut_off_policy_file_is_refused(length, tmp_path):
    (tmp_path / "policy.npz").write_bytes(SAMPLE.read_bytes()[:length])
    with pytest.raises(PolicyError, match=r"not a readable \.npz"):
        load_policy(tmp_path)


def test_the_champion_is_frozen_and_small():
    assert hashlib.sha256(CHAMPION.read_bytes()).hexdigest().startswith("c524d47897a1bab2")
    assert CHAMPION.stat().st_size < 2_000_000


def test_the_champion_beats_memory_without_torch():
    code = """
import sys, gofish_env
result = gofish_env.evaluate("champion", "memory", games=2000)
print(result.interval[0] > 0.5, "torch" in sys.modules)
"""
    assert python("-c", code) == "True False\n"


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (lambda mask: mask - 0.01, "negative"),
        (lambda mask: mask[:, :5], "shape"),
        (lambda mask: mask[:1], "shape"),
    ],
)
def test_sampling_refuses_weights_that_are_no_chances(weights, message):
    class Careless(Policy):
        def act(self, turns):
            return turns.sample(weights(turns.action_mask))

    with pytest.raises(PolicyError, match=message):
        evaluate(Careless(), games=20)


def test_a_zip_is_unpickled_only_if_it_is_named_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "champoin.zip").touch()
    with pytest.raises(PolicyError, match=r"to load champoin\.zip, .* give its whole name"):
        load_policy("champoin")


def test_a_name_of_both_a_bot_and_a_run_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "champion").mkdir()
    assert load_policy("champion").training_rules is None
    shutil.copy(SAMPLES / "policy-v1.npz", tmp_path / "champion" / "policy.npz")
    with pytest.raises(PolicyError, match=r"both a bot and a run.*\./champion"):
        load_policy("champion")
    assert load_policy("./champion").training_rules == load_policy(Path("champion")).training_rules
    assert load_policy("./champion").training_rules is not None
