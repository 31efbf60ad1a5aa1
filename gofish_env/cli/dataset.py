"""`gofish dataset`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options

_SEATED = "One for all, or a list from the left, as in memory+random."


def dataset(
    policy: Annotated[str, Argument(help=options.POLICY_HELP)],
    dataset_id: Annotated[
        str | None, Option("--id", help="Its name in Minari.", show_default="gofish/POLICY-v0")
    ] = None,
    opponents: Annotated[str, Option(help=_SEATED)] = "memory",
    partners: Annotated[str | None, Option(help=_SEATED, show_default="memory")] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: Annotated[int, Option(help="How many episodes.")] = 10_000,
    seed: options.Seed = 0,
    observation: Annotated[str, Option(help="The encoding that is saved.")] = "tracked",
    reward: Annotated[str, Option(help="win, books, sets, or as in win=1,books=0.1.")] = "win",
    argmax: options.Argmax = False,
    force: options.Force = False,
) -> None:
    """Save a policy's games as a Minari data set, for offline RL."""
    from gofish_env.cli.output import progress_bar
    from gofish_env.datasets import write_dataset
    from gofish_env.policies.loading import load_policy

    def seated(text: str) -> str | list[str]:
        return names if len(names := options.split(text, "+")) > 1 else text

    name = re.sub(r"\W+", "-", re.sub(r"\.(npz|onnx|zip)$", "", Path(policy).name))
    with progress_bar("Games") as progress:
        written = write_dataset(
            load_policy(policy, argmax=argmax, observation=observation),
            dataset_id or f"gofish/{name}-v0",
            *(seated(opponents), players, games, seed),
            rules=preset,
            partners=partners and seated(partners),
            observation=observation,
            reward=options.weighted(reward),
            force=force,
            progress=progress,
        )
    print(f"Saved {written.total_steps:,} steps in {written.storage.data_path.parent}")
    print(f"Open them with minari.load_dataset({written.id!r})")
