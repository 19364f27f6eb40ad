import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLUEPRINT = sorted((ROOT / "docs" / "blueprint").glob("*.md"))


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in text(p)], ids=lambda p: p.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A closing fence would be taken for the last line of an example's output.
    examples = re.sub(r"(?m)^```.*$", "", text(page))
    test = doctest.DocTestParser().get_doctest(examples, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("page", [*PAGES, *BLUEPRINT], ids=lambda p: p.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in text(PAGES[0])] == []


def test_the_readme_counts_the_errata_in_the_gates_words():
    (counted,) = re.findall(r"(?m)^Errata: (.*)\.$", text(ROOT / "docs" / "errata.md"))
    assert counted in " ".join(text(PAGES[0]).split())


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text(PAGES[0]).splitlines() if ".venv/bin/pytest" in line]
    assert command in map(str.strip, text(ROOT / ".ci" / "run").splitlines())
