"""What the stored notebooks must contain. `python notebooks/run.py` executes them."""

import re
from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = {path.name: nbformat.read(path, 4) for path in sorted(FOLDER.glob("*.ipynb"))}
NUMBERED = {
    *(f"prop-{number}" for number in (7, 8, 10, 11, 12, 16, 19)),
    *(f"lemma-{number}" for number in (9, 13, 14, 15, 17, 20)),
    *(f"theorem-{number}" for number in (18, 21)),
    *(f"remark-{number}" for number in range(1, 7)),
}
FORMULA = r"\$\$[^$]+\$\$|\$[^$]+\$"
each_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


def cells(name, kind):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == kind]


def source(name, kind):
    return "\n".join(cell.source for cell in cells(name, kind))


def outputs(name):
    return [output for cell in cells(name, "code") for output in cell.outputs]


def checked_live(cell):
    """The claims that a cell puts to the whole gate, asserts, and shows to hold."""
    if "assert report.passed" not in cell.source.splitlines():
        return set()
    shown = "".join(output.get("text", "") for output in cell.outputs)
    return set(re.findall(r"^([\w-]+): holds", shown, re.MULTILINE))


def links(text):
    return re.findall(r"\]\(([^)#]+)", text)


def test_the_index_lists_all_thirteen_in_order():
    listed = links((FOLDER / "README.md").read_text(encoding="utf-8"))
    assert [link for link in listed if link.endswith(".ipynb")] == list(NOTEBOOKS)
    assert len(NOTEBOOKS) == 13


def test_every_numbered_result_and_remark_is_checked_live():
    checked = [checked_live(cell) for name in NOTEBOOKS for cell in cells(name, "code")]
    assert not NUMBERED.difference(*checked)


@each_notebook
def test_the_outputs_are_those_of_one_clean_run(name):
    nbformat.validate(NOTEBOOKS[name])
    counts = [cell.execution_count for cell in cells(name, "code")]
    assert counts == list(range(1, len(counts) + 1))
    assert not [o for o in outputs(name) if o.output_type == "error" or o.get("name") == "stderr"]


@each_notebook
def test_there_are_fractions_a_picture_and_a_report_in_a_small_file(name):
    kinds = {kind for output in outputs(name) for kind in output.get("data", {})}
    assert kinds >= {"text/latex", "image/png"}
    assert "print(report)" in source(name, "code")
    assert (FOLDER / name).stat().st_size < 200_000


@each_notebook
def test_no_path_of_a_machine_is_stored(name):
    text = (FOLDER / name).read_text(encoding="utf-8")
    words = re.sub(r'"image/png": "[^"]*"', "", text)
    assert not re.findall(r"(?<![\w.)}])/[a-zA-Z]+/\w+|\b[A-Z]:\\\\|site-packages", words)


@each_notebook
def test_each_number_in_the_prose_is_in_the_code(name):
    number = r"\d+\.\d+|\d+/\d+|\d+%"
    references = FORMULA + r"|Sections? [\d.]+((, | and | to )[\d.]+)*"
    quoted = re.findall(number, re.sub(references, "", source(name, "markdown")))
    assert not set(quoted) - set(re.findall(number, source(name, "code")))


@each_notebook
def test_the_mathematics_has_nothing_that_markdown_would_take(name):
    formulas = re.findall(FORMULA, source(name, "markdown"))
    assert not [text for text in formulas if re.search(r"[*<>|]|\\[^a-zA-Z]|operatorname", text)]


@each_notebook
def test_links_lead_somewhere(name):
    assert not [link for link in links(source(name, "markdown")) if not (FOLDER / link).exists()]


@each_notebook
def test_each_exercise_has_an_answer(name):
    text = source(name, "markdown")
    assert text.count("**Try it.**") == text.count("<summary>Answer</summary>") > 0
