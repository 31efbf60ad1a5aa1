"""What a training run is asked to do. Reading it needs no torch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any

from gofish_env.core.checks import MAX_SEED, brief, one_of, real_number, whole_number
from gofish_env.core.rules import describe_rules, resolve_rules
from gofish_env.envs.config import reward_weights
from gofish_env.go_fish.network.design import Design
from gofish_env.go_fish.rules import Rules

PACKAGES = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")  # to save
SELF, PAST = "self", "past"
FEWEST_STEPS, MOST_STEPS = 64, 10**12
MOST_STEPS_A_ROLLOUT, MOST_TABLES, MOST_WEIGHT = 2**20, 100, 1e9


@dataclass(frozen=True)
class TableConfig:
    """One of the tables that a run trains at."""

    rules: Rules
    weight: float = 1.0
    opponents: dict[str, float] | None = None  # None takes the run's.
    entropy_scale: float = 1.0

    def __post_init__(self) -> None:
        vars(self).update(
            weight=real_number("a table's weight", self.weight, 1e-9, MOST_WEIGHT),
            opponents=None if self.opponents is None else _named_mix(self.opponents),
            entropy_scale=real_number("entropy_scale", self.entropy_scale, 0, 100),
        )

    def __str__(self) -> str:
        plain = vars(TableConfig(self.rules))
        more = [f"{name}={value}" for name, value in vars(self).items() if value != plain[name]]
        return f"({', '.join([describe_rules(self.rules), *more])})"


@dataclass(frozen=True, kw_only=True)
class Config:
    """Every setting of a training run. `settings.json` holds it.

    Args:
        tables: Where to train: a list of `Rules`, or of dicts with `rules` and `num_players`. A
            dict may add the table's `weight`, its own `opponents`, and an `entropy_scale`.
        opponents: A policy's name, a list of names, or a dict of names to weights. Each other seat
            draws one for each game. "self" is the learner, which learns from that seat too, and
            "past" is one of its snapshots.
        steps: The learner's asks in all, rounded down to whole rollouts.
        seed: The seed of the first weights, the deals and the learner's choices.
        start_from: A champion's name, a `policy.npz` or a run's folder, to take weights from.
            Its design takes the place of the next five settings, where those are the defaults.
        observation: What the network reads: "tracked", "recent", or "summary", which adds features
            of the history to "tracked". "history" means "summary".
        width: The size of each rank's embedding.
        depth: How many blocks mix the ranks with the rest of the table.
        attention: Whether each block also attends across ranks. It trains more slowly.
        belief: Whether the inputs include an estimate of where the unseen cards are.
        reward: "win", "books", or weights such as {"win": 0.5, "books": 0.1}.
        optimizer: "adam", or "muon", which moves the hidden matrices by Muon and the rest by Adam.
        learning_rate: Adam's rate at the start. Muon's is five times that. Both fall to zero.
        entropy: The weight of the entropy bonus at the start.
        final_entropy: Its weight at the end.
        gae_lambda: The lambda of generalised advantage estimation. There is no discount.
        clip: How far PPO lets the chance of an action move, as a ratio.
        num_games: How many games are played side by side.
        horizon: How many asks the learner makes in each of them, in one rollout.
        minibatches: How many updates one pass over a rollout is split into.
        epochs: How many passes are made over each rollout.

    Raises:
        ValueError: If a setting has a value that is not allowed.
    """

    tables: tuple[TableConfig, ...] = (TableConfig(Rules()),)
    opponents: dict[str, float] = field(default_factory=lambda: {"memory": 1.0})
    steps: int = 1_000_000
    seed: int = 0
    start_from: str | None = None
    observation: str = "tracked"
    width: int = 32
    depth: int = 1
    attention: bool = False
    belief: bool = True
    reward: dict[str, float] = field(default_factory=lambda: {"win": 0.5, "books": 0.5})
    optimizer: str = "muon"
    learning_rate: float = 4e-3
    entropy: float = 0.1
    final_entropy: float = 0.0
    gae_lambda: float = 0.5
    clip: float = 0.2
    num_games: int = 512
    horizon: int = 16
    minibatches: int = 8
    epochs: int = 1

    def __post_init__(self) -> None:
        win, books = reward_weights(self.reward, "books")
        if not win and not books:
            raise ValueError("the reward needs a weight that is not zero, for win or for books")
        vars(self).update(
            tables=_tables(self.tables),
            opponents=_named_mix(self.opponents),
            steps=whole_number("steps", self.steps, FEWEST_STEPS, MOST_STEPS),
            seed=whole_number("seed", self.seed, 0, MAX_SEED),
            start_from=None if self.start_from is None else str(self.start_from),
            observation="summary" if self.observation == "history" else self.observation,
            reward={"win": float(win), "books": float(books)},
            optimizer=one_of("optimizer", self.optimizer, ("muon", "adam")),
            learning_rate=real_number("learning_rate", self.learning_rate, 0, 1),
            entropy=real_number("entropy", self.entropy, 0, 10),
            final_entropy=real_number("final_entropy", self.final_entropy, 0, 10),
            gae_lambda=real_number("gae_lambda", self.gae_lambda, 0, 1),
            clip=real_number("clip", self.clip, 0, 10),
            num_games=whole_number("num_games", self.num_games, 1, 2**16),
            horizon=whole_number("horizon", self.horizon, 1, 2**12),
            minibatches=whole_number("minibatches", self.minibatches, 1, 2**12),
            epochs=whole_number("epochs", self.epochs, 1, 100),
        )
        design = design_of(self)
        vars(self).update(width=int(design.width), depth=int(design.depth))
        vars(self).update(attention=bool(design.attention), belief=bool(design.belief))
        if self.num_games * self.horizon > MOST_STEPS_A_ROLLOUT:
            raise ValueError(f"num_games times horizon must be at most {MOST_STEPS_A_ROLLOUT:,}")


SETTINGS = tuple(each.name for each in fields(Config))


def design_of(config: Config) -> Design:
    return Design(config.observation, config.width, config.depth, config.attention, config.belief)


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


def _named_mix(opponents: Any) -> dict[str, float]:
    mix: dict[str, float] = {}
    for name, weight in weighted(opponents):
        name = os.fspath(name) if isinstance(name, os.PathLike) else name
        if not isinstance(name, str):
            raise ValueError(
                "the opponents of a Config or of a table must be names or paths, "
                f"not {brief(name)}; only train(opponents=...) takes other policies"
            )
        mix[name] = mix.get(name, 0.0) + weight
    if not any(mix.values()):
        raise ValueError("opponents must be one or more names, with a weight above zero")
    return mix


def _tables(tables: Any) -> tuple[TableConfig, ...]:
    if isinstance(tables, str) or not isinstance(tables, Sequence) or not tables:
        raise ValueError(f"tables must be a list of Rules or of dicts, not {brief(tables)}")
    if len(tables) > MOST_TABLES:
        raise ValueError(f"a run can span up to {MOST_TABLES} tables, not {len(tables)}")
    return tuple(each if isinstance(each, TableConfig) else _table(each) for each in tables)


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
