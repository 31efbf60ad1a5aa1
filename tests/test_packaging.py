"""The package as users install it, away from the checkout."""

import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from gofish_env import __version__
from tests.support import ROOT, python
from tests.web.support import check_command_serves

pytestmark = pytest.mark.slow


def wheel(folder):
    python("-m", "build", "--outdir", folder)
    (built,) = folder.glob("*.whl")
    with zipfile.ZipFile(built) as archive:
        names = archive.namelist()
    assert {"gofish_env/py.typed", "gofish_env/go_fish/network/champion-v0.npz"} < set(names)
    assert all(name.startswith("gofish_env") for name in names)
    return built


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_every_command_runs_from_an_install(source, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, with_pip=True)
    there = {"executable": home / "bin" / "python", "cwd": tmp_path}
    python("-m", "pip", "install", "--no-deps", source(tmp_path / "dist"), **there)
    # The dependencies are borrowed from this environment, behind the fresh install on the path.
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    found = python("-c", "import gofish_env; print(gofish_env.__file__)", **there)
    assert Path(found.strip()).is_relative_to(packages)

    if source is git_url:  # It builds the same wheel, so there is no need to compile twice.
        assert python("-m", "gofish_env", "--version", **there).strip() == __version__
        return
    for line, expected in {
        "train --steps 2000 --games 20 --out run": "Win share",
        "eval run/policy.npz --opponents champion --games 20": "champion",
        "watch --save game.json": "Move 1",
        "replay game.json --gif game.gif": "Saved",
        "play": "The champion would ask",
    }.items():
        command = [home / "bin" / "gofish", *line.split()]
        assert expected in subprocess.check_output(command, cwd=tmp_path, input="hint\n", text=True)
    check_command_serves([home / "bin" / "gofish"], tmp_path)


def test_an_editable_install_is_not_hidden_by_the_cache_of_an_earlier_one(tmp_path):
    venv.create(home := tmp_path / "venv", with_pip=True)
    there = {"executable": home / "bin" / "python", "cwd": tmp_path}
    (next(home.glob("lib/*/site-packages")) / "gofish_env" / "__pycache__").mkdir(parents=True)
    python("-m", "pip", "install", "--no-deps", "--editable", ROOT, **there)
    where = "import importlib.util; print(importlib.util.find_spec('gofish_env').origin)"
    assert python("-c", where, **there).strip() == str(ROOT / "gofish_env" / "__init__.py")
