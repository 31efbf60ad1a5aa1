"""Every code sample in the README and the docs runs, and every link leads somewhere."""

import re
import shlex
from collections import Counter

import pytest

from gofish_env import __version__
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The commands run as written, but with their sizes turned down.
SMALLER = {
    "train": "--steps 64 --games 2",
    "eval": "--games 6",
    "benchmark": "--size small",
    "report": "--games 6",
    "tournament": "--games 30",
    "crossplay": "--games 30",
    "exploit": "--steps 64 --games 2",
}


def samples(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives the page's headings. A repeated one gets -1, -2, ..."""
    headings = re.findall(r"(?m)^#+ +(.+?) *$", prose(page))
    slugs = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def pages_with(language):
    pages = [page for page in PAGES if samples(page, language)]
    return pytest.mark.parametrize("page", pages, ids=name_of)


every_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


@pytest.mark.slow
@pages_with("python")
def test_python_samples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "sample"}
    for sample in samples(page, "python"):
        exec(compile(sample, name_of(page), "exec"), names)
    assert "gofish_env" in names


@pytest.mark.slow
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


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        linked = page.parent / file if file else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            broken.append(link)
    assert not broken


@every_page
def test_each_measured_block_is_filled_by_a_script_that_names_its_page(page):
    scripts = [file.read_text("utf-8") for file in (ROOT / "evaluation").glob("*.py")]
    writers = [script for script in scripts if f'"{name_of(page).removeprefix("docs/")}"' in script]
    text = page.read_text("utf-8")
    for name in re.findall(r"<!-- ([\w-]+) -->", text):
        assert re.search(rf"(?s)<!-- {name} -->\n.+\n<!-- /{name} -->", text), f"{name} is empty"
        named = re.compile(rf'"{name}"|def {name.replace("-", "_")}\(')
        assert any(map(named.search, writers)), f"no script writes {name}"


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert not [name_of(page) for page in others if f"]({name_of(page)})" not in prose(readme)]
