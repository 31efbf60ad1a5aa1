"""Files are checked before the work, and written whole."""

import errno
import os
from pathlib import Path

import pytest

from gofish_env.storage.files import (
    check_distinct,
    check_writable,
    replacing,
    user_path,
    write_text,
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("old", "./deep/../old"),
        ("old", "symbolic"),
        ("old", "hard"),
        ("new", "dangling"),
        ("new", "here/new"),
        ("new", "NEW"),
        ("caf\u00e9", "cafe\u0301"),
    ],
)
def test_two_names_for_one_file_are_refused(first, second):
    Path("old").write_text("kept")
    Path("hard").hardlink_to("old")
    for link, target in ("symbolic", "old"), ("dangling", "new"), ("here", "."):
        Path(link).symlink_to(target)
    with pytest.raises(ValueError, match="a file of its own"):
        check_writable([Path(first), None, Path(second)], force=True)
    with pytest.raises(ValueError, match="a file of its own"):
        check_distinct([Path(first)], inputs=[Path(second)])
    check_distinct([Path("other")], inputs=[Path(first), Path(second)])


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["a", "a/b"], "needs it as a folder"),
        (["old/a"], "not a writable folder"),
        (["new/" + "a" * 300], "too long"),
        (["old"], "already exists"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_and_leaves_no_trace(paths, message):
    Path("old").write_text("kept")
    check_writable([Path("new/a"), Path("new/b")], force=False)
    with pytest.raises(ValueError, match=message):
        check_writable(map(Path, paths), force=False)
    assert names() == ["old"]


def test_a_tilde_is_a_home_folder_unless_it_starts_a_files_name():
    assert user_path("~/x") == Path.home() / "x"
    assert user_path("~notes.json") == Path("~notes.json")
    with pytest.raises(ValueError, match="no home folder ~nouser"):
        user_path("~nouser/x")


def test_a_full_disk_names_the_file_and_keeps_the_old_one(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("old").write_text("kept")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left on device: 'old'"):
        write_text("old", "new")
    with pytest.raises(OSError, match="No space left on device: 'new'"):
        write_text("new", "new", force=False)
    assert names() == ["old"] and Path("old").read_text() == "kept"


def test_nothing_is_on_the_disk_while_the_content_is_being_made():
    with replacing("a") as file:
        file.write(b"whole")
        assert names() == []
    assert Path("a").read_text() == "whole"


def test_without_force_a_file_that_appeared_meanwhile_is_kept_and_so_is_the_new_one():
    with (
        pytest.warns(UserWarning, match="saved as .*out-2.json"),
        replacing("out.json", False) as file,
    ):
        write_text("out.json", "quick", force=False)
        file.write(b"slow")
    assert [Path(name).read_text() for name in names()] == ["slow", "quick"]
