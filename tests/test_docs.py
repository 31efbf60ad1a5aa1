"""Every code sample in the README and the docs runs, and every link leads somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The commands run as written, but with their sizes turned down.
SMALLER = {
    "train": "--steps 64 --games 2",
    "eval": "--games 6",
    "tournament": "--games 30",
    "exploit": "--steps 64 --games 2",
}


def samples(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if samples(p, language)], ids=lambda p: p.name
    )


@pages_with("python")
def test_python_samples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "sample"}
    for sample in samples(page, "python"):
        exec(compile(sample, page.name, "exec"), names)
    assert "gofish_env" in names


@pages_with("sh")
def test_commands_run_in_order(page, gofish):
    for line in "".join(samples(page, "sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "gofish":
            smaller = SMALLER.get(words[0], "") + " --ranks 2 --hand-size 2" * ("--exact" in words)
            code, _, err = gofish(f"{shlex.join(words)} {smaller}")
            assert code == 0, f"{line}\n{err}"
        elif program == "make":
            assert re.search(rf"(?m)^{re.escape(words[0])}:", (ROOT / "Makefile").read_text())
        elif program == "python" and words[0].endswith(".py"):
            assert (ROOT / words[0]).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_no_figure_is_missing(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for _, block in re.findall(r"(?s)<!-- ([\w-]+) -->(.*?)<!-- /\1 -->", text):
        assert re.search(r"\d", block), f"no figure in {block!r}"
