"""Any mix of callers, compiled bots and batched policies at one table."""

import numpy as np
import pytest

import gofish_env
from gofish_env import Rules, load_policy
from gofish_env.engine.driver import Driver
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import as_game
from gofish_env.go_fish.game import actions_of
from gofish_env.policies.lineup import Lineup
from tests.support import some_legal

RULES = Rules(4, num_ranks=6, hand_size=3, max_asks=22)


@pytest.mark.parametrize("fourth", ["random", some_legal])
def test_two_learning_seats_among_others_see_and_earn_what_they_would_in_pettingzoo(fourth):
    players = [None, load_policy("memory"), None, load_policy(fourth)]
    options = {"deal_at_once": True, "keep_logs": True, "keep_ended": True, "weights": (1, 0.5)}
    driver = Driver(
        Lineup(RULES, 1, players), seat=None, encoding=find_encoding("tracked", None), **options
    )
    outcome, endings = driver.reset(np.array([0])), set()
    for _ in range(12):
        seen, earned, ended = [], np.zeros(4), False
        while not ended:
            seen.append(outcome.observations[0])
            outcome = driver.step(some_legal(outcome.observations, outcome.masks))
            earned, ended = earned + outcome.rewards[0], outcome.flags[:2].any()
        game, learner = as_game(driver.ended), driver.ended.games["learner"].item()
        endings.add(game.truncated)

        env = gofish_env.env(rules=RULES, reward={"win": 1, "books": 0.5})
        env.reset(options={"deck": game.deck})
        ours = {f"player_{(learner + place) % 4}": place for place in (0, 2)}
        turns, paid = [], np.zeros(4)
        for action in actions_of(game):
            if env.agent_selection in ours:
                turns.append(env.last()[0]["observation"])
            env.step(action)
            for agent, place in ours.items():
                paid[place] += env.rewards[agent]
        np.testing.assert_equal(seen, turns)
        assert earned == pytest.approx(paid)
        for agent, place in ours.items():
            (last,) = driver.last_observations(np.array([0]), place)
            np.testing.assert_equal(last, env.observe(agent)["observation"])
    assert endings == {True, False}
