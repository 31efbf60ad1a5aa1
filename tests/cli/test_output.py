"""Results reach the user, or one line says why not."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gofish_env import Game, Rules, load_results, save_record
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


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("eval memory --opponents random --games 20", "Results"),
        ("eval memory greedy --opponents random --games 20 --compare", "Against random, "),
        ("tournament memory random --games 20", "Standings"),
        ("crossplay memory random --against memory --games 30", "Cross-play"),
        ("benchmark memory --tracks pairs-2 --size small", "Scores (%)"),
        ("benchmark memory random --tracks pairs-4 --size small", "On pairs-4, memory is better"),
        ("exploit memory --ranks 2 --hand-size 2", "The best response to memory wins"),
    ],
)
def test_a_command_ends_with_its_answer(gofish, line, answer):
    out = gofish(line)[1]
    ending = out.splitlines()[-1] if line.startswith("exploit") else out.rpartition("\n\n")[2]
    assert ending.startswith(answer) and "Intervals are" not in ending
    assert "Habits" not in out and "By seat" not in out


def test_a_comparisons_table_comes_just_before_its_verdict(gofish):
    out = gofish("eval memory greedy --opponents random --games 20 --compare")[1]
    assert out.split("\n\n")[-2].startswith("Paired")


def test_details_come_before_the_answer(gofish):
    out = gofish("eval memory --opponents random --games 20 --details")[1]
    assert out.index("By seat") < out.index("Habits (%)") < out.index("Results")


def test_a_saved_file_is_named_apart_from_the_results(gofish):
    _, out, err = gofish("eval memory --opponents random --games 20 --latex a.tex --json -")
    assert "Saved a.tex." in err and out.startswith(("{", "["))


def test_latex_has_a_minus_sign_in_a_number_and_a_hyphen_in_a_name(gofish):
    out = gofish("benchmark random memory --tracks pairs-4 --size small --latex -")[1]
    assert "& $-$" in out and "pairs-4" in out and "champion-v1" in out


def test_help_shows_no_python_type_and_says_where_to_find_a_games_defaults(gofish, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    lines = gofish("train --help")[1].splitlines()
    assert not [line for line in lines if "<" in line and "--help" not in line]
    assert "docs/training.md" in "".join(lines)


def test_train_ends_with_its_headline_its_folder_and_what_to_run_next(gofish):
    pytest.importorskip("torch")
    out = gofish("train --steps 64 --games 20 --out 'my run'")[1]
    (result,) = [r for r in load_results("my run/results.json") if r.against == "champion-v1"]
    headline, place, benchmark, play = out.splitlines()[-4:]
    assert headline.startswith(f"Against champion-v1, it wins {result.win_share:.1%} (")
    assert place.startswith("The agent is in my run.") and "Habits" not in out
    assert gofish(f"{benchmark.strip().removeprefix('gofish')} --size small")[0] == 0
    assert gofish(play.strip().removeprefix("gofish"))[0] == 0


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
