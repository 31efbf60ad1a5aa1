"""`gofish report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.checks import one_of, require_extra
from gofish_env.cli import options
from gofish_env.storage.files import check_writable, user_path, write_text

_FILES = "curves.pdf", "curves.png", "results.json", "table.csv", "table.md", "table.tex"


def report(
    policies: Annotated[
        list[str], Argument(metavar="SWEEP...", help="Sweeps or runs. The last is the baseline.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")] = Path("report"),
    labels: options.Labels = None,
    label: Annotated[str, Option(help="The LaTeX table's label.")] = "tab:results",
    x: Annotated[str, Option("--x", help="The figure's axis: steps or time.")] = "steps",
    opponents: options.Tables = None,
    partners: options.Partners = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    force: options.Force = False,
) -> None:
    """Make a paper's table and figure: each method's mean over seeds, and its learning curve."""
    require_extra("report", "gofish report", "matplotlib")
    from gofish_env.arena import result_files
    from gofish_env.arena.comparison import compare_with_baseline
    from gofish_env.arena.evaluation import arrange
    from gofish_env.arena.methods import load_method, pooled
    from gofish_env.arena.tables import AnyResult, footnotes, paper_table
    from gofish_env.arena.workers import score
    from gofish_env.cli.lineups import seated, tables_of
    from gofish_env.cli.output import backend, progress_bar, show_tables, show_verdicts
    from gofish_env.learn.curve import plot_folders

    names = options.checked_labels(options.listed(labels) or policies, len(policies))
    one_of("axis", x, ("steps", "time"))
    check_writable([out / name for name in _FILES], force)
    methods = [
        load_method(each, argmax=argmax)._replace(name=name)
        for each, name in zip(policies, names, strict=True)
    ]
    runs = [run for method in methods for run in method.runs]
    teammates = seated(partners, observation)
    tables = tables_of(opponents, runs, preset, players, observation, teammates)
    for name in "curves.pdf", "curves.png":
        plot_folders(out / name, list(map(user_path, policies)), names, x)
    results: list[AnyResult] = []
    with backend(ray, workers), progress_bar("Games") as progress:
        for table in tables:
            matches = arrange(runs, table, players, games, seed, preset, teammates)
            if len(methods) > 1:
                results += compare_with_baseline(methods, matches, workers, progress)
            else:
                cards = score(matches, workers, progress)
                results.append(pooled([card.result() for card in cards], names[0]))
    shown = [paper_table(results, names)]
    notes = footnotes(results, with_habits=False)
    show_tables(shown, notes)
    texts = {
        "results.json": result_files.export(results, "json", ""),
        "table.csv": result_files.export(results, "csv", ""),
        "table.md": result_files.markdown_text(shown, notes),
        "table.tex": result_files.latex_text(shown, notes, label),
    }
    for name, text in texts.items():
        write_text(out / name, text, force)
    show_verdicts(results)
    print(f"Saved {', '.join(_FILES)} in {out}.")
