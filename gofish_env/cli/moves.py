"""`gofish moves`."""

import csv
import io
from pathlib import Path
from typing import IO, Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options

_ROWS_AT_ONCE = 10_000


def moves(
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .parquet file to write.")],
    policy: Annotated[str | None, Argument(help=options.POLICY_HELP)] = None,
    opponents: Annotated[str, Option(help="One for all, or a+b from the left.")] = "random",
    partners: options.Partners = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 1000,
    seed: options.Seed = 0,
    records: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="In place of a match: a saved game, or a folder of them."),
    ] = None,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    force: options.Force = False,
) -> None:
    """Write a table with a row for each move of a match, or of saved games."""
    from gofish_env.arena import move_sources
    from gofish_env.checks import require_extra
    from gofish_env.cli.lineups import seated
    from gofish_env.policies.loading import load_policy
    from gofish_env.storage.files import check_writable, replacing

    if (write := {".csv": write_csv, ".parquet": _write_parquet}.get(out.suffix.lower())) is None:
        raise ValueError(f"--out must end in .csv or .parquet, and {out} does not")
    if write is _write_parquet:
        require_extra("parquet", "a Parquet file", "pyarrow")
    check_writable([out], force)
    columns = move_sources.moves(
        load_policy(policy, argmax=argmax, observation=observation) if policy else None,
        opponents if records else seated(opponents, observation),
        players,
        games,
        seed,
        rules=preset,
        partners=seated(partners, observation),
        records=records or None,
    )
    with replacing(out, force) as file:
        write(columns, file)
    print(f"Saved {len(columns['move']):,} moves in {out}")


def write_csv(columns: dict[str, Any], file: IO[bytes]) -> None:
    from gofish_env.arena.result_files import spreadsheet_text

    text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        parts = [column[start : start + _ROWS_AT_ONCE] for column in columns.values()]
        cells = [map(spreadsheet_text, x) if x.dtype == object else x.tolist() for x in parts]
        writer.writerows(zip(*cells, strict=True))
    text.detach()


def _write_parquet(columns: dict[str, Any], file: IO[bytes]) -> None:
    from pyarrow import parquet, table

    parquet.write_table(table(columns), file)
