"""Every public function and class shows an example, and every example in the source runs."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

from tests.test_public_surface import MODULES

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("jhf_ref", "proofs_check")
    for path in sorted((ROOT / package).rglob("*.py"))
    if re.search(r"(?m)^ *>>>", path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_print_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", MODULES)
def test_every_public_function_and_class_has_an_example(name):
    module, bare = import_module(name), []
    for each in module.__all__:
        thing = getattr(module, each)
        is_documented = inspect.isfunction(thing) or inspect.isclass(thing)
        is_error = inspect.isclass(thing) and issubclass(thing, Exception)
        if is_documented and not is_error and "Examples\n--------" not in inspect.getdoc(thing):
            bare.append(each)
    assert bare == []


def test_the_api_page_names_everything_that_the_library_exports():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = import_module("jhf_ref").__all__
    assert [name for name in names if f"`{name}" not in page and f"`jhf.{name}" not in page] == []
