"""`gofish train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm
from gofish_env.core.checks import MAX_SEED, require_extra, whole_number


def _setting(panel: str, meaning: str, default: str, *names: str) -> Any:
    """None stands for "not given", so that a run that is resumed keeps its own."""
    return Option(*names, help=meaning, show_default=default, rich_help_panel=panel)


_game, _network, _ppo = (partial(_setting, panel) for panel in ("Games", "Network", "PPO"))


@unwinding_on_sigterm()
def train(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder.", show_default="runs/run-N")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    steps: Annotated[int | None, Option(help="Asks to learn from.", show_default="1000000")] = None,
    seed: Annotated[int | None, Option(help="The training seed.", show_default="0")] = None,
    seeds: Annotated[str | None, Option(help="Train a run for each seed, as 0,1,2.")] = None,
    workers: Annotated[int, Option(help="Processes to split the seeds over.")] = 1,
    ray: options.Ray = None,
    threads: Annotated[int, Option(help="Threads for each run.")] = 1,
    device: Annotated[str, Option(help="The torch device to learn on, such as cuda.")] = "cpu",
    games: Annotated[int, Option(help="Games against each bot in the final results.")] = 20_000,
    opponents: Annotated[
        list[str] | None, _game("A mix, as a,b or a=3,b=1. Also 'self' and 'past'.", "memory")
    ] = None,
    players: Annotated[str | None, _game("Seats at the table, or a mix, as 2,4.", "2")] = None,
    preset: Annotated[str | None, _game("A preset, or a mix.", "standard", "--rules")] = None,
    reward: Annotated[str | None, _game("win, books, or both.", "win=0.5,books=0.5")] = None,
    start_from: Annotated[str | None, _network("champion, or a saved network.", "none")] = None,
    observation: Annotated[str | None, _network("tracked, recent or history.", "tracked")] = None,
    width: Annotated[int | None, _network("The size of a rank's embedding.", "32")] = None,
    depth: Annotated[int | None, _network("The number of blocks.", "1")] = None,
    attention: Annotated[bool | None, _network("Attend across ranks.", "no-attention")] = None,
    belief: Annotated[bool | None, _network("Estimate the unseen cards.", "belief")] = None,
    optimizer: Annotated[str | None, _ppo("muon or adam.", "muon")] = None,
    learning_rate: Annotated[float | None, _ppo("It falls to zero.", "0.004")] = None,
    entropy: Annotated[float | None, _ppo("The bonus at the start.", "0.1")] = None,
    final_entropy: Annotated[float | None, _ppo("The bonus at the end.", "0")] = None,
    gae_lambda: Annotated[float | None, _ppo("Lambda, for the advantages.", "0.5")] = None,
    clip: Annotated[float | None, _ppo("The limit on the ratio of chances.", "0.2")] = None,
    num_games: Annotated[int | None, _ppo("Games played side by side.", "512")] = None,
    horizon: Annotated[int | None, _ppo("Asks in each of them, in a rollout.", "16")] = None,
    minibatches: Annotated[int | None, _ppo("Updates in a pass over a rollout.", "8")] = None,
    epochs: Annotated[int | None, _ppo("Passes over each rollout.", "1")] = None,
) -> None:
    """Train an agent by PPO, and score it against each scripted bot."""
    flags = dict(locals())
    from gofish_env.learn.config import PACKAGES

    require_extra("train", "gofish train", *PACKAGES)
    from gofish_env.arena.evaluation import MAX_GAMES
    from gofish_env.arena.workers import MAX_WORKERS
    from gofish_env.cli.train_runs import show_results, train_one, train_sweep
    from gofish_env.learn.sweep import runs_in, shared_config
    from gofish_env.learn.training import checked_hardware, configured

    whole_number("games", games, 1, MAX_GAMES)
    whole_number("workers", workers, 1, MAX_WORKERS)
    if resume and out is None:
        raise ValueError("--resume needs --out DIR, the folder of the run to continue")
    earlier = runs_in(out) if resume and out else []
    if seeds is None and not earlier and (workers > 1 or ray):
        raise ValueError("--workers and --ray split a sweep's --seeds; one run takes --threads")
    if seed is not None and (seeds is not None or earlier):
        raise ValueError("a sweep takes --seeds, and not --seed")
    if earlier:
        shared_config(earlier, *["steps"] * (steps is not None))
    config, _ = configured(None, _settings(flags), [*earlier, out][0] if resume else None)
    hardware = checked_hardware(threads, device)
    if seeds is None and not earlier:
        show_results([train_one(out, config, resume, hardware)], config, games)
    else:
        wanted = _seeds(seeds, earlier, resume)
        show_results(
            train_sweep(out, config, wanted, resume, hardware, workers, ray), config, games
        )


def _settings(flags: dict[str, Any]) -> dict[str, Any]:
    from gofish_env.learn.config import SETTINGS

    given = {name: flags[name] for name in SETTINGS if flags.get(name) is not None}
    for flag, name in ("opponents",) * 2, ("reward",) * 2, ("preset", "rules"):
        if flags[flag] is not None:
            given[name] = options.weighted(flags[flag])
    if flags["players"] is not None:
        mix = options.weighted(flags["players"])
        given["num_players"] = {options.number(text): weight for text, weight in mix.items()}
    return given


def _seeds(seeds: str | None, earlier: list[Path], resume: bool) -> list[int]:
    from gofish_env.learn.settings import load_settings
    from gofish_env.learn.sweep import MAX_SEEDS

    if resume and not earlier:
        raise ValueError("this folder holds one run, so it cannot resume with --seeds")
    given = map(options.number, options.listed([seeds] if seeds is not None else None))
    listed = [whole_number("each of --seeds", seed, 0, MAX_SEED) for seed in given]
    wanted = sorted({*listed, *(load_settings(run).seed for run in earlier)})
    if len(set(listed)) < len(listed) or not 2 <= len(wanted) <= MAX_SEEDS:
        raise ValueError(f"--seeds takes 2 to {MAX_SEEDS:,} different seeds, as in 0,1,2")
    return wanted
