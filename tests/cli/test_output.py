"""Results reach the user, or one line says why not."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gofish_env import Game, Rules, save_record
from tests.support import ROOT


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("tournament memory random --games 20", " +/- "),
        ("play --names José", "Jos\\xe9"),
        ("eval --help", "--opponents"),
    ],
)
def test_output_that_takes_only_ascii_is_given_ascii(gofish, monkeypatch, line, shown):
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
        assert gofish(line)[0] == 0
    assert shown in out.buffer.getvalue().decode("ascii")


def test_results_are_printed_though_the_disk_has_filled_up(gofish, monkeypatch, tmp_path):
    def fsync(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    code, out, err = gofish("eval memory --opponents random --games 20 --csv table.csv")
    assert (code, err) == (1, "error: [Errno 28] No space left on device: 'table.csv'\n")
    assert "Win share" in out and not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("line", ["--version", "watch memory"])
def test_printing_to_a_full_disk_gets_one_line(line):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "gofish_env", *line.split()]
        done = subprocess.run(command, cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("error: [Errno 28] No space left on device")


def test_a_game_too_long_for_a_gif_is_refused(gofish, tmp_path):
    game = Game(Rules.preset("authors", 4, max_asks=2001), seed=0)
    while not game.over:
        hands = game.hands
        game.ask(*min(game.legal_asks(), key=lambda ask: hands[ask]))
    save_record(game, "long.json")
    code, _, err = gofish("replay long.json --gif long.gif")
    assert code == 1 and "2,001 asks" in err and not (tmp_path / "long.gif").exists()
