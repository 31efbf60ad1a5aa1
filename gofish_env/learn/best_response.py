"""A trained best response: a lower bound on how exploitable a policy is."""

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.results import Result
from gofish_env.checks import seed_or_entropy
from gofish_env.game.rules import Rules
from gofish_env.learn.config import Config, TableConfig
from gofish_env.learn.progress import Watcher
from gofish_env.learn.run import Run
from gofish_env.nets.runner import SavedNetwork
from gofish_env.policies.policy import Policy


def best_response(
    policy: Policy, rules: Rules, steps: int, games: int, seed: int, watcher: Watcher
) -> tuple[SavedNetwork, Result]:
    """Train against a table of the policy, then score the response on deals it has not seen."""
    count_deals(games, rules)
    seed, name = seed_or_entropy(seed), f"<{policy.name}>"
    config = Config(tables=(TableConfig(rules),), opponents={name: 1}, steps=steps, seed=seed)
    response = Run(config, {name: policy}, yardstick=policy).train(watcher)
    response.name = "best response"
    # Sampled or argmax is settled on other deals, so that the choice does not flatter the score.
    modes = response, response.with_argmax()
    better = max(modes, key=lambda mode: evaluate(mode, policy, None, games, seed ^ 1).win_share)
    return response, evaluate(better, policy, None, games, seed)
