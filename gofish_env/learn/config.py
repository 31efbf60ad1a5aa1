"""What a training run is asked to do. Reading it needs no torch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Annotated, Any, TypeAlias, get_args

import msgspec
import numpy as np
from msgspec import Meta

from gofish_env.checks import MAX_SEED, brief, count_of, one_of, real_number
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import BaseRules, describe_rules, game_of, resolve_rules
from gofish_env.learn.defaults import WITH_A_START, default_settings
from gofish_env.nets.design import Design, design_for

SELF, PAST = "self", "past"
FEWEST_STEPS, MOST_STEPS_A_ROLLOUT, MOST_TABLES, MOST_WEIGHT = 64, 2**20, 100, 1e9
EXAMPLES = {"mlp": "sorted", "gru": "recent", "transformer": "history"}  # and what each reads
SIZES = "width", "depth", "attention", "belief"  # the settings that shape a built-in network
CODE = "network", "loss", "reward_function"  # the settings that name a user's class or function
_BY_GAME: Any = None  # until `with_defaults`

Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Coefficient: TypeAlias = Annotated[float, Meta(ge=0, le=10)]


@dataclass(frozen=True)
class TableConfig:
    """One of the tables that a run trains at. A mix that is None is the run's."""

    rules: BaseRules
    weight: Annotated[float, Meta(ge=1e-9, le=MOST_WEIGHT)] = 1.0
    opponents: dict[str, float] | None = None
    entropy_scale: Annotated[float, Meta(ge=0, le=100)] = 1.0
    partners: dict[str, float] | None = None

    def __post_init__(self) -> None:
        _check_numbers(self)
        _check_mixes(self)

    def __str__(self) -> str:
        plain = vars(TableConfig(self.rules))
        more = [f"{name}={value}" for name, value in vars(self).items() if value != plain[name]]
        return f"({', '.join([describe_rules(self.rules), *more])})"


@dataclass(frozen=True, kw_only=True)
class Config:
    """Every setting of a training run. `settings.json` holds it.

    A setting that is left as None takes the game's default. With `start_from`, the learning rate
    and the entropy bonus have lower defaults, which keep the skill of the start.

    Args:
        tables: Where to train: a list of `Rules`, or of dicts with `rules` and `num_players`. A
            dict may add the table's `weight`, `entropy_scale`, `opponents` and `partners`.
        opponents: A policy's name, several, or names with weights. Each opponent's seat draws one
            for each game. "self" is the learner, and "past" is one of its snapshots. By default,
            a mix of the game's bots.
        partners: The same, for the other seats of the learner's team.
        steps: The learner's moves in all, rounded down to whole rollouts.
        seed: The seed of the first weights, the deals and the learner's choices.
        network: A torch module's class, as "module:Class", or an example: "mlp", "gru" or
            "transformer". By default, the built-in network, which the next four settings shape.
        width: The size of each embedding.
        depth: How many blocks the network has.
        attention: In Go Fish, whether each block also attends across ranks. That is slower.
        belief: In Go Fish, whether the inputs include an estimate of where the unseen cards are.
        observation: The encoding that the network reads. By default "summary", or the one that an
            example is made for.
        start_from: A trained bot's name, a run's folder, a policy.npz or a weights.pt, to take
            weights from. Its network and observation take the place of the defaults.
        loss: A function of the network and a batch, as "module:function". By default, PPO's.
        reward: "win", the game's points (such as "books"), or a weight for each.
        reward_function: A function of a batch of transitions, as "module:function". It is given
            those rewards and the events, and returns the rewards to learn from.
        optimizer: "adam", or "muon", which moves the matrices by Muon and the rest by Adam.
        learning_rate: Adam's rate at the start. Muon's is five times that. Both fall to zero.
        max_grad_norm: A longer gradient is scaled down to this length.
        entropy: The weight of the entropy bonus at the start.
        final_entropy: Its weight at the end.
        value_weight: The weight of the value's squared error in PPO's loss.
        discount: The discount from each of a seat's moves to its next.
        gae_lambda: The lambda of generalised advantage estimation.
        clip: How far PPO lets the probability of an action move, as a ratio.
        num_games: How many games are played side by side, by all processes together.
        horizon: How many moves the learner makes in each of them in one rollout.
        minibatches: How many gradient steps one pass over a rollout is split into.
        epochs: How many passes are made over each rollout.
        curve_opponent: The policy that the learning curve is measured against.
        curve_games: The games for each of the curve's points.
        idle_penalty: True only in a saved run of Literature from release 0.3, whose network
            refuses a ninth idle ask in a row. A new run cannot have it.

    Raises:
        ValueError: If a setting has a value that is not allowed.
    """

    tables: tuple[TableConfig, ...] = field(default_factory=lambda: _tables(["standard"]))
    opponents: dict[str, float] = _BY_GAME
    partners: dict[str, float] = field(default_factory=lambda: {SELF: 1.0})
    steps: Annotated[int, Meta(ge=FEWEST_STEPS, le=10**12)] = _BY_GAME
    seed: int = 0
    network: str | None = None
    width: int = 32
    depth: int = 1
    attention: bool = False
    belief: bool = True
    observation: str = _BY_GAME
    start_from: str | None = None
    loss: str | None = None
    reward: dict[str, float] = _BY_GAME
    reward_function: str | None = None
    optimizer: str = "muon"
    learning_rate: Fraction = _BY_GAME
    max_grad_norm: Annotated[float, Meta(ge=1e-9, le=1e9)] = 1.0
    entropy: Coefficient = _BY_GAME
    final_entropy: Coefficient = 0.0
    value_weight: Coefficient = 1.0
    discount: Fraction = 1.0
    gae_lambda: Fraction = _BY_GAME
    clip: Coefficient = 0.2
    num_games: Annotated[int, Meta(ge=1, le=2**16)] = _BY_GAME
    horizon: Annotated[int, Meta(ge=1, le=2**12)] = _BY_GAME
    minibatches: Annotated[int, Meta(ge=1, le=2**12)] = 8
    epochs: Annotated[int, Meta(ge=1, le=100)] = 1
    curve_opponent: str = _BY_GAME
    curve_games: Annotated[int, Meta(ge=1, le=10**9)] = 500
    idle_penalty: bool = False

    def __post_init__(self) -> None:
        checked = vars(self)  # The class is frozen, and this is how its values are normalised.
        _check_numbers(self)
        _check_mixes(self)
        checked["seed"] = count_of("seed", self.seed, 0, MAX_SEED)  # msgspec stops at 63 bits.
        checked["tables"] = _tables(self.tables)
        checked["partners"] = self.partners or {SELF: 1.0}
        for name in *CODE, "start_from", "curve_opponent":
            if checked[name] is not None:
                checked[name] = _name(checked[name])
        if self.reward is not None:
            checked["reward"] = _reward_weights(self.reward, self.rules)
        one_of("optimizer", self.optimizer, ("muon", "adam"))
        if (self.num_games or 1) * (self.horizon or 1) > MOST_STEPS_A_ROLLOUT:
            raise ValueError(f"num_games times horizon must be at most {MOST_STEPS_A_ROLLOUT:,}")
        has_partners = self.partners != {SELF: 1} or any(table.partners for table in self.tables)
        if has_partners and self.rules.num_teams == self.rules.num_players:
            raise ValueError(f"there are no partners in {definition(self.rules).title}")
        if not (self.network or default_settings(self.rules)["network"]):
            design = design_of(self)
            checked.update({name: getattr(design, name) for name in SIZES})

    @property
    def rules(self) -> BaseRules:
        """Those of the first table, at which the learning curve is measured."""
        return self.tables[0].rules


SETTINGS = tuple(each.name for each in fields(Config))


def with_defaults(config: Config) -> Config:
    """The config, with its game's default in place of each None."""
    defaults = default_settings(config.rules) | (WITH_A_START if config.start_from else {})
    if (made_for := EXAMPLES.get(str(config.network))) is not None:
        has_it = made_for in definition(config.rules).encodings
        defaults["observation"] = made_for if has_it else "tracked"
    missing = {name: value for name, value in defaults.items() if getattr(config, name) is None}
    return replace(config, **missing)


def design_of(config: Config) -> Design:
    """The built-in network that these settings describe."""
    observation = config.observation or default_settings(config.rules)["observation"]
    sizes = (getattr(config, name) for name in SIZES)
    return design_for(game_of(config.rules), observation, *sizes, idle_penalty=config.idle_penalty)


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


def difference(first: Config, second: Config, *ignored: str) -> tuple[str, object, object] | None:
    """The first setting in which two configs differ, with its two values as people read them."""
    for name in SETTINGS:
        if name not in ignored and getattr(first, name) != getattr(second, name):
            return name, _readable(getattr(first, name)), _readable(getattr(second, name))
    return None


def _readable(value: Any) -> object:
    return " and ".join(map(str, value)) if isinstance(value, tuple) else value


def _check_numbers(settings: Config | TableConfig) -> None:
    """Hold each field that has a range to it. A whole number may be written as 1e6."""
    for each in fields(settings):
        value = getattr(settings, each.name)
        match get_args(each.type):
            case kind, Meta(ge=low, le=high) if value is not None or each.default is not None:
                try:
                    plain = value.item() if isinstance(value, np.generic) else value
                    vars(settings)[each.name] = msgspec.convert(plain, each.type, strict=False)
                except msgspec.ValidationError:
                    allowed = f"{'whole ' * (kind is int)}number from {low:,} to {high:,}"
                    message = f"{each.name} must be a {allowed}, not {brief(value)}"
                    raise ValueError(message) from None


def _check_mixes(settings: Config | TableConfig) -> None:
    """Write the opponents and the partners as names with weights."""
    for role in "opponents", "partners":
        if (given := getattr(settings, role)) is not None:
            mix: dict[str, float] = {}
            for name, weight in weighted(given):
                mix[_name(name)] = mix.get(_name(name), 0.0) + weight
            if not any(mix.values()):
                raise ValueError(f"{role} must be names, with a weight above zero")
            vars(settings)[role] = mix


def _name(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ValueError(
            f"a Config holds names and paths, not {brief(given)}; give a policy, a class or a "
            "function to train() itself, and save a network to start from it"
        )
    return str(os.fspath(given))


def _reward_weights(reward: Any, rules: BaseRules) -> dict[str, float]:
    from gofish_env.envs.config import reward_weights

    points = definition(rules).points
    per_win, per_point = reward_weights(reward, points)
    if not per_win and not per_point:
        raise ValueError("the reward needs a weight that is not zero")
    return {"win": float(per_win), points: float(per_point)}


def _tables(given: Any) -> tuple[TableConfig, ...]:
    if isinstance(given, str) or not isinstance(given, Sequence) or not given:
        raise ValueError(f"tables must be a list of Rules or of dicts, not {brief(given)}")
    tables = tuple(each if isinstance(each, TableConfig) else _table(each) for each in given)
    if len(tables) > MOST_TABLES or len({game_of(table.rules) for table in tables}) > 1:
        raise ValueError(f"a run can span up to {MOST_TABLES} tables, all of one game")
    return tables


def _table(given: Any) -> TableConfig:
    options = dict(given) if isinstance(given, Mapping) else {"rules": given}
    keys = ["num_players", *(each.name for each in fields(TableConfig))]
    for name in options:
        one_of("key of a table", name, keys)
    rules = resolve_rules(options.pop("rules", "standard"), options.pop("num_players", None))
    return TableConfig(rules, **options)
