"""`gofish train`."""

import inspect
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Option

from gofish_env.checks import require_extra
from gofish_env.cli import options
from gofish_env.engine.rules import games_by_preset
from gofish_env.learn.config import Config
from gofish_env.learn.defaults import ANY_GAME

_MIXES = "opponents", "partners", "reward"
_NO_FLAG = "tables", "idle_penalty"  # --rules and --players stand for the tables.


def _shown_default(name: str, meaning: str) -> str | bool:
    """To look up a game's own would make every command wait for Numba."""
    if name in ANY_GAME and "By default" not in meaning:
        return "see docs/training.md"
    default = vars(Config).get(name)
    return default is not None and str(default)


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give it a flag for each field of `Config`, which is None unless it is given."""
    args = re.findall(r"(?ms)^    (\w+): (.*?)(?=^    \w|^$)", inspect.getdoc(Config) or "")
    meanings = {name: " ".join(meaning.split()) for name, meaning in args}
    *flags, _ = inspect.signature(command).parameters.values()
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    for name, kind in get_type_hints(Config).items():
        if name not in _NO_FLAG:
            option = Option(
                help=meanings[name],
                show_default=_shown_default(name, meanings[name]),
                rich_help_panel="Settings",
            )
            flag_type: Any = list[str] if name in _MIXES else kind
            command.__annotations__[name] = hint = Annotated[flag_type | None, option]
            flags.append(keyword(name, annotation=hint))
    vars(command)["__signature__"] = inspect.Signature(flags)
    return command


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
    callback: Annotated[
        str | None, Option(help="A function to call after each update, as module:function.")
    ] = None,
    device: Annotated[str, Option(help="The torch device to learn on, such as cuda.")] = "cpu",
    games: Annotated[int, Option(help="Games against each bot in the final results.")] = 5000,
    details: options.Details = False,
    **flags: Any,
) -> None:
    """Train an agent by PPO, and score it against each bot. Write a mix as a,b or a=3,b=1."""
    require_extra("train", "gofish train", "torch")
    from gofish_env.arena.evaluation import count_deals
    from gofish_env.cli.output import backend
    from gofish_env.learn.distributed import Processes
    from gofish_env.learn.progress import announced, watching
    from gofish_env.learn.run import Run
    from gofish_env.learn.settings import resolve_config
    from gofish_env.learn.sweeps import final_results, sweep
    from gofish_env.learn.training import check_callback, checked_device, out_folder, recorded_run
    from gofish_env.policies.loading import import_attribute

    settings, folder = _settings(flags, rules, players), out_folder(out, resume)
    after_update: Any = None
    if callback:
        check_callback(function := import_attribute(callback))
        after_update = partial(_call_back, function, callback)
    if seeds is not None or (resume and folder and folder.sweep_runs()):
        settings |= {"out": out, "resume": resume, "callback": after_update, "device": device}
        settings["seeds"] = map(options.number, options.split(seeds, ",") if seeds else [])
        with backend(ray, workers):
            done = sweep(workers=workers, games=games, **settings)
        print(f"Saved a run for each of {len(done.policies)} seeds in {done.folder}.\n")
        _show_ending(str(done.folder), done.results, details)
        return
    if workers != 1 or ray:
        raise ValueError("--workers and --ray split a sweep's --seeds; torchrun splits one run")
    resumed = folder if resume else None
    config, objects = resolve_config(None, settings, resumed)
    count_deals(games, config.rules)
    device, processes = checked_device(device), Processes.join()
    if processes.rank > 0:
        Run(config, objects, resumed, device, processes).train(lambda _: None, after_update)
        return
    with (
        recorded_run(folder, config, objects, resume, device, processes) as run,
        announced(run.folder, config),
    ):
        with watching("Training") as watcher:
            policy = run.train(watcher, after_update)
        print(f"Saved the agent in {run.folder}, after {run.trainer.done:,} steps.\n", flush=True)
        _show_ending(str(run.folder), final_results(run.folder, [policy], config, games), details)


def _show_ending(folder: str, results: list[Any], details: bool) -> None:
    """The results, and then the headline, where the agent is, and what to run next."""
    from gofish_env.arena.benchmark import tracks_for
    from gofish_env.arena.results import format_share, share_of
    from gofish_env.arena.scoring import scoring
    from gofish_env.cli.output import show
    from gofish_env.text.words import printable

    show(results, details)
    rules, is_sweep, path = results[0].rules, bool(results[0].runs), shlex.quote(folder)
    suites = scoring(rules).suites
    by_bot = {result.against: result for result in results if result.rules == rules}
    best = suites[0].beside[-1] if suites else results[0].against
    has_track = any(tracks_for(rules, suite) for suite in suites)
    lines = [
        f"Against {best}, it wins {format_share(share_of(by_bot[best]))}. "
        f"An even share is {1 / rules.num_teams:.0%}.",
        f"The {'agents are' if is_sweep else 'agent is'} in {folder}. Next, try:",
        f"  gofish benchmark {path}" if has_track else f"  gofish eval {path} --details",
        f"  gofish report {path}" if is_sweep else f"  gofish play --opponents {path}",
    ]
    print("", *map(printable, lines), sep="\n")


def _call_back(function: Any, name: str, update: Any) -> None:
    """In Python a callback's error is left as it is, for the caller to catch."""
    from gofish_env.learn.faults import blaming

    with blaming(f"the callback {name} fails"):
        function(update)


def _settings(flags: dict[str, Any], rules: str | None, players: str | None) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    if len(given.get("reward", [])) == 1 and ":" in given["reward"][0]:
        (given["reward_function"],) = given.pop("reward")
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
