"""A trained best response: a lower bound on how exploitable a policy is."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.match import later_seed
from gofish_env.arena.results import Result
from gofish_env.core.checks import seed_or_entropy, whole_number
from gofish_env.core.policies.calling import names_games
from gofish_env.core.policies.policy import Policy
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.rules import Rules
from gofish_env.learn.config import Config, TableConfig
from gofish_env.learn.network import load_saved_network
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.run import CURVE_GAMES, CURVE_POINTS, Run
from gofish_env.learn.start import inherited_settings
from gofish_env.nets.runner import SavedNetwork

MAX_SEEDS = 100
# Responses take these styles in turn, because no one of them finds most against every policy.
_EXPLORING = Config(
    start_from=STRONGEST,
    reward={"win": 0.5, "books": 0.3},
    learning_rate=3e-3,
    entropy=0.08,
    num_games=1024,
)
_STAYING_NEAR = replace(
    _EXPLORING,
    reward={"win": 0.5, "books": 0.15},
    learning_rate=1.5e-3,
    entropy=0.03,
    gae_lambda=0.6,
)
# The first champion was trained to make the most of scripted bots, and has other blind spots.
_FROM_THE_FIRST_CHAMPION = replace(
    _STAYING_NEAR, start_from="champion", reward={"win": 0.5, "books": 0.2}, num_games=2048
)
STYLES = _EXPLORING, _STAYING_NEAR, _FROM_THE_FIRST_CHAMPION


class Response(NamedTuple):
    network: SavedNetwork
    result: Result
    start: str


def _config(
    style: Config, target: str, rules: Rules, steps: int, seed: int, start_from: str
) -> Config:
    design = inherited_settings(start_from)
    if design["observation"] == "tracked":
        design["observation"] = "summary"
    return replace(
        style,
        tables=(TableConfig(rules),),
        opponents={target: 1},
        steps=steps,
        seed=seed,
        start_from=start_from,
        **design,
    )


def _warn_if_undertrained(result: Result, policy: Policy, yardsticks: Iterable[str]) -> None:
    """Exploring costs a response some of its start's skill, and a short run does not regain it."""
    for name in yardsticks:
        network = load_saved_network(name)
        network.training_rules = result.rules
        untrained = evaluate(network, policy, None, result.games, result.seed, rules=result.rules)
        if untrained.interval[0] > result.interval[1]:
            warnings.warn(
                f"{name} wins {untrained.win_share:.1%} on the same deals with no training, so "
                f"{policy.name} is more exploitable than this response shows; use more --steps",
                stacklevel=3,
            )


def best_response(
    policy: Policy,
    rules: Rules,
    steps: int,
    games: int,
    seed: int,
    watcher: Watcher,
    seeds: int,
    start_from: str | None = None,
    styles: Sequence[Config] = STYLES,
) -> Response:
    """Train a response from each seed, then score the best of them on deals it has not seen."""
    count_deals(games, rules)
    seeds = whole_number("seeds", seeds, 1, MAX_SEEDS)
    seed, name = seed_or_entropy(seed), f"<{policy.name}>"
    taken = [styles[number % len(styles)] for number in range(seeds)]
    starts = [str(style.start_from) if start_from is None else start_from for style in taken]
    yardsticks = dict.fromkeys([*starts, STRONGEST, "champion"])
    if names_games(policy):
        played = (2 * seeds + 1 + len(yardsticks)) * games + seeds * CURVE_POINTS * CURVE_GAMES
        warnings.warn(
            f"{policy.name} is a text policy, and will be called about once for each of the "
            f"{seeds} x {steps:,} steps, and in up to {played:,} more games",
            stacklevel=2,
        )
    candidates = []
    for number, (style, start) in enumerate(zip(taken, starts, strict=True)):

        def watch(status: Status, finished: int = number) -> None:
            done = finished * status.total + status.steps
            watcher(status._replace(steps=done, total=seeds * status.total))

        config = _config(style, name, rules, steps, later_seed(seed, number), start)
        response = Run(config, {name: policy}, yardstick=policy).train(watch)
        response.name = "best response"
        candidates += [(response, start), (response.with_argmax(), start)]
    # The choice is made on other deals, so that it does not flatter the score.
    best, start = max(
        candidates, key=lambda each: evaluate(each[0], policy, None, games, seed ^ 1).win_share
    )
    result = evaluate(best, policy, None, games, seed)
    _warn_if_undertrained(result, policy, yardsticks)
    return Response(best, result, start)
