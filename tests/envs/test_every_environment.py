"""What must hold of all the environments alike."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import gofish_env
from gofish_env import Rules
from tests.support import some_legal

OPTIONS = {"rules": Rules(3, num_ranks=5, hand_size=3), "reward": "books", "observation": "recent"}
VERSUS = OPTIONS | {"opponents": ["forgetful", "champion"]}


def pick(observation, mask, legal):
    return some_legal(observation, mask) if legal else np.argmin(mask, axis=-1)


def step_aec(env, _, legal):
    seen, _, *ends, _ = env.last()
    env.step(None if any(ends) else pick(*seen.values(), legal))
    if not env.agents:
        env.reset()
    return env.last()


def step_parallel(env, last, legal):
    if not env.agents:
        return env.reset()
    return env.step(
        {a: pick(*s.values(), legal) for a, s in last[0].items() if s["action_mask"].any()}
    )


def step_single(env, last, legal):
    if any(last[2:4]):
        return env.reset()
    return step_vector(env, last, legal)


def step_vector(envs, last, legal):
    return envs.step(pick(last[0], last[-1]["action_mask"], legal))


def step_batch(batch, last, legal):
    return batch.step(pick(*last[:2], legal))


KINDS = {
    "aec": (lambda: gofish_env.env(**OPTIONS), step_aec),
    "parallel": (lambda: gofish_env.parallel_env(**OPTIONS), step_parallel),
    "gymnasium": (lambda: gym.make("GoFish-v0", **VERSUS), step_single),
    "vector": (lambda: gym.make_vec("GoFish-v0", 3, threads=2, **VERSUS), step_vector),
    "batch": (lambda: gofish_env.GameBatch(num_games=3, **OPTIONS), step_batch),
}


@pytest.fixture(params=KINDS)
def kind(request):
    make, step = KINDS[request.param]

    def run(env, last, steps, legal=True):
        return [last := step(env, last, legal) for _ in range(steps)]

    return make, run


def shallow_copy(env):
    """Gymnasium's own wrappers share what they wrap, whatever the environment."""
    return copy.copy(env.unwrapped if isinstance(env, gym.Wrapper) else env)


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, shallow_copy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_made_in_mid_game_continues_identically_and_independently(kind, duplicate):
    make, run = kind
    env = make()
    last = run(env, env.reset(seed=0), 3)[-1]
    twin = duplicate(env)
    np.testing.assert_equal(run(env, last, 60), run(twin, last, 60))


def test_a_seed_replays_the_plain_resets_after_it(kind):
    make, run = kind
    env = make()

    def series():
        return [run(env, env.reset(seed=seed), 5) for seed in (1, None, None)]

    first = series()
    np.testing.assert_equal(series(), first)
    assert len({pickle.dumps(games) for games in first}) == 3


def test_after_illegal_moves_and_a_reset_play_is_a_fresh_environments(kind):
    make, run = kind
    used, fresh = make(), make()
    run(used, used.reset(seed=9), 30, legal=False)
    np.testing.assert_equal(run(used, used.reset(seed=2), 50), run(fresh, fresh.reset(seed=2), 50))


def test_a_later_step_changes_nothing_that_was_returned(kind):
    make, run = kind
    env = make()
    last, kept = env.reset(seed=0), []
    for _ in range(50):
        (last,) = run(env, last, 1)
        kept.append((last, copy.deepcopy(last)))
    for returned, frozen in kept:
        np.testing.assert_equal(returned, frozen)


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("dekc", "did you mean 'deck'"),
        ("opponents", "set_opponents"),
        ("seed", "reset.seed="),
        ("num_player", "when you make the environment"),
    ],
)
def test_a_reset_option_that_looks_like_a_slip_warns(kind, key, advice):
    with pytest.warns(UserWarning, match=f"ignores the option '{key}'.*{advice}"):
        kind[0]().reset(options={key: 1})


@pytest.mark.parametrize("make", [gofish_env.env, lambda: gym.make("GoFish-v0")])
def test_the_live_game_cannot_be_played_but_its_copies_can(make):
    env = make()
    env.reset(seed=0)
    game = env.unwrapped.game
    before, ask = game.history(), game.legal_asks()[0]
    with pytest.raises(gofish_env.IllegalAskError, match="belongs to an environment"):
        game.ask(*ask)
    pickled, world = pickle.loads(pickle.dumps(game)), game.resample(game.current, 0)
    for twin in game.copy(), copy.copy(game), copy.deepcopy(game), pickled, world:
        assert twin.ask(*ask)
    assert game.history() == before
