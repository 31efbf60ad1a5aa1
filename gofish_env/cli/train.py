"""`gofish train`."""

import inspect
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm
from gofish_env.core.checks import require_extra
from gofish_env.core.rules import describe_rules, rule_names
from gofish_env.learn.config import Config

_MIXES = "opponents", "partners", "reward"


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give it a flag for each field of `Config`, which is None unless it is given."""
    meanings = dict(
        re.findall(r"(?ms)^    (\w+): (.*?)(?=^    \w|^$)", inspect.getdoc(Config) or "")
    )
    *flags, rest = inspect.signature(command).parameters.values()
    for field in fields(Config)[1:]:  # --rules and --players stand for the tables.
        default = vars(Config).get(field.name)
        meaning = " ".join(meanings.get(field.name, "").split())
        option = Option(
            help=meaning,
            show_default=default is not None and str(default),
            rich_help_panel="Settings",
        )
        kind: Any = list[str] if field.name in _MIXES else field.type
        command.__annotations__[field.name] = hint = Annotated[kind | None, option]
        flags.append(
            inspect.Parameter(field.name, rest.KEYWORD_ONLY, default=None, annotation=hint)
        )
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
    from gofish_env.core.policies.loading import runs_in
    from gofish_env.learn.progress import watching
    from gofish_env.learn.settings import configured
    from gofish_env.learn.sweeps import final_results, sweep
    from gofish_env.learn.training import checked_hardware, open_run, out_folder

    settings, started = _settings(flags, rules, players), list[Path]()

    def announce(folder: Path, config: Config) -> None:
        started.append(folder)
        where = (
            f"{len(config.tables)} tables" if config.tables[1:] else describe_rules(config.rules)
        )
        print(
            f"Training in {folder}: {where}, against {', '.join(config.opponents)}.",
            file=said,
            flush=True,
        )

    said, out = sys.stdout, out_folder(out, resume)
    try:
        if seeds is not None or (resume and out and runs_in(out)):
            listed: Any = list(map(options.number, options.listed([seeds] if seeds else None)))
            with backend(ray, workers):
                settings |= {
                    "workers": workers,
                    "games": games,
                    "threads": threads,
                    "device": device,
                }
                done = sweep(seeds=listed, out=out, resume=resume, on_start=announce, **settings)
            print(f"Saved a run for each of {len(done.policies)} seeds.\n")
            return show(done.results)
        if workers != 1 or ray:
            raise ValueError("--workers and --ray split a sweep's --seeds; one run takes --threads")
        config, _ = configured(None, settings, out if resume else None)
        count_deals(games, config.rules)
        with open_run(out, config, {}, resume, checked_hardware(threads, device)) as (
            run,
            recorder,
        ):
            announce(recorder.folder, config)
            with watching("Training") as watcher:
                policy = run.train(watcher, recorder)
            print(f"The agent is saved, after {run.trainer.done:,} steps.\n", flush=True)
            return show(final_results(recorder.folder, [policy], config, games))
    except (KeyboardInterrupt, OSError) as error:
        for folder in started:
            error.add_note(f"To continue: gofish train --resume --out {shlex.quote(str(folder))}")
        raise


def _settings(flags: dict[str, Any], rules: str | None, players: str | None) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: options.weighted(given[name]) for name in _MIXES if name in given}
    if players is not None:
        mix = options.weighted(players)
        given["num_players"] = {options.number(text): weight for text, weight in mix.items()}
    if rules is not None:  # A change, such as give=one, belongs to the preset before it.
        tables: list[tuple[str, float]] = []
        for entry in options.listed([rules]):
            if (
                entry.partition("=")[0].strip().replace("-", "_") in rule_names()
                or not entry[:1].isalpha()
            ):
                preset, weight = tables.pop() if tables else ("", 1.0)
                tables.append((f"{preset},{entry}", weight))
            else:
                tables += options.weighted(entry).items()
        given["rules"] = dict(tables)
    return given
