"""Unpacking other people's zip files, within limits and only inside one folder."""

import shutil
import stat
import zlib
from pathlib import Path, PurePath, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

MB = 2**20
MOST_ZIPPED, MOST_UNPACKED, LARGEST_FILE, MOST_FILES = 64 * MB, 512 * MB, 256 * MB, 8192


def unpack(archive: Path, folder: Path) -> None:
    """Write the zip's files under the folder. All are checked before the first is written."""
    try:
        if archive.stat().st_size > MOST_ZIPPED:
            raise ValueError(f"it is larger than the limit of {MOST_ZIPPED // MB} MB")
        with ZipFile(archive) as zipped:
            members = [
                each for each in zipped.infolist() if not each.filename.endswith(("/", "\\"))
            ]
            if len(members) > MOST_FILES:
                raise ValueError(f"it has more than the limit of {MOST_FILES:,} files")
            if sum(each.file_size for each in members) > MOST_UNPACKED:
                raise ValueError(f"it unpacks to more than the limit of {MOST_UNPACKED // MB} MB")
            for member, path in [(each, folder / _checked_name(each)) for each in members]:
                path.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(member) as source, path.open("xb") as target:
                    shutil.copyfileobj(source, target)
                if member.external_attr >> 16 & stat.S_IXUSR:
                    path.chmod(0o755)
    except (ValueError, OSError, EOFError, RuntimeError, BadZipFile, zlib.error) as error:
        raise ValueError(f"cannot unpack {archive.name}: {error}") from None


def files_in(folder: Path) -> list[Path]:
    """All files under a folder, in order, without what Python and zip tools leave there."""
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in found if not any(map(is_litter, path.relative_to(folder).parts))]


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


def _checked_name(member: ZipInfo) -> PurePath:
    name = PureWindowsPath(member.filename)  # It splits at either slash, and knows of drives.
    if name.anchor or ".." in name.parts or any(PureWindowsPath(p).drive for p in name.parts):
        raise ValueError(f"{member.filename!r} reaches outside its folder")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ValueError(f"{member.filename!r} is a link")
    if member.file_size > LARGEST_FILE:
        raise ValueError(f"{member.filename!r} is over the limit of {LARGEST_FILE // MB} MB a file")
    if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{member.filename!r} is encrypted, or compressed in an unusual way")
    return PurePath(*name.parts)
