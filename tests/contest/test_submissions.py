"""Whatever an entrant hands in is played, or is listed with the reason why not."""

import io
from zipfile import ZipFile

import pytest

from gofish_env.contest.entries import entries_in
from tests.contest.agents import HEAD, function

AGENT = (HEAD + function()).encode()


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


PLAYABLE = {
    "plain": {"plain/agent.py": AGENT, "plain/old/agent.py": b"", "plain/policy.npz": b""},
    "nested": {"nested/nested/agent.py": AGENT, "nested/report.pdf": b""},
    "capital": {"capital/Agent.PY": AGENT, "capital/helper.py": b""},
    "renamed": {"renamed/my_bot.py": AGENT},
    "random": {"random.py": AGENT},
    "mac": {"mac.ZIP": zipped({"mac/agent.py": AGENT, "__MACOSX/agent.py": b""})},
    "windows": {"windows.zip": zipped({"windows\\agent.py": AGENT})},
    "upload": {"upload/upload.zip": zipped({"agent.py": AGENT})},
}
UNPLAYABLE = {
    "notebook.ipynb": ({"notebook.ipynb": b"{}"}, "is no entry"),
    "plain.pdf": ({"plain.pdf": b""}, "is no entry"),
    "essay": ({"essay/essay.txt": b""}, "nothing to play"),
    "two": ({"two/a/agent.py": AGENT, "two/b/agent.py": AGENT}, "it could be a"),
    "torn.zip": ({"torn.zip": zipped({"agent.py": AGENT})[:50]}, "cannot unpack torn.zip"),
}


@pytest.fixture
def handed_in(tmp_path):
    for files in [*PLAYABLE.values(), *(files for files, _ in UNPLAYABLE.values())]:
        for name, data in files.items():
            (tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "class" / name).write_bytes(data)
    return tmp_path / "class"


def test_each_submission_has_its_program_or_its_reason(handed_in, tmp_path):
    entries = {entry.name: entry for entry in entries_in(handed_in, tmp_path / "out", tmp_path)}
    assert entries.keys() == PLAYABLE.keys() | UNPLAYABLE.keys()
    for name in PLAYABLE:
        assert entries[name].fault is None and entries[name].program.read_bytes() == AGENT
    for name, (_, reason) in UNPLAYABLE.items():
        assert reason in entries[name].fault


def test_a_file_outside_an_inner_folder_is_part_of_the_entry(handed_in, tmp_path):
    def digests():
        return {
            each.name: each.digest for each in entries_in(handed_in, tmp_path / "out", tmp_path)
        }

    before = digests()
    (handed_in / "nested/report.pdf").write_text("changed")
    assert [name for name, digest in digests().items() if digest != before[name]] == ["nested"]


@pytest.mark.slow
def test_every_submission_is_in_the_standings(handed_in, contest):
    standings, _ = contest()
    assert {name for name, each in standings.items() if each["rating"]} == PLAYABLE.keys()
    assert {name for name, each in standings.items() if each["reason"]} == UNPLAYABLE.keys()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a FOLDER"),
        ("nowhere", "there is no nowhere"),
        ("class", "two or more entries"),
        ("--check class/alone/notes.txt", "is no entry"),
        ("class/alone/notes.txt", "is not a folder"),
        ("class --move-seconds 0", "--move-seconds must be"),
    ],
)
def test_a_mistake_is_named(line, message, enter, gofish, tmp_path):
    enter(alone=function())
    (tmp_path / "class/alone/notes.txt").touch()
    code, _, err = gofish(f"contest {line}")
    assert code == 1 and message in err
