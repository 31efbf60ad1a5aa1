"""`gofish contest`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gofish_env.cli import options

if TYPE_CHECKING:
    from gofish_env.contest.entries import Entry
    from gofish_env.contest.settings import Settings

_CHECK_GAMES = 20


def contest(
    folder: Annotated[
        Path | None, Argument(help="It holds a file, a folder or a zip for each entry.")
    ] = None,
    check: Annotated[
        Path | None, Option(metavar="ENTRY", help="Only try this entry, in a few games.")
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 200,
    seed: Annotated[
        int | None, Option(help="It decides every deal. Keep it secret.", show_default="drawn")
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
    from gofish_env.arena.tournament import FEWEST_DEALS
    from gofish_env.checks import real_number, seed_or_entropy, whole_number
    from gofish_env.contest.entries import entries_in
    from gofish_env.contest.pairings import latest_seed, pairings_folder
    from gofish_env.contest.settings import Settings
    from gofish_env.engine.encoding import find_encoding
    from gofish_env.engine.rules import resolve_rules
    from gofish_env.storage.files import check_writable

    rules = resolve_rules(preset or "standard", players)
    whole_number("--games", games, FEWEST_DEALS * rules.num_teams, 10**9)
    workers = whole_number("--workers", cpu_count() if workers is None else workers, 1, 1024)
    if not (source := check or folder) or not source.exists():
        raise ValueError(f"there is no {source}" if source else "give a FOLDER, or --check ENTRY")
    out = out or Path("runs", f"contest-{source.resolve().name}")
    settings = Settings(
        rules=rules,
        deals=count_deals(_CHECK_GAMES if check else games, rules),
        seed=seed_or_entropy(latest_seed(out) if seed is None and not check else seed),
        observation=find_encoding(observation, rules).name,
        move_seconds=real_number("--move-seconds", move_seconds, 0.05, 10**6),
        start_seconds=real_number("--start-seconds", start_seconds, 0.05, 10**6),
        memory_mb=whole_number("--memory-mb", memory_mb, 1, 10**9),
        max_forfeits=1 if check else whole_number("--max-forfeits", max_forfeits, 1, 10**9),
    )
    with TemporaryDirectory(prefix="gofish-", ignore_cleanup_errors=True) as scratch:
        if check:
            raise Exit(0 if _works(check, settings, Path(scratch)) else 1)
        entries = entries_in(source, out, Path(scratch))
        json_file = None if json == options.STANDARD_OUTPUT else json
        check_writable([json_file, pairings_folder(out, settings.seed) / "trial"], force)
        _hold_contest(entries, settings, workers, out, json, force)


def _works(path: Path, settings: "Settings", scratch: Path) -> bool:
    """Try one entry against the random bot, and print its report."""
    from gofish_env.contest.entries import Entry
    from gofish_env.contest.match import play_match
    from gofish_env.contest.reports import report_text, standing_of
    from gofish_env.policies.loading import load_policy

    path = path.parent if path.name.lower() in ("agent.py", "fishbot.json") else path
    entry = Entry(path, scratch)
    if entry.fault:
        raise ValueError(f"cannot play {path}: {entry.fault}")
    try:
        opponent = load_policy("random", rules=settings.rules)
        (pairing,) = play_match(entry, opponent, settings, settings.seed)
    finally:
        entry.close()
    standing = standing_of(entry, settings, None)
    print(report_text(entry, standing, settings))
    if standing.withdrawn:
        print("It failed.")
    else:
        print(f"{pairing.result}\nIt works: every move was legal, and within the limits.")
    return not standing.withdrawn


def _hold_contest(
    entries: "list[Entry]",
    settings: "Settings",
    workers: int,
    out: Path,
    json: Path | None,
    force: bool,
) -> None:
    """Play what is left to play, write each entrant's report, and show the standings."""
    from gofish_env.arena.result_files import to_json
    from gofish_env.arena.tables import Table
    from gofish_env.arena.tournament import rated
    from gofish_env.cli.output import progress_bar, show_tables
    from gofish_env.contest.pairings import RoundRobin
    from gofish_env.contest.reports import (
        FORMAT,
        describe_terms,
        standing_of,
        verdict,
        write_report,
    )
    from gofish_env.engine.rules import describe_rules
    from gofish_env.storage.files import write_text
    from gofish_env.text.words import printable

    try:
        with progress_bar("Pairings") as progress:
            pairings = RoundRobin(entries, settings, out).play(workers, progress)
    except KeyboardInterrupt as stop:
        stop.add_note(f"The same command resumes from the pairings in {out}.")
        raise
    tournament = rated(pairings, settings.seed) if pairings else None
    standings = [standing_of(entry, settings, tournament) for entry in entries]
    for entry, standing in zip(entries, standings, strict=True):
        write_report(entry, standing, settings, out / "reports")
    standings.sort(key=lambda each: (each.withdrawn, -each.rating.mean if each.rating else 0))

    text = FORMAT.dumps(to_json({"standings": standings, "tournament": tournament}))
    if json == options.STANDARD_OUTPUT:
        print(text, end="")
    else:
        notes = [describe_terms(settings)]
        notes += [f"{each.name} is withdrawn: {each.reason}" for each in standings if each.reason]
        notes.append(f"Each entry's report is in {out / 'reports'}.")
        notes.append(f"Share only the reports. The rest of {out} holds the seed of every deal.")
        show_tables([Table("Standings", [standing.cells() for standing in standings])], notes)
        if tournament:
            print(f"\n{printable(verdict(standings))}")
        if json:
            write_text(json, text, force)
    if tournament is None:
        rules = describe_rules(settings.rules)
        raise ValueError(
            f"nobody is rated, because fewer than two entries could play ({rules}); the standings "
            "give each one's reason, and --rules chooses another game"
        )
