"""What a training run is asked to do. Reading it needs no torch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any

from gofish_env.checks import MAX_SEED, brief, count_of, one_of, real_number
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import BaseRules, describe_rules, game_of, resolve_rules
from gofish_env.learn.defaults import learning
from gofish_env.nets.design import Design, design_for

SELF, PAST = "self", "past"
FEWEST_STEPS, MOST_STEPS_A_ROLLOUT, MOST_TABLES, MOST_WEIGHT = 64, 2**20, 100, 1e9
EXAMPLES = {"mlp": "sorted", "gru": "recent", "transformer": "history:64"}  # and what each reads
SIZES = "width", "depth", "attention", "belief"
_UNSAID: Any = None  # until `filled_in`
_RANGES: dict[str, tuple[Any, Any]] = {
    "steps": (FEWEST_STEPS, 10**12),
    "seed": (0, MAX_SEED),
    "curve_games": (1, 10**9),
    "num_games": (1, 2**16),
    "horizon": (1, 2**12),
    "minibatches": (1, 2**12),
    "epochs": (1, 100),
    **dict.fromkeys(["learning_rate", "gae_lambda"], (0.0, 1.0)),
    **dict.fromkeys(["entropy", "final_entropy", "clip"], (0.0, 10.0)),
}


@dataclass(frozen=True)
class TableConfig:
    """One of the tables that a run trains at."""

    rules: BaseRules
    weight: float = 1.0
    opponents: dict[str, float] | None = None  # None takes the run's.
    entropy_scale: float = 1.0
    partners: dict[str, float] | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            weight=real_number("a table's weight", self.weight, 1e-9, MOST_WEIGHT),
            opponents=None if self.opponents is None else _named_mix(self.opponents),
            partners=None if self.partners is None else _named_mix(self.partners),
            entropy_scale=real_number("entropy_scale", self.entropy_scale, 0, 100),
        )

    def __str__(self) -> str:
        plain = vars(TableConfig(self.rules))
        more = [f"{name}={value}" for name, value in vars(self).items() if value != plain[name]]
        return f"({', '.join([describe_rules(self.rules), *more])})"


@dataclass(frozen=True, kw_only=True)
class Config:
    """Every setting of a training run. `settings.json` holds it.

    A setting that is left as None takes a default that depends on the game and on the network.

    Args:
        tables: Where to train: a list of `Rules`, or of dicts with `rules` and `num_players`. A
            dict may add the table's `weight`, `entropy_scale`, `opponents` and `partners`.
        opponents: A policy's name, several, or names with weights. Each opponent's seat draws one
            for each game. "self" is the learner, and "past" is one of its snapshots. By default,
            a mix of the game's bots that makes a general player.
        partners: The same, for the other seats of the learner's team.
        steps: The learner's moves in all, rounded down to whole rollouts. By default a million,
            or more for a general player with the game's own network.
        seed: The seed of the first weights, the deals and the learner's choices.
        network: A torch module's class, as "module:Class", or an example: "mlp", "gru" or
            "transformer". By default, the game's own network, which the next four settings shape.
        width: The size of each embedding.
        depth: How many blocks the network has.
        attention: In Go Fish, whether each block also attends across ranks. That is slower.
        belief: In Go Fish, whether the inputs include an estimate of where the unseen cards are.
        observation: The encoding that the network reads. By default "tracked", or the one that an
            example is made for, or "summary" for a general player and for Literature's network.
        start_from: A champion's name, a run's folder, a policy.npz or a weights.pt, to take
            weights from. Its network and observation take the place of the defaults.
        reward: "win", the game's points (such as "books"), or a weight for each. In Go Fish,
            0.5 of each by default.
        optimizer: "adam", or "muon", which moves the matrices by Muon and the rest by Adam.
        learning_rate: Adam's rate at the start. Muon's is five times that. Both fall to zero.
        entropy: The weight of the entropy bonus at the start. By default 0.1 in Go Fish, or less
            for a general player or a network of your own.
        final_entropy: Its weight at the end.
        gae_lambda: The lambda of generalised advantage estimation, 0.5 by default in Go Fish.
            There is no discount.
        clip: How far PPO lets the probability of an action move, as a ratio.
        num_games: How many games are played side by side, 512 by default in Go Fish.
        horizon: How many moves the learner makes in each of them in one rollout, 16 by default in
            Go Fish.
        minibatches: How many updates one pass over a rollout is split into.
        epochs: How many passes are made over each rollout.
        curve_opponent: The policy that the learning curve is measured against, "memory" by default
            in Go Fish.
        curve_games: The games for each of the curve's points.

    Raises:
        ValueError: If a setting has a value that is not allowed.
    """

    tables: tuple[TableConfig, ...] = (TableConfig(resolve_rules("standard")),)
    opponents: dict[str, float] = _UNSAID
    partners: dict[str, float] = field(default_factory=lambda: {SELF: 1.0})
    steps: int = _UNSAID
    seed: int = 0
    network: str | None = None
    width: int = 32
    depth: int = 1
    attention: bool = False
    belief: bool = True
    observation: str = _UNSAID
    start_from: str | None = None
    reward: dict[str, float] = _UNSAID
    optimizer: str = "muon"
    learning_rate: float = 4e-3
    entropy: float = _UNSAID
    final_entropy: float = 0.0
    gae_lambda: float = _UNSAID
    clip: float = 0.2
    num_games: int = _UNSAID
    horizon: int = _UNSAID
    minibatches: int = 8
    epochs: int = 1
    curve_opponent: str = _UNSAID
    curve_games: int = 500

    def __post_init__(self) -> None:
        own = vars(self)
        for name, (low, high) in _RANGES.items():
            if own[name] is not None or getattr(Config, name) is not None:
                check = real_number if isinstance(low, float) else count_of
                own[name] = check(name, own[name], low, high)
        own.update(tables=_tables(self.tables), partners=_named_mix(self.partners))
        for name, read in [
            ("opponents", _named_mix),
            ("network", _name),
            ("start_from", _name),
            ("curve_opponent", _name),
            ("reward", self._checked_reward),
        ]:
            own[name] = None if own[name] is None else read(own[name])
        one_of("optimizer", self.optimizer, ("muon", "adam"))
        if (self.num_games or 1) * (self.horizon or 1) > MOST_STEPS_A_ROLLOUT:
            raise ValueError(f"num_games times horizon must be at most {MOST_STEPS_A_ROLLOUT:,}")
        game = definition(self.rules)
        has_partners = self.partners != {SELF: 1} or any(table.partners for table in self.tables)
        if has_partners and self.rules.num_teams == self.rules.num_players:
            raise ValueError(f"there are no partners in {game.title}")
        if self.network is None:
            own.update({name: getattr(design_of(self), name) for name in SIZES})
        elif shaped := [name for name in SIZES if own[name] != getattr(Config, name)]:
            raise ValueError(f"{shaped[0]} shapes only a game's own network, so leave it out")

    @property
    def rules(self) -> BaseRules:
        """Those of the first table, at which the learning curve is measured."""
        return self.tables[0].rules

    def _checked_reward(self, reward: Any) -> dict[str, float]:
        from gofish_env.envs.config import reward_weights

        win, points = reward_weights(reward, definition(self.rules).points)
        if not win and not points:
            raise ValueError("the reward needs a weight that is not zero")
        return {"win": float(win), definition(self.rules).points: float(points)}


SETTINGS = tuple(each.name for each in fields(Config))


def filled_in(config: Config) -> Config:
    """The config, with the defaults that depend on its game and on its other settings."""
    game, made_for = definition(config.rules), EXAMPLES.get(str(config.network), "tracked")
    defaults: dict[str, Any] = {
        "opponents": learning(config.rules).general["opponents"],
        "steps": 1_000_000,
        "observation": made_for if made_for.partition(":")[0] in game.encodings else "tracked",
        "reward": {"win": 0.5, game.points: 0.5},
        "entropy": 0.03,
        "gae_lambda": 0.5,
        "num_games": 512,
        "horizon": 16,
        "curve_opponent": "memory",
    }
    if config.network is None:
        defaults |= learning(config.rules).own
        defaults |= learning(config.rules).general if config.opponents is None else {}
    return replace(config, **{k: v for k, v in defaults.items() if getattr(config, k) is None})


def design_of(config: Config) -> Design:
    sizes = (getattr(config, name) for name in SIZES)
    usual = learning(config.rules).own["observation"]
    return design_for(game_of(config.rules), config.observation or usual, *sizes)


def weighted(given: Any) -> list[tuple[Any, float]]:
    """One thing, a list of things, or a dict of things to weights, as (thing, weight) pairs."""
    if isinstance(given, Mapping):
        return [
            (thing, real_number(f"the weight of {brief(thing)}", weight, 0, MOST_WEIGHT))
            for thing, weight in given.items()
        ]
    return [(thing, 1.0) for thing in (given if isinstance(given, list | tuple) else [given])]


def every_table(rules: Any, num_players: Any) -> list[TableConfig]:
    """Each of the rules with each number of players. Both are as `weighted` takes them."""
    return [
        TableConfig(resolve_rules(each, players), share * weight)
        for (each, share), (players, weight) in product(weighted(rules), weighted(num_players))
    ]


def _name(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ValueError(
            f"a Config holds names and paths, not {brief(given)}; give a policy or a network's "
            "class to train() itself, and save a network to start from it"
        )
    return str(os.fspath(given))


def _named_mix(policies: Any) -> dict[str, float]:
    mix: dict[str, float] = {}
    for name, weight in weighted(policies):
        mix[_name(name)] = mix.get(_name(name), 0.0) + weight
    if not any(mix.values()):
        raise ValueError("opponents and partners must be names, with a weight above zero")
    return mix


def _tables(given: Any) -> tuple[TableConfig, ...]:
    if isinstance(given, str) or not isinstance(given, Sequence) or not given:
        raise ValueError(f"tables must be a list of Rules or of dicts, not {brief(given)}")
    tables = tuple(each if isinstance(each, TableConfig) else _table(each) for each in given)
    if len(tables) > MOST_TABLES or len({game_of(table.rules) for table in tables}) > 1:
        raise ValueError(f"a run can span up to {MOST_TABLES} tables, all of one game")
    return tables


def _table(given: Any) -> TableConfig:
    options = dict(given) if isinstance(given, Mapping) else {"rules": given}
    for name in options:
        one_of(
            "key of a table", name, ["num_players", *(each.name for each in fields(TableConfig))]
        )
    rules = resolve_rules(options.pop("rules", "standard"), options.pop("num_players", None))
    return TableConfig(rules, **options)


def difference(first: Config, second: Config, *ignored: str) -> tuple[str, object, object] | None:
    """The first setting in which two configs differ, with its two values as people read them."""
    for name in SETTINGS:
        if name not in ignored and getattr(first, name) != getattr(second, name):
            return name, _readable(getattr(first, name)), _readable(getattr(second, name))
    return None


def _readable(value: Any) -> object:
    return " and ".join(map(str, value)) if isinstance(value, tuple) else value
