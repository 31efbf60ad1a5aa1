"""`on_illegal="random"`, in the environments and the arena."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import gofish_env
from gofish_env import GameBatch, evaluate, tournament
from tests.support import FIVE, A, K, illegal, position


def test_an_illegal_ask_becomes_a_uniform_legal_one_and_is_reported():
    game = position("A A 5", "2 3 4", "6 7 8")
    batch = GameBatch(game.rules, 1200, seed=0, on_illegal="random", keep_games=True)
    batch.reset(options={"deck": game.deck})
    step = batch.step(np.repeat([A, K], [200, 1000]))
    assert step.illegal.tolist() == [False] * 200 + [True] * 1000
    asks = [batch.game(row).history()[0] for row in range(1200)]
    assert {(ask.target, ask.rank) for ask in asks[:200]} == {(1, A)}
    replaced = Counter((ask.target, ask.rank) for ask in asks[200:])
    assert replaced.keys() == {(1, A), (2, A), (1, FIVE), (2, FIVE)}
    assert min(replaced.values()) > 200


@pytest.mark.parametrize("observation", ["tracked", "sorted"])
def test_an_agent_that_is_never_legal_finishes_its_games_with_no_warning(observation):
    env = gym.make("GoFish-v0", on_illegal="random", observation=observation)
    for seed in range(10):
        (_, info), over = env.reset(seed=seed), False
        while not over:
            legal = info["action_mask"].all()
            _, _, over, _, info = env.step(illegal(None, info["action_mask"]))
            assert info["illegal"] != legal
        assert env.unwrapped.game.books.sum() == 13


def test_pettingzoo_tells_only_the_mover():
    env = gofish_env.env(on_illegal="random")
    env.reset(options={"deck": position("A 2 3 4 5 6 7", "A 2 3 4 5 6 7").deck})
    env.step(K)
    assert [info["illegal"] for info in env.infos.values()] == [True, False]
    assert env.game.history()[0].rank != K


def test_the_arena_scores_on_the_same_terms_and_says_so(gofish):
    result = evaluate(illegal, "random", games=2000, on_illegal="random")
    assert result.interval[0] < 0.5 < result.interval[1]
    assert (result.on_illegal, result.forfeits) == ("random", 0)
    assert result.illegal_asks == pytest.approx(result.asks, rel=0.001)
    assert "replaced by random legal ones" in str(result)
    assert evaluate(illegal, games=4).win_share == 0
    for command in "eval tests.support:illegal --opponents", "tournament tests.support:illegal":
        code, out, _ = gofish(f"{command} random --games 200 --on-illegal random")
        assert code == 0 and "replaced by random legal ones" in out


def test_a_pairing_is_not_reused_on_other_terms(tmp_path):
    for terms in "refuse", "random":
        outcome = tournament(["random", "greedy"], games=200, checkpoint=tmp_path, on_illegal=terms)
        assert outcome.results[0].on_illegal == terms


def test_an_opponent_that_ignores_the_mask_is_named_as_the_one_at_fault(gofish):
    env = gym.make("GoFish-v0", opponents=illegal, seat=0, on_illegal="random")
    with pytest.warns(gofish_env.IllegalAskWarning, match="an opponent is ignoring"):
        for seed in range(20):
            env.reset(seed=seed)
            env.step(0)
    assert "illegal forfeits." in gofish("watch tests.support:illegal memory --seed 0")[1]
