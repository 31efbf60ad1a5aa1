"""`gofish train`."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gofish_env.checks import require_extra
from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm
from gofish_env.engine.rules import games_by_preset
from gofish_env.learn.config import Config

_MIXES = "opponents", "partners", "reward"


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give it a flag for each field of `Config`, which is None unless it is given."""
    args = re.findall(r"(?ms)^    (\w+): (.*?)(?=^    \w|^$)", inspect.getdoc(Config) or "")
    meanings = {name: " ".join(meaning.split()) for name, meaning in args}
    *flags, _ = inspect.signature(command).parameters.values()
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    for field in fields(Config)[1:]:  # --rules and --players stand for the tables.
        default = vars(Config).get(field.name)
        shown = default is not None and str(default)
        option = Option(help=meanings[field.name], show_default=shown, rich_help_panel="Settings")
        kind: Any = list[str] if field.name in _MIXES else field.type
        command.__annotations__[field.name] = hint = Annotated[kind | None, option]
        flags.append(keyword(field.name, annotation=hint))
    vars(command)["__signature__"] = inspect.Signature(flags)
    return command


@unwinding_on_sigterm()
@_with_settings
def train(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder.", show_default="runs/run-N")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    rules: Annotated[str | None, Option(help="A preset with any changes, or a mix.")] = None,
    players: Annotated[str | None, Option(help="Seats at the table, or a mix, as 2,4.")] = None,
    seeds: Annotated[str | None, Option(help="Train a run for each seed, as 0,1,2.")] = None,
    workers: Annotated[int, Option(help="Processes to split the seeds over.")] = 1,
    ray: options.Ray = None,
    threads: Annotated[int, Option(help="Threads for each run.")] = 1,
    device: Annotated[str, Option(help="The torch device to learn on, such as cuda.")] = "cpu",
    games: Annotated[int, Option(help="Games against each bot in the final results.")] = 5000,
    **flags: Any,
) -> None:
    """Train an agent by PPO, and score it against each bot. Write a mix as a,b or a=3,b=1."""
    require_extra("train", "gofish train", "torch")
    from gofish_env.arena.evaluation import count_deals
    from gofish_env.cli.output import backend, show
    from gofish_env.learn.progress import announced, watching
    from gofish_env.learn.settings import configured
    from gofish_env.learn.sweeps import final_results, sweep
    from gofish_env.learn.training import checked_hardware, open_run, out_folder
    from gofish_env.storage.run_folder import RunFolder

    settings, out = _settings(flags, rules, players), out_folder(out, resume)
    if seeds is not None or (resume and out and RunFolder(out).sweep_runs()):
        settings |= {"out": out, "resume": resume, "threads": threads, "device": device}
        settings["seeds"] = map(options.number, options.split(seeds, ",") if seeds else [])
        with backend(ray, workers):
            done = sweep(workers=workers, games=games, **settings)
        print(f"Saved a run for each of {len(done.policies)} seeds in {done.folder}.\n")
        show(done.results)
        return
    if workers != 1 or ray:
        raise ValueError("--workers and --ray split a sweep's --seeds; one run takes --threads")
    config, given = configured(None, settings, out if resume else None)
    count_deals(games, config.rules)
    hardware = checked_hardware(threads, device)
    with open_run(out, config, given, resume, hardware) as run, announced(run.folder, config):
        with watching("Training") as watcher:
            policy = run.train(watcher)
        print(f"Saved the agent in {run.folder}, after {run.trainer.done:,} steps.\n", flush=True)
        show(final_results(run.folder, [policy], config, games))


def _settings(flags: dict[str, Any], rules: str | None, players: str | None) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: options.weighted(given[name]) for name in _MIXES if name in given}
    if players is not None:
        mix = options.weighted(players)
        given["num_players"] = {options.number(text): weight for text, weight in mix.items()}
    if rules is not None:  # A change, such as give=one, belongs to the preset before it.
        tables: list[tuple[str, float]] = []
        for entry in options.listed([rules]):
            name, equals, _ = entry.partition("=")
            if (equals and name.strip() not in games_by_preset()) or not name[:1].isalpha():
                preset, weight = tables.pop() if tables else ("", 1.0)
                tables.append((f"{preset},{entry}", weight))
            else:
                tables += options.weighted(entry).items()
        given["rules"] = dict(tables)
    return given
