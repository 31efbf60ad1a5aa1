"""Who sits at the tables that a scoring command plays."""

from collections.abc import Sequence
from typing import Any

from gofish_env.arena.evaluation import evaluate
from gofish_env.arena.match import later_seed
from gofish_env.arena.methods import load_method
from gofish_env.arena.results import Result
from gofish_env.arena.scoring import scoring
from gofish_env.cli import options
from gofish_env.policies.bots import NamedBot
from gofish_env.policies.fitting import Seated, rules_for
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy

_GAMES_BESIDE = 240


def scripted_bots(rules: Any) -> list[Policy]:
    return [NamedBot(name).for_rules(rules) for name in scoring(rules).bots]


def runs_of(texts: list[str] | None, argmax: bool, observation: str) -> list[Policy]:
    """The listed policies, with each run of a sweep by itself."""
    names = options.listed(texts)
    methods = [load_method(name, argmax=argmax, observation=observation) for name in names]
    return [run for method in methods for run in method.runs]


def seated(text: str | None, observation: str) -> Seated:
    """The policy, or for "a+b" the list. They are not scored, so --argmax is not for them."""
    if text is None:
        return None
    policies = [load_policy(name, observation=observation) for name in options.split(text, "+")]
    return policies if len(policies) > 1 else policies[0]


def tables_of(
    texts: list[str] | None,
    scored: Sequence[Policy],
    preset: str | None,
    players: int | None,
    observation: str,
    partners: Seated,
) -> list[Seated]:
    """The opponents of each match."""
    given = [seated(text, observation) for text in options.listed(texts)]
    return given or scripted_bots(rules_for(scored, preset, players, None, partners))


def seed_after(seed: int, matches: int, named: Sequence[Policy]) -> int:
    """A policy that remembers games must not meet the deals of these earlier matches again."""
    return later_seed(seed, matches) if matches and any(p.remembers_games for p in named) else seed


def strongest_beside(results: Sequence[Result]) -> list[Result]:
    """Short matches of the game's strongest bot at these tables, for its habits.

    A user's own policy may be slow, be paid for, or be gone, so that bot takes its place.
    """
    found, played = [], {(r.policy, r.rules, r.opponents, r.partners) for r in results}
    for table in dict.fromkeys((r.rules, r.opponents, r.partners) for r in results if r.habits):
        rules, *seats = table
        suite = scoring(rules).suite
        if suite and (best := suite.beside[-1], *table) not in played:
            bots = {*scoring(rules).bots, *suite.opponents, *suite.held_out}
            others, partners = ([NamedBot(n if n in bots else best) for n in s] for s in seats)
            match: Any = {"games": _GAMES_BESIDE, "rules": rules, "partners": partners or None}
            found.append(evaluate(NamedBot(best), others, **match))
    return [result for place, result in enumerate(found) if result not in found[:place]]
