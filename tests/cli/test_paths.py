"""No command uses one file for two things."""

import shutil

import pytest

from tests.support import ROOT, SAMPLES


@pytest.mark.parametrize(
    "line",
    [
        "play --scores new.json --save new.json",
        "play --scores pad.json --save ./PAD.json --force",
        "play --scores - --save -",
        "play --opponents run --save run/policy.npz --force",
        "watch --save new.json --gif new.json",
        "replay game.json --gif game.json --force",
        "eval run/policy.npz --json run/policy.npz --force",
        "eval memory --opponents random,memory+run --csv run/policy.npz --force",
        "tournament memory run --json run/policy.npz --force",
        "tournament --checkpoint new --json new",
        "tournament memory random --csv new --html NEW",
        "exploit run --save run/policy.npz --force",
    ],
)
def test_an_output_may_not_be_another_output_or_an_input(gofish, tmp_path, line):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    (tmp_path / "run").mkdir()
    shutil.copy(ROOT / "gofish_env/go_fish/network/champion-v0.npz", "run/policy.npz")
    shutil.copy(SAMPLES / "scores-v1.json", "pad.json")
    shutil.copy(SAMPLES / "record-v1-quick.json", "game.json")
    before = contents()
    code, out, err = gofish(line)
    assert (code, out) == (1, "") and "a file of its own" in err and contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "eval {}",
        "eval memory --opponents random,{}",
        "eval memory --json {}",
        "tournament --checkpoint {}",
        "train --out {}",
        "exploit {}",
        "play --scores {}",
        "watch {}",
        "replay {}",
    ],
)
def test_an_unknown_home_folder_gets_one_line(gofish, tmp_path, line):
    code, _, err = gofish(line.format("~nouser/x.npz"))
    assert code == 1 and err.endswith("there is no home folder ~nouser\n") and err.count("\n") == 1
    assert not list(tmp_path.iterdir())
