"""Seeded play through the public interface, as digests.

`samples/release-0.1.0.json` holds the digests that the first release gave.
"""

import hashlib
import json
import warnings
from functools import partial

import gymnasium as gym
import numpy as np

import gofish_env
from gofish_env import GameBatch, Policy, Rules
from tests.support import played, some_legal

RULES = {
    "duel": Rules(),
    "pairs": Rules.preset("pairs", 5),
    "hasty": Rules(4, num_ranks=6, hand_size=2, book_size=2, end="first_out"),
    "cut": Rules(3, num_ranks=5, hand_size=3, give="one", refill="on_turn", max_asks=14),
}
OPTIONS = {
    "tracked": {"reward": {"win": 0.5, "books": 0.1}},
    "recent": {"observation": "recent", "on_illegal": "forfeit"},
}
BOTS = ("random", "greedy", "forgetful", "forgetful:0.2", "memory", "belief", "discreet")
BOTS += ("search:12", "champion-v0")
RESULT_FIELDS = [
    "games",
    "win_share",
    "asks",
    "hits",
    "table_asks",
    "cut_off",
    "forfeits",
    "illegal_asks",
    "opponent_illegal_asks",
]


class Restless(Policy):
    """Uses its memory and its random stream, and now and then makes an illegal ask."""

    memory_size = 1

    def act(self, turns):
        turns.memory[:, 0] += 1 + turns.first
        weights = turns.action_mask + 0.01 * (turns.memory % 3 == 0)
        return turns.sample(weights)


def digest(value):
    """Changes with any number, shape or dtype in the value."""

    def plain(part):
        if isinstance(part, np.ndarray | np.generic):
            return [str(part.dtype), part.tolist()]
        return repr(part)

    return hashlib.sha256(json.dumps(value, default=plain, sort_keys=True).encode()).hexdigest()[
        :16
    ]


def careless(step, observation, mask):
    """Legal, but for every seventeenth step."""
    return np.argmin(mask, axis=-1) if step % 17 == 16 else some_legal(observation, mask)


def released_keys(info):
    kept = {"action_mask", "illegal", "seat", "to_move", "final_obs", "final_info"}
    return {
        key: released_keys(value) if isinstance(value, dict) else value
        for key, value in info.items()
        if key.removeprefix("_") in kept
    }


def aec(**options):
    env = gofish_env.env(render_mode="ansi", **options)
    env.reset(seed=1)
    for step in range(150):
        seen, reward, *ends, info = env.last()
        yield seen, reward, ends, released_keys(info), env.state(), env.render()
        env.step(None if any(ends) else careless(step, *seen.values()))
        if not env.agents:
            env.reset()


def parallel(**options):
    env = gofish_env.parallel_env(**options)
    seen, infos = env.reset(seed=2)
    for step in range(100):
        movers = {agent: each for agent, each in seen.items() if infos[agent]["to_move"]}
        seen, *rest, infos = env.step({a: careless(step, *s.values()) for a, s in movers.items()})
        for agent, each in seen.items():  # The digests have an empty mask for a waiting agent.
            each["action_mask"][0] -= not infos[agent]["to_move"]
        yield seen, rest, [released_keys(info) for info in infos.values()]
        if not env.agents:
            seen, infos = env.reset()


def batch(**options):
    games = GameBatch(num_games=7, seed=[*range(3, 10)], **options)
    last = games.reset()
    for step in range(100):
        yield last, games.state()
        last = games.step(careless(step, *last[:2]))


def single(**options):
    env = gym.make("gofish_env:GoFish-v0", **options)
    observation, info = env.reset(seed=4)
    for step in range(80):
        observation, *rest, info = env.step(careless(step, observation, info["action_mask"]))
        yield observation, rest, released_keys(info)
        if any(rest[1:]):
            observation, info = env.reset()


def vector(**options):
    envs = gym.make_vec("gofish_env:GoFish-v0", 5, **options)
    observation, info = envs.reset(seed=[*range(5, 10)])
    for step in range(60):
        observation, *rest, info = envs.step(careless(step, observation, info["action_mask"]))
        yield observation, rest, released_keys(info), envs.state()


def sb3(**options):
    envs = gofish_env.learn.make_vec_env(5, seed=[*range(6, 11)], **options)
    observation = envs.reset()
    for step in range(60):
        observation, *rest, infos = envs.step(careless(step, observation, envs.action_masks()))
        yield observation, rest
        for info in infos:
            episode = info.get("episode", {"r": 0, "l": 0})
            yield info["illegal"], info["TimeLimit.truncated"], info.get("terminal_observation")
            yield round(float(episode["r"]), 4) + 0.0, int(episode["l"])


def match(policy, rules):
    result = gofish_env.evaluate(policy, "forgetful", games=40, seed=7, rules=rules)
    yield [getattr(result, name) for name in RESULT_FIELDS]
    game = gofish_env.arena_game(policy, games=40, seed=7, rules=rules, deal=3, seat=1).game
    yield game.deck, game.history(0)
    for asks in range(12):
        if not (game := played(rules, 8, asks)).over:
            yield gofish_env.choose(policy, game, seed=asks)


def trajectories():
    """By name, functions that yield everything that a user is given in some seeded play."""
    found = {}
    against = {
        "single": single,
        "next_step": vector,
        "same_step": partial(vector, autoreset_mode="SameStep"),
        "sb3": sb3,
    }
    for table, rules in RULES.items():
        for name, options in OPTIONS.items():
            for play in aec, parallel, batch:
                found[f"{play.__name__} {table} {name}"] = partial(play, rules=rules, **options)
            mixed = [Restless(), "champion-v0", "belief", "random"][: rules.num_players - 1]
            for kind, play in against.items():
                for label, opponents in ("bots", "forgetful"), ("mixed", mixed):
                    found[f"{kind} {table} {name} {label}"] = partial(
                        play, rules=rules, opponents=opponents, **options
                    )
        for policy in *BOTS, Restless(), some_legal:
            label = getattr(policy, "name", getattr(policy, "__name__", policy))
            found[f"match {table} {label.removesuffix('-v0')}"] = partial(match, policy, rules)
    return found


def run(trajectory):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return digest([digest(step) for step in trajectory()])
