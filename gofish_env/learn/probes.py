"""Fixed moves, on which a user's code is tried before it trains.

A checkpoint keeps the results, which show whether that code was edited before a resume. So the
moves must stay as they are.
"""

from functools import cache

import numpy as np

from gofish_env.engine.critic import full_state, hidden_hands
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.streams import scattered_seeds
from gofish_env.envs.common import EnvCore
from gofish_env.jit.records import Array
from gofish_env.learn.config import Config
from gofish_env.learn.defaults import default_settings
from gofish_env.learn.rewards import OwnReward
from gofish_env.learn.rollouts import Rollout, training_driver
from gofish_env.policies.bots import NamedBot
from gofish_env.policies.global_random import global_random
from gofish_env.policies.player import Player

_MOVES = 23  # No axis of an observation or an action is this long, so a transpose shows.


@cache
def probe_moves(encoding: str, rules: BaseRules) -> dict[str, Array]:
    """A move from each of a few games, some way in, with made-up advantages and returns."""
    options = {"rules": rules, "observation": encoding}
    games = EnvCore(_MOVES, options, self_play=True, deal_at_once=True, reward_type=np.float32)
    now = games.reset(0, None)
    for _ in range(16):
        now = games.step(now.masks.argmax(axis=1))
    waves = np.sin(np.arange(3 * _MOVES, dtype=np.float32)).reshape(3, _MOVES)
    return {
        "observation": now.observations,
        "action_mask": now.masks,
        "action": now.masks.argmax(axis=1),
        "log_prob": (waves[0] - 1) / 2 - np.log(now.masks.sum(axis=1), dtype=np.float32),
        "advantage": waves[1],
        "returns": waves[2],
        "hidden_hands": hidden_hands(games.store, now.seats, games.encoding),
        "state": full_state(games.store, now.seats),
    }


def probe_rollout(encoding: str, rules: BaseRules, memory_size: int) -> Rollout:
    """Those moves, as a rollout of one step."""
    moves = {name: column[None] for name, column in probe_moves(encoding, rules).items()}
    yes, places = np.ones((1, _MOVES), bool), np.zeros((1, _MOVES), np.int64)
    return Rollout(moves, yes, yes, ~yes, places, np.zeros((1, _MOVES, memory_size), np.float32))


def probe_reward(reward: OwnReward, config: Config) -> Array:
    """What it pays through a few whole games between bots."""
    rules, games = config.rules, 5
    bot = Player(NamedBot(default_settings(rules)["curve_opponent"]).for_rules(rules), rules, games)
    driver = training_driver(config, config.tables[0], games, [None] * rules.num_players)
    outcome = driver.reset(scattered_seeds(0, 0, games))
    rows, paid, ended = np.arange(games), [], np.zeros(games, bool)
    with global_random(0):
        while not ended.all():
            actions = bot.act(bot.turns(driver.store, rows), rows)
            shown = driver.encoding.shown_actions(driver.store, actions)
            outcome = reward.step(driver, outcome, shown)
            paid.append(outcome.rewards)
            ended |= outcome.flags[0] | outcome.flags[1]
    return np.concatenate(paid)
