"""A trained best response: a lower bound on how exploitable a policy is."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.match import later_seed
from gofish_env.arena.results import Result
from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.engine.rules import BaseRules
from gofish_env.learn.config import Config
from gofish_env.learn.defaults import learning
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.run import Run
from gofish_env.learn.settings import Objects, resolve_config, settings_of_start
from gofish_env.learn.training import recorded_run
from gofish_env.nets.runner import SavedNetwork
from gofish_env.policies.policy import Policy, trusted_fingerprint
from gofish_env.storage.run_folder import RunFolder
from gofish_env.storage.work import Fingerprint, work_key

MAX_SEEDS = 100


class Response(NamedTuple):
    network: Any  # Its `settings` say how it was trained.
    result: Result


class ResponseSearch:
    """Training a response to one policy from each of several seeds.

    The seeds take the `styles` in turn, which are settings of the trainer, or else the game's own.
    """

    def __init__(
        self,
        policy: Policy,
        rules: BaseRules,
        steps: int,
        seed: int,
        seeds: int,
        styles: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        policy = policy.for_rules(rules)
        self._policy, self._rules, self._seed = policy, rules, seed_or_entropy(seed)
        styles = styles or learning(rules).responses
        shared = {
            "tables": [rules],
            "steps": steps,
            "opponents": [policy],
            "curve_opponent": policy,
        }
        self._plans: list[tuple[Config, Objects]] = []
        for number in range(whole_number("seeds", seeds, 1, MAX_SEEDS)):
            own = {"seed": later_seed(self._seed, number), **styles[number % len(styles)]}
            self._plans.append(resolve_config(None, shared | own))
        self._untrained = [Run(*plan).trainer for plan in self._plans[: len(styles)]]

    @property
    def file_suffix(self) -> str:
        """That of the file which a response is saved as."""
        return ".npz" if isinstance(self._untrained[0].policy(), SavedNetwork) else ".onnx"

    def key(self) -> str | None:
        """A name for this search that an edit to any of its inputs changes, if there can be one."""
        target = Fingerprint(trusted_fingerprint(self._policy)), self._policy.action_selection
        starts = [
            (each.learner.weights.numpy(), each.probe(each.learner.state()))
            for each in self._untrained
        ]
        configs = [asdict(each.config) for each in self._untrained]
        return work_key(target, self._policy.encoding, configs, starts)

    def run(self, games: int, watcher: Watcher, folder: Path | None = None) -> Response:
        """Train the responses, and score the best on deals that it has not seen.

        With a `folder`, each is a run in it, which goes on from where an earlier call left it.
        """
        policy, count = self._policy, len(self._plans)
        count_deals(games, self._rules)
        if policy.names_games:
            calls = count * self._plans[0][0].steps
            message = f"{policy.name} is a text policy, and will be called over {calls:,} times"
            warnings.warn(message, stacklevel=2)
        trained = [self._train(number, watcher, folder) for number in range(count)]
        # Exploring costs a response some of its start's skill, which a short run does not regain.
        starts = {
            each.config.start_from: each for each in self._untrained if each.config.start_from
        }
        untrained = [self._named(each.policy(), each.config, 0) for each in starts.values()]
        candidates = [each for x in (*trained, *untrained) for each in (x, x.with_argmax())]

        def score(response: Policy, seed: int) -> Result:
            return evaluate(response, policy, None, games, seed, rules=self._rules)

        # The choice is made on other deals, so that it does not flatter the score.
        best = max(candidates, key=lambda each: score(each, self._seed ^ 1).win_share)
        return Response(best, score(best, self._seed))

    def _train(self, number: int, watcher: Watcher, folder: Path | None) -> Any:
        def watch(status: Status) -> None:
            done, total = number * status.total + status.steps, len(self._plans) * status.total
            watcher(status._replace(steps=done, total=total))

        config, objects = self._plans[number]
        opened: Any
        if folder:
            out = RunFolder(folder / f"response-{number}")
            opened = recorded_run(out, config, objects, resume=out.is_run)
        else:
            opened = nullcontext(Run(config, objects))
        with opened as run:
            return self._named(run.train(watch), config, run.trainer.done)

    def _named(self, response: Any, config: Config, steps: int) -> Any:
        facts = {"steps": steps, "seed": config.seed, "chosen_from": len(self._plans)}
        origin = {"start_from": config.start_from, "network": config.network, "loss": config.loss}
        response.name = "best response"
        response.settings = facts | {name: value for name, value in origin.items() if value}
        return response


def styles_for(rules: BaseRules, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The game's styles with another start or loss. A `network` takes the trainer's defaults."""
    own = {name: value for name, value in given.items() if value is not None}
    inherited = settings_of_start(own["start_from"], rules) if "start_from" in own else {}
    if "network" in inherited | own:
        return [own]
    own.pop("observation", None)  # It is the target's.
    if inherited.get("observation", "tracked") != "tracked":  # Only that one can be added to.
        own["observation"] = inherited["observation"]
    return [{**style, **own} for style in learning(rules).responses]
