"""Everything public explains itself, and the API page says what the docstrings do."""

import inspect
import re
import runpy

import pytest

from tests.support import ROOT

API = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
NAMED = {name: thing for part in API["sections"]().values() for name, thing in part.items()}
PUBLIC = NAMED | {
    f"{name}.{member}": value
    for name, thing in NAMED.items()
    if isinstance(thing, type)
    for member, value in API["members"](thing).items()
}


def test_the_page_is_current():
    assert API["PAGE"].read_text("utf-8") == API["page"](), "run python docs/make_api.py"


@pytest.mark.parametrize("name", PUBLIC)
def test_each_argument_field_and_result_is_explained(name):
    thing = PUBLIC[name]
    text = API["docstring"](thing)
    explained = re.findall(r"(?m)^    \**(\w+): \S", text)
    names = [each.name for each in API["parameters"](thing) or []]
    if isinstance(thing, type) and not names:
        names = [field for field in inspect.get_annotations(thing) if field[0] != "_"]
    assert text and [each for each in names if each not in [*explained, "metadata"]] == []
    if (
        inspect.isroutine(thing)
        and callable(thing)
        and inspect.signature(thing).return_annotation is not None
    ):
        assert "Returns:" in text
