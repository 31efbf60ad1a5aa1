"""`gofish eval`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm

if TYPE_CHECKING:
    from gofish_env.arena.results import Finding


@unwinding_on_sigterm()
def evaluate(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.POLICY_HELP)],
    opponents: Annotated[
        list[str] | None,
        Option(
            help="a,b plays a match against each; a+b seats both at one table.",
            show_default="each scripted bot",
        ),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    paired: Annotated[bool, Option("--compare", help="Pair two policies on their deals.")] = False,
    over_seeds: Annotated[
        bool, Option("--summarize", help="The policies are training seeds of one method.")
    ] = False,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    json: options.Json = None,
    csv: options.Csv = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Score policies against opponents, with 95% intervals.

    Unless told otherwise, a trained policy plays the table that it was trained on.
    """
    from gofish_env.arena.comparison import compare, summarize
    from gofish_env.arena.evaluation import evaluate
    from gofish_env.arena.fresh_deals import later_seed
    from gofish_env.arena.results import matches_in
    from gofish_env.cli.output import Reports, backend, progress_bar
    from gofish_env.core.policies.loading import load_policy
    from gofish_env.go_fish.bots.registry import SCRIPTED_BOTS

    if paired and (over_seeds or len(policies) != 2):
        raise ValueError("--compare takes exactly two policies, and cannot go with --summarize")
    reports = Reports(force, json=json, csv=csv, html=html)
    tables = [options.split(table, "+") for table in options.listed(opponents) or SCRIPTED_BOTS]
    names = dict.fromkeys([*policies, *(name for table in tables for name in table)])
    loaded = {name: load_policy(name, argmax=argmax, observation=observation) for name in names}
    entrants = [loaded[name] for name in policies]
    findings: list[Finding] = []
    remembers = any(policy.remembers_games for policy in loaded.values())

    def match_with(others: object) -> tuple[object, int | None, int, int]:
        """A policy that remembers games must not meet an earlier match's deals again."""
        steps = len(matches_in(findings)) if remembers else 0
        return others, players, games, later_seed(seed, steps) if steps else seed

    with backend(ray, workers):
        for number, table in enumerate(tables, start=1):
            others = [loaded[name] for name in table] if len(table) > 1 else loaded[table[0]]
            with progress_bar(f"Table {number} of {len(tables)}") as progress:
                how: dict[str, Any] = {"rules": preset, "workers": workers, "progress": progress}
                how["on_illegal"] = on_illegal
                if paired:
                    first, second = entrants
                    findings.append(compare(first, second, *match_with(others), **how))
                elif over_seeds:
                    findings.append(summarize(entrants, *match_with(others), **how))
                else:
                    for entrant in entrants:
                        findings.append(evaluate(entrant, *match_with(others), **how))
    reports.publish(findings)
