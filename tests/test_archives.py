"""A zip is unpacked only within its limits, and only inside its own folder."""

import os
import stat
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest

from gofish_env.storage import archives


def member(name, mode=stat.S_IFREG | 0o644, method=0):
    info = ZipInfo(name)
    info.external_attr, info.compress_type = mode << 16, method
    return info


def unpack(tmp_path, *members):
    with ZipFile(tmp_path / "bot.zip", "w") as archive:
        for each in members:
            archive.writestr(each, b"0123456789")
    archives.unpack(tmp_path / "bot.zip", tmp_path / "bot")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (member("../up"), "reaches outside"),
        (member("a\\..\\..\\up"), "reaches outside"),
        (member("/absolute"), "reaches outside"),
        (member("C:drive"), "reaches outside"),
        (member("link", stat.S_IFLNK | 0o777), "is a link"),
        (member("packed", method=ZIP_BZIP2), "compressed in an unusual way"),
    ],
)
def test_one_bad_member_refuses_the_zip_before_anything_is_written(bad, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        unpack(tmp_path, member("good"), bad)
    assert [path.name for path in tmp_path.iterdir()] == ["bot.zip"]


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MOST_ZIPPED", 100), ("MOST_UNPACKED", 19), ("LARGEST_FILE", 9), ("MOST_FILES", 1)],
)
def test_a_zip_past_a_limit_is_refused(limit, value, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(ValueError, match="the limit of"):
        unpack(tmp_path, member("one"), member("two"))


def test_a_program_stays_executable(tmp_path):
    unpack(tmp_path, member("bin/play", stat.S_IFREG | 0o755))
    assert os.access(tmp_path / "bot/bin/play", os.X_OK)
