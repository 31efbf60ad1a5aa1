"""Every finished game in a server's database, as a file each."""

from datetime import UTC, datetime
from pathlib import Path

from gofish_env.core.files import check_writable, write_text
from gofish_env.web import database


def export_records(data: Path, folder: Path, force: bool) -> int:
    """Returns how many there are. A file that already holds its record is left alone."""
    if not (data / database.FILE_NAME).is_file():
        raise ValueError(f"no server has kept its games in {data}; give its folder with --data")
    with database.opened(data) as games:
        records = {
            folder / f"{datetime.fromtimestamp(ended, UTC):%Y%m%d-%H%M%S}-{game_id}.json": record
            for game_id, ended, record in games.records()
        }
    new = [path for path, record in records.items() if not _holds(path, record)]
    changed = [] if force else [path for path in new if path.exists()]
    new = [path for path in new if path not in changed]
    check_writable(new, force)
    for path in new:
        write_text(path, records[path])
    if changed:
        raise ValueError(
            f"{changed[0]} differs from its game's record, so it was kept ({len(changed)} such in "
            "all); the other games are exported, and --force replaces these too"
        )
    return len(records)


def _holds(path: Path, record: str) -> bool:
    return path.is_file() and path.read_bytes() == record.encode()
