"""A trained best response: a lower bound on how exploitable a policy is."""

from gofish_env.arena.evaluation import count_deals, evaluate
from gofish_env.arena.results import Result
from gofish_env.arena.workers import Progress
from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.game.rules import Rules
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import FEWEST_STEPS, MOST_STEPS
from gofish_env.nets.runner import NumpyNetwork
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy


def best_response(
    policy: Policy, rules: Rules, steps: int, games: int, seed: int, progress: Progress
) -> tuple[NumpyNetwork, Result]:
    """Train against a table of the policy, then score the response on deals it has not seen."""
    count_deals(games, rules)
    seed = seed_or_entropy(seed)
    trainer = Trainer(rules, policy, whole_number("steps", steps, FEWEST_STEPS, MOST_STEPS), seed)
    trainer.learn(lambda done: progress(done, trainer.steps))
    response = trainer.network.as_policy("best response")
    # Sampled or argmax is settled on other deals, so that the choice does not flatter the score.
    modes = response, load_policy(response, argmax=True)
    better = max(modes, key=lambda mode: evaluate(mode, policy, None, games, seed ^ 1).win_share)
    return response, evaluate(better, policy, None, games, seed)
