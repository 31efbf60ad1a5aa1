"""A trained best response: a lower bound on how exploitable a policy is."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.match import later_seed
from gofish_env.arena.results import Result
from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.engine.rules import BaseRules
from gofish_env.learn.defaults import learning
from gofish_env.learn.ppo import Hardware
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.run import Run
from gofish_env.learn.settings import FILE_NAME, configured, inherited_settings
from gofish_env.learn.training import open_run
from gofish_env.policies.bots import bot_named
from gofish_env.policies.policy import Policy

MAX_SEEDS = 100


class Response(NamedTuple):
    network: Any  # Its `settings` say how it was trained.
    result: Result


def best_response(
    policy: Policy,
    rules: BaseRules,
    steps: int,
    games: int,
    seed: int,
    watcher: Watcher,
    seeds: int,
    styles: Sequence[Mapping[str, Any]] = (),
    folder: Path | None = None,
) -> Response:
    """Train a response from each seed, then score the best of them on deals it has not seen.

    They take the `styles` in turn, or the game's own. With a `folder`, each is a run in it, which
    goes on from where an earlier call left it.
    """
    count_deals(games, rules)
    seeds, seed = whole_number("seeds", seeds, 1, MAX_SEEDS), seed_or_entropy(seed)
    candidates = []
    styles = styles or learning(rules).responses
    if policy.names_games:
        message = f"{policy.name} is a text policy, and will be called over {seeds * steps:,} times"
        warnings.warn(message, stacklevel=2)
    for number in range(seeds):

        def watch(status: Status, finished: int = number) -> None:
            done = finished * status.total + status.steps
            watcher(status._replace(steps=done, total=seeds * status.total))

        settings = {"tables": [rules], "steps": steps, "seed": later_seed(seed, number)}
        settings |= {
            "opponents": [policy],
            "curve_opponent": policy,
            **styles[number % len(styles)],
        }
        out = folder and folder / f"response-{number}"
        begun = bool(out and (out / FILE_NAME).exists())
        config, given = configured(None, settings, out if begun else None)
        opened = out and open_run(out, config, given, begun, Hardware())
        with opened or nullcontext(Run(config, given)) as run:
            response = run.train(watch)
        response.name = "best response"
        facts = {"steps": run.trainer.done, "seed": config.seed, "chosen_from": seeds}
        facts |= {"start_from": config.start_from, "network": config.network}
        response.settings = {name: fact for name, fact in facts.items() if fact is not None}
        candidates += [response, response.with_argmax()]
    # The choice is made on other deals, so that it does not flatter the score.
    best = max(candidates, key=lambda each: evaluate(each, policy, None, games, seed ^ 1).win_share)
    result = evaluate(best, policy, None, games, seed)
    # Exploring costs a response some of its start's skill, and a short run does not regain it.
    starts = [each.get("start_from") for each in (*styles, *learning(rules).responses)]
    for name in dict.fromkeys(str(x) for x in starts if x and not str(x).endswith(".pt")):
        untrained = evaluate(bot_named(name, rules) or name, policy, None, games, seed, rules=rules)
        if untrained.interval[0] > result.interval[1]:
            warnings.warn(
                f"{name} wins {untrained.win_share:.1%} on the same deals with no training, so "
                f"{policy.name} is more exploitable than this response shows; use more --steps",
                stacklevel=2,
            )
    return Response(best, result)


def styles_for(rules: BaseRules, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The game's styles with another `start_from`. A `network` takes the trainer's defaults."""
    own = {name: value for name, value in given.items() if value is not None}
    inherited = inherited_settings(own["start_from"], rules) if "start_from" in own else {}
    if "network" in inherited | own:
        return [inherited | own]
    own.pop("observation", None)
    if inherited.get("observation", "tracked") != "tracked":  # Only that one can be added to.
        own["observation"] = inherited["observation"]
    return [{**style, **own} for style in learning(rules).responses]
