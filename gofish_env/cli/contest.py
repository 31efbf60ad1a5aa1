"""`gofish contest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm

_CHECK_GAMES = 20


@unwinding_on_sigterm()
def contest(
    folder: Annotated[
        Path | None, Argument(help="It holds .npz and .onnx files, and folders with an agent.py.")
    ] = None,
    check: Annotated[
        Path | None, Option(metavar="ENTRY", help="Only try this entry, in a few games.")
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 200,
    seed: Annotated[
        int | None, Option(help="It deals the first round. Keep it secret.", show_default="drawn")
    ] = None,
    observation: options.Observation = "tracked",
    move_seconds: Annotated[float, Option(help="The limit for one move.")] = 1.0,
    start_seconds: Annotated[float, Option(help="The limit for loading, and a first move.")] = 20.0,
    memory_mb: Annotated[int, Option(help="The limit for each process of an entry.")] = 2048,
    max_forfeits: Annotated[int, Option(help="This many withdraw an entry.")] = 20,
    workers: Annotated[
        int | None, Option(help="Pairings to play at once.", show_default="one for each core")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="For pairings and reports.", show_default="runs/contest-FOLDER"),
    ] = None,
    json: options.Json = None,
    force: options.Force = False,
) -> None:
    """Play and rate a folder of other people's agents. Run it again to resume, or add entries."""
    from joblib import cpu_count

    from gofish_env.arena.evaluation import count_deals
    from gofish_env.arena.result_files import to_json
    from gofish_env.arena.tables import Table
    from gofish_env.arena.tournament import FEWEST_DEALS, rated
    from gofish_env.checks import real_number, seed_or_entropy, whole_number
    from gofish_env.cli.output import progress_bar, show_tables
    from gofish_env.contest import reports
    from gofish_env.contest.entries import Entry, entries_in
    from gofish_env.contest.pairings import play_all, play_pairing
    from gofish_env.contest.process import Terms
    from gofish_env.engine.definition import definition
    from gofish_env.engine.encoding import find_encoding
    from gofish_env.engine.rules import resolve_rules
    from gofish_env.storage.files import check_writable, write_text

    rules = resolve_rules(preset or "standard", players)
    whole_number("--games", games, FEWEST_DEALS * rules.num_teams, 10**9)
    workers = whole_number("--workers", cpu_count() if workers is None else workers, 1, 1024)
    if not (source := check or folder) or not source.exists():
        raise ValueError(f"there is no {source}" if source else "give a FOLDER, or --check ENTRY")
    out = out or Path("runs", f"contest-{source.resolve().name}")
    for earlier in sorted(out.glob("pairings-*"), key=lambda each: -each.stat().st_mtime):
        digits = earlier.name.removeprefix("pairings-")
        if seed is None and not check and digits.isdecimal():
            seed = int(digits)
    terms = Terms(
        rules,
        count_deals(_CHECK_GAMES if check else games, rules),
        seed_or_entropy(seed),
        find_encoding(observation, rules).name,
        real_number("--move-seconds", move_seconds, 0.05, 10**6),
        real_number("--start-seconds", start_seconds, 0.05, 10**6),
        whole_number("--memory-mb", memory_mb, 1, 10**9),
        1 if check else whole_number("--max-forfeits", max_forfeits, 1, 10**9),
    )
    if check:
        entry = Entry(check.parent if check.name == "agent.py" else check)
        try:
            pairing = play_pairing(entry, definition(rules).named_bot("random"), terms)
        finally:
            entry.close()
        print(reports.report_text(entry, reports.standing_of(entry, terms, None)))
        print("It failed." if entry.forfeits() else f"It works. {pairing.result}")
        raise Exit(1 if entry.forfeits() else 0)

    entries, saved = entries_in(source, out), out / f"pairings-{terms.seed}"
    check_writable([json if json != options.STANDARD_OUTPUT else None, saved / "trial"], force)
    try:
        with progress_bar("Pairings") as progress:
            pairings = play_all(entries, terms, saved, workers, progress)
    except KeyboardInterrupt as stop:
        stop.add_note(f"The same command resumes from the pairings in {out}.")
        raise
    tournament = rated(pairings, terms.seed) if pairings else None
    standings = [reports.standing_of(entry, terms, tournament) for entry in entries]
    for entry, standing in zip(entries, standings, strict=True):
        reports.write_report(entry, standing, out / "reports")
    standings.sort(key=lambda each: (each.withdrawn, -each.rating.mean if each.rating else 0))
    text = reports.FORMAT.dumps(to_json({"standings": standings, "tournament": tournament}))
    if json == options.STANDARD_OUTPUT:
        print(text, end="")
        return
    table = Table("Standings", [standing.cells() for standing in standings])
    show_tables([table], [f"Each entry's report is in {out / 'reports'}."])
    if json:
        write_text(json, text, force)
