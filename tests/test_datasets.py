"""A data set holds what the environment would have shown, and nothing is left half written."""

import subprocess
import sys

import minari
import minari.namespace
import numpy as np
import pytest

from gofish_env import Policy, PolicyError, Pool, load_policy, write_dataset
from tests.support import ROOT, SAMPLES


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return tmp_path / "minari"


def lowest(observation, mask):
    return int(mask.argmax())


@pytest.mark.parametrize(
    "options",
    [
        {"num_players": 3, "opponents": ["random", "memory"], "reward": "books"},
        {"rules": "standard,max_asks=9", "observation": "history"},
        {"observation": "sorted", "reward": {"win": np.float32(0.5), "books": np.int64(2)}},
        {"rules": "literature,max_asks=40", "partners": "random"},
    ],
)
def test_the_recovered_environment_replays_each_episode_from_its_seed(options):
    data = write_dataset("memory", "some/games-v0", games=4, **options)
    env, saved = data.recover_environment(), data.storage.get_episode_metadata(range(4))
    assert (data.total_episodes, data.observation_space) == (4, env.observation_space)
    for episode, about in zip(data, list(saved), strict=True):
        observation, info = env.reset(seed=about["seed"])
        for step in range(len(episode) + 1):
            assert np.array_equal(observation, episode.observations[step])
            assert np.array_equal(info["action_mask"], episode.infos["action_mask"][step])
            assert np.array_equal(env.unwrapped.hidden_hands(), episode.infos["hidden_hands"][step])
            if step < len(episode):
                observation, *ends, info = env.step(episode.actions[step])
                kept = episode.rewards, episode.terminations, episode.truncations
                assert ends == [each[step] for each in kept] and not info["illegal"]
        assert env.unwrapped.game.over


class Uneven(Policy):
    """It counts its turns in its memory, and plays its highest action four times in five."""

    memory_size = 1

    def probabilities(self, turns):
        assert np.array_equal(turns.memory[:, 0] == 0, turns.first)
        turns.memory += 1
        mask = turns.action_mask
        highest = (mask.cumsum(axis=1) == mask.sum(axis=1, keepdims=True)) * mask
        return 0.8 * highest + 0.2 * mask / mask.sum(axis=1, keepdims=True)

    def act(self, turns):
        return turns.sample(self.probabilities(turns))


@pytest.mark.parametrize("reads", ["tracked", "sorted"])
@pytest.mark.parametrize("saved", ["tracked", "sorted"])
def test_the_probabilities_are_those_that_the_actions_were_drawn_from(reads, saved):
    policy = Uneven()
    policy.encoding = reads
    data = list(write_dataset(policy, "uneven-v0", games=30, observation=saved))
    stated = np.concatenate([each.infos["probabilities"][:-1] for each in data])
    masks = np.concatenate([each.infos["action_mask"][:-1] for each in data])
    chosen = stated[np.arange(len(stated)), np.concatenate([each.actions for each in data])]
    assert np.allclose(stated.sum(axis=1), 1) and np.array_equal(stated > 0, masks)
    assert chosen.mean() == pytest.approx((stated**2).sum(axis=1).mean(), abs=0.04)


def test_forgetful_states_its_probabilities_in_every_episode():
    for episode in write_dataset("forgetful", "forgetful-v0", num_players=6, games=5):
        stated = episode.infos["probabilities"][:-1]
        assert np.allclose(stated.sum(axis=1), 1)
        assert stated[range(len(episode)), episode.actions].all()


def test_a_function_states_no_probabilities_and_keeps_its_own_numbers_where_ranks_tie():
    for episode in write_dataset(lowest, "lowest-v0", games=3, observation="sorted"):
        assert episode.infos.keys() == {"action_mask", "hidden_hands"}
        assert np.array_equal(episode.actions, episode.infos["action_mask"][:-1].argmax(axis=1))


def test_a_seed_gives_the_same_games_and_no_game_twice(monkeypatch):
    monkeypatch.setattr("gofish_env.datasets._MOST_GAMES_AT_ONCE", 2)
    first, again, other = (
        [each.observations.tobytes() for each in write_dataset("random", name, games=5, seed=seed)]
        for name, seed in [("a-v0", 1), ("b-v0", 1), ("c-v0", 2)]
    )
    assert first == again and len({*first, *other}) == 10


def test_a_data_set_is_replaced_only_when_asked_and_only_by_a_whole_one(home):
    write_dataset("random", "kept-v0", games=2)
    with pytest.raises(ValueError, match="already exists"):
        write_dataset("random", "kept-v0", games=3)
    with pytest.raises(PolicyError, match="masked out"):
        write_dataset(lambda observation, mask: mask.argmin(), "kept-v0", games=3, force=True)
    assert len(minari.load_dataset("kept-v0")) == 2
    assert len(write_dataset("random", "kept-v0", games=3, force=True)) == 3
    assert [each.name for each in home.iterdir()] == ["kept-v0"]


def test_each_namespace_of_a_data_set_is_registered():
    for name in "lab/fish/a-v0", "lab/fish/b-v0":
        write_dataset("random", name, games=1)
    assert minari.namespace.list_local_namespaces() == ["lab", "lab/fish"]


@pytest.mark.slow
def test_a_killed_writers_draft_is_removed_and_a_live_ones_is_not(home):
    killed = "write_dataset('random', 'a-v0', games=1, progress=lambda *_: os._exit(9))"
    script = f"import os; from gofish_env import write_dataset; {killed}"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 9
    assert len(list(home.glob(".draft-*"))) == 1
    write_dataset(
        "random", "b-v0", games=1, progress=lambda *_: write_dataset("random", "c-v0", games=1)
    )
    assert sorted(each.name for each in home.iterdir()) == ["b-v0", "c-v0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../up-v0"], "looks like"),
        (["no-version"], "looks like"),
        (["a-v0", Pool(["random"])], "by name"),
        (["a-v0", "memry"], "did you mean"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arguments, message, home):
    with pytest.raises(ValueError, match=message):
        write_dataset("random", *arguments)
    assert not list(home.glob("*"))


def test_the_command_saves_an_opponents_file_so_that_any_folder_finds_it(
    gofish, tmp_path, monkeypatch
):
    load_policy(SAMPLES / "policy-v1.npz").save("rival.npz")
    rules = load_policy("rival.npz").training_rules
    code, out, _ = gofish(
        f"dataset memory --opponents rival.npz --players {rules.num_players} --games 2"
    )
    assert code == 0 and "minari.load_dataset('gofish/memory-v0')" in out
    monkeypatch.chdir(tmp_path / "minari")
    env = minari.load_dataset("gofish/memory-v0").recover_environment()
    assert env.reset(seed=0)[0] in env.observation_space
    assert list(minari.list_local_datasets()) == ["gofish/memory-v0"]


def test_an_opponent_that_plays_only_literature_settles_the_game(gofish):
    assert gofish("dataset belief --opponents novice --games 1")[0] == 0
    assert minari.load_dataset("gofish/belief-v0").env_spec.id == "Literature-v1"


def test_the_champion_is_saved_under_its_versioned_name():
    data = write_dataset("champion", "a-v0", ["champion", "forgetful:0.2"], 3, games=1)
    assert data.env_spec.kwargs["opponents"] == ["champion-v1", "forgetful:0.2"]
    assert data.storage.metadata["algorithm_name"] == "champion-v1"
