"""The batched paths beside the single ones, move by move."""

import copy
import pickle
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import gofish_env
from gofish_env import GameBatch, IllegalAskError, Policy, PolicyError, Rules
from gofish_env.go_fish.game import actions_of
from tests.support import illegal, some_legal

MODES = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]
SHORT_GAMES = [
    Rules(2, num_ranks=5, hand_size=3),
    Rules(4, num_ranks=6, hand_size=2, book_size=2, end="first_out"),
    Rules(3, num_ranks=4, pond=False, max_asks=12),
]


def vector(num_envs, **options):
    return gym.make_vec("gofish_env:GoFish-v0", num_envs=num_envs, **options)


def run_vector(envs, steps=40):
    observation, info = envs.reset(seed=[*range(3, 3 + envs.num_envs)])
    seen = []
    for _ in range(steps):
        assert info["action_mask"].any(axis=1).all()
        observation, *outcome, info = envs.step(some_legal(observation, info["action_mask"]))
        seen.append((observation, *outcome, info))
    return seen


def scored_only_at_the_end(step):
    """A single environment reports its standing at every step, and a batch only where it ends."""
    *_, terminated, truncated, info = step
    info["win_share"] *= (terminated | truncated) & ("final_info" not in info)
    return step


def run_batch(batch, steps=40):
    seen = [batch.reset()]
    for _ in range(steps):
        seen.append(batch.step(some_legal(*seen[-1][:2])))
    return seen


@pytest.mark.parametrize("observation", ["tracked", "recent", "sorted", "history:20"])
@pytest.mark.parametrize("rules", SHORT_GAMES)
def test_game_i_of_a_batch_plays_as_the_aec_environment_does_with_its_seed(rules, observation):
    options = {"reward": {"win": 1, "books": 0.5}, "observation": observation}
    steps = run_batch(GameBatch(rules, 5, seed=[10, 11, 12, 13, 14], **options), 60)
    assert any(step.terminated.any() or step.truncated.any() for step in steps)
    for row in range(5):
        env = gofish_env.env(rules=rules, **options)
        env.reset(seed=10 + row)
        for before, after in pairwise(steps):
            seen = env.last()[0]
            assert env.agent_selection == f"player_{before.seat[row]}"
            np.testing.assert_equal(list(seen.values()), [before[0][row], before[1][row]])
            env.step(some_legal(*seen.values()))
            assert after.rewards[row] == pytest.approx(list(env.rewards.values()))
            ended = env.terminations["player_0"], env.truncations["player_0"]
            assert ended == (after.terminated[row], after.truncated[row])
            if any(ended):
                env.reset()


@pytest.mark.parametrize(
    "more",
    [
        {"opponents": "forgetful"},
        {"opponents": "search:8"},
        {"opponents": some_legal},
        {"opponents": some_legal, "max_episode_steps": 3, "observation": "sorted"},
        {"max_episode_steps": 5, "observation": "history:24"},
    ],
)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("rules", SHORT_GAMES)
def test_the_native_vector_env_equals_gymnasiums_own_over_single_envs(rules, mode, more):
    options = {"rules": rules, "reward": "books", **more}
    native = vector(4, autoreset_mode=mode, **options)
    plain = vector(4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] is native.autoreset_mode is mode
    assert native.observation_space == plain.observation_space
    for ours, theirs in zip(run_vector(native), run_vector(plain), strict=True):
        finals = [step[-1].pop("final_obs", []) for step in (ours, theirs)]
        np.testing.assert_equal(*map(list, finals))
        np.testing.assert_equal(ours, scored_only_at_the_end(theirs))


@pytest.mark.parametrize("reward", ["win", "books"])
@pytest.mark.parametrize("rules", [Rules(2), Rules(5), Rules.preset("pairs", 4), *SHORT_GAMES])
def test_gymnasium_shows_and_pays_the_learner_what_aec_does_that_seat(rules, reward):
    env = gym.make("GoFish-v0", rules=rules, reward=reward)
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        seen, earned, over = [observation], 0.0, False
        while not over:
            observation, pay, *ends, info = env.step(some_legal(observation, info["action_mask"]))
            seen, earned, over = [*seen, observation], earned + pay, any(ends)
        game, aec = env.unwrapped.game, gofish_env.env(rules=rules, reward=reward)
        aec.reset(options={"deck": game.deck})
        actions, turns = iter(actions_of(game)), []
        for agent in aec.agent_iter():
            if agent == f"player_{info['seat']}":
                turns.append(aec.last())
            aec.step(next(actions, None))
        np.testing.assert_equal([turn[0]["observation"] for turn in turns], seen)
        assert sum(turn[1] for turn in turns) == pytest.approx(earned)


def test_results_are_the_same_for_any_number_of_threads_or_games():
    alone = run_batch(GameBatch(Rules(3), 1100, seed=0), 70)
    np.testing.assert_equal(run_batch(GameBatch(Rules(3), 1100, seed=0, threads=3), 70), alone)
    last = run_batch(GameBatch(Rules(3), 1, seed=0), 70)
    np.testing.assert_equal([[x[0] for x in s] for s in last], [[x[0] for x in s] for s in alone])
    runs = [run_vector(vector(1100, opponents="belief", threads=n)) for n in (1, 4)]
    np.testing.assert_equal(*runs)


def test_buffers_are_reused_only_when_asked():
    steps = run_batch(GameBatch(Rules(), 3, seed=0, reuse_buffers=True), 5)
    assert steps[0].observation is steps[-1].observation
    np.testing.assert_equal(steps[-1], run_batch(GameBatch(Rules(), 3, seed=0), 5)[-1])


@pytest.mark.parametrize("keep", [lambda array: array, lambda array: array[5:][::2].T, memoryview])
def test_a_large_batch_takes_back_only_memory_that_nobody_can_see(keep):
    batch = GameBatch(Rules(), 5000, seed=0)
    step = batch.reset()
    kept, copies = [keep(array) for array in step], [np.array(keep(array)) for array in step]
    addresses = set()
    for _ in range(6):
        step = batch.step(step.action_mask.argmax(1))
        addresses.add(step.observation.ctypes.data)
    np.testing.assert_equal([np.asarray(array) for array in kept], copies)
    assert len(addresses) == 2


@pytest.mark.parametrize("mode", MODES)
def test_what_a_step_returned_is_never_changed_and_may_be_changed_freely(mode):
    envs = vector(6, rules=SHORT_GAMES[0], autoreset_mode=mode)
    observation, info = envs.reset(seed=0)
    kept = []
    for _ in range(30):
        mask = info["action_mask"].copy()
        assert (envs.action_masks() == mask).all()
        step = observation, *_, info = envs.step(some_legal(observation, mask))
        assert not info["illegal"].any()
        envs.action_masks()[:] = 0
        kept.append((step, pickle.dumps(step)))
    assert all(pickle.dumps(step) == frozen for step, frozen in kept)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 13, -1], "row 1 must be a whole number from 0 to 12, not 13"),
        (np.array([0, 0, 2**63], np.uint64), "row 2"),
        ([0, 0, 0.5], "row 2"),
        ([0, [1], 0], "row 1"),
        ([0, None, 0], "row 1"),
        (np.zeros(3), "row 0"),
        (np.ones(3, bool), "row 0"),
        ([0, 0], r"expected 3 actions, in shape \(3,\), not shape \(2,\)"),
        (np.zeros((3, 1), int), "expected 3 actions"),
        (None, "expected 3 actions"),
    ],
)
@pytest.mark.parametrize("make", [lambda: vector(3), lambda: GameBatch(num_games=3)])
def test_bad_actions_are_refused_before_any_game_changes(make, actions, message):
    games = make()
    games.reset(seed=0)
    before = games.state()
    with pytest.raises(ValueError, match=message):
        games.step(actions)
    assert (games.state() == before).all()


def test_raise_names_the_row_and_changes_no_game():
    batch = GameBatch(num_games=3, seed=0, on_illegal="raise")
    step, before = batch.reset(), batch.state()
    actions = some_legal(*step[:2])
    actions[2] = illegal(None, step.action_mask[2])
    with pytest.raises(IllegalAskError, match="in row 2"):
        batch.step(actions)
    assert (batch.state() == before).all()


@pytest.mark.parametrize("count", [0, -1, 10**12, 2.5])
def test_an_absurd_size_is_refused(count):
    for make in vector, lambda count: GameBatch(num_games=count):
        with pytest.raises(ValueError, match="from 1 to 1,000,000"):
            make(count)


class Counting(Policy):
    def __init__(self):
        self.calls, self.fail = [], False

    def act(self, turns):
        self.calls.append(len(turns))
        if self.fail and len(self.calls) > 1:
            raise RuntimeError("out of memory")
        return some_legal(turns.observation, turns.action_mask)


def test_a_batched_opponent_is_called_once_a_round_for_all_its_seats():
    opponent = Counting()
    envs = vector(500, num_players=4, opponents=opponent, seat=3, keep_games=True)
    envs.reset(seed=0)
    asks = [len(actions_of(envs.game(row))) for row in range(500)]
    assert (len(opponent.calls), sum(opponent.calls)) == (max(asks), sum(asks))


def test_an_opponent_that_fails_is_named_and_every_game_is_put_back():
    opponent = Counting()
    envs = vector(50, num_players=3, opponents=opponent)
    observation, info = envs.reset(seed=0)
    twin, actions = copy.deepcopy(envs), some_legal(observation, info["action_mask"])
    opponent.calls, opponent.fail = [], True
    with pytest.raises(PolicyError, match="'Counting' raised RuntimeError: out of memory"):
        envs.step(actions)
    opponent.fail = False
    np.testing.assert_equal(envs.step(actions), twin.step(actions))


@pytest.mark.parametrize("mode", MODES)
def test_gymnasiums_vector_wrappers_work(mode):
    envs = wrappers.RecordEpisodeStatistics(vector(8, rules=SHORT_GAMES[0], autoreset_mode=mode))
    wrapped = wrappers.ClipReward(envs, -0.5, 0.5)
    if mode is AutoresetMode.NEXT_STEP:  # the only mode that these two of Gymnasium's accept
        wrapped = wrappers.NormalizeReward(wrappers.NormalizeObservation(wrapped))
    wrapped = wrappers.DictInfoToList(wrapped)
    _, infos = wrapped.reset(seed=0)
    for _ in range(40):
        *_, infos = wrapped.step(np.array([info["action_mask"].argmax() for info in infos]))
        assert not any(info["illegal"] for info in infos)
    assert set(envs.return_queue) == {-1.0, 1.0}


@pytest.mark.slow
def test_masks_work_in_subprocesses():
    options = {"rules": SHORT_GAMES[0], "vectorization_mode": "async"}
    envs = vector(2, vector_kwargs={"context": "spawn"}, **options)
    steps = run_vector(envs)
    assert (np.stack(envs.call("action_masks")) == steps[-1][-1]["action_mask"]).all()
    envs.close()
    native = run_vector(vector(2, rules=SHORT_GAMES[0]))
    np.testing.assert_equal(list(map(scored_only_at_the_end, steps)), native)


def test_a_batch_can_keep_the_game_that_just_ended():
    batch = GameBatch(Rules(3), 2, seed=4, keep_games=True)
    step = batch.reset()
    with pytest.raises(ValueError, match="no game has ended"):
        batch.game(1, previous=True)
    for _ in range(3):
        deck, step = batch.game(1).deck, batch.step(step.action_mask.argmax(1))
        while not (step.terminated | step.truncated)[1]:
            step = batch.step(some_legal(*step[:2]))
        ended = batch.game(1, previous=True)
        assert ended.over and ended.deck == deck
        assert list(ended.winners) == np.flatnonzero(step.rewards[1] > 0).tolist()
    with pytest.raises(ValueError, match="keep_games=True"):
        GameBatch().game(0)


def test_one_number_seeds_games_that_no_other_number_does():
    def decks(seed):
        batch = GameBatch(num_games=64, seed=seed, keep_games=True)
        batch.reset()
        return [tuple(batch.game(row).deck) for row in range(64)]

    assert len({deck for seed in range(3) for deck in decks(seed)}) == 192
    assert decks(2)[0] == tuple(gofish_env.Game(seed=2).deck)
    assert decks([*range(64)])[9] == tuple(gofish_env.Game(seed=9).deck)
