"""Every finished game in a server's database, as a file each."""

from datetime import UTC, datetime
from pathlib import Path

from gofish_env.storage.files import write_text
from gofish_env.web import database


def export_records(data: Path, folder: Path, force: bool) -> int:
    """Returns how many there are. A file that already holds its record is left alone."""
    with database.existing(data) as games:
        records = list(games.records())
    changed = []
    for game_id, ended, record in records:
        path = folder / f"{datetime.fromtimestamp(ended, UTC):%Y%m%d-%H%M%S}-{game_id}.json"
        if path.is_file() and path.read_bytes() == record.encode():
            continue
        if path.exists() and not force:
            changed.append(path)
        else:
            write_text(path, record)
    if changed:
        raise ValueError(
            f"{changed[0]} differs from its game's record, so it was kept ({len(changed)} such in "
            "all); the other games are exported, and --force replaces these too"
        )
    return len(records)
