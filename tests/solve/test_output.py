"""What `jhf solve` writes, and what it leaves alone."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

TABLE = "id,x,y\na,1,oak\nb,2,\nc,5,yew\nd,6,\n"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_the_file_holds_what_stdout_would(solve):
    printed = solve("t.csv --label y --method clamped", TABLE).stdout
    assert printed.startswith("id,score,prediction,labeled,unreachable\na,-1.0,oak,true,false\n")
    assert solve("t.csv --label y --method clamped -o out.csv").stdout == ""
    assert files() == {"t.csv": TABLE.encode(), "out.csv": printed.encode()}


@pytest.mark.parametrize("name", ["t.csv", "./t.csv", "soft.csv", "hard.csv", "e.csv"])
def test_an_input_is_never_replaced(solve, name):
    Path("t.csv").write_text(TABLE)
    Path("e.csv").write_text("a,b\nc,d\n")
    Path("soft.csv").symlink_to("t.csv")
    Path("hard.csv").hardlink_to("t.csv")
    before = files()
    assert "would replace" in solve(f"t.csv --label y --edges e.csv -o {name}").refusal()
    assert files() == before


def test_a_full_disk_leaves_the_old_output(solve, monkeypatch):
    Path("t.csv").write_text(TABLE)
    Path("out.csv").write_text("old")
    before, write = files(), Path.write_bytes

    def write_half(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert "No space left" in solve("t.csv --label y -o out.csv").refusal()
    assert files() == before


@pytest.mark.parametrize(
    ("name", "cause"), [("none/out.csv", "folder does not exist"), (".", "not a regular file")]
)
def test_an_impossible_destination_is_refused_first(solve, name, cause):
    assert cause in solve(f"missing.csv --label y -o {name}").refusal()


def test_no_cell_becomes_a_formula(solve):
    table = 'id,x,y\n=1+1,1,@oak\n-2,2,\n" +A1",5,-yew\n"a;=1",6,\n'
    outcome = solve("t.csv --label y", table)
    assert outcome.column("id") == ["'=1+1", "-2", "'+A1", "a;=1"]
    assert outcome.column("prediction") == ["'@oak", "'@oak", "'-yew", "'-yew"]
    assert '\n"a;=1",' in outcome.stdout
    assert "before 6 cells, such as '=1+1'" in outcome.stderr
    assert solve("t.csv --label y --no-escape").column("id") == ["=1+1", "-2", "+A1", "a;=1"]


def test_no_cell_controls_the_terminal(solve, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("typer.testing._NamedTextIOWrapper.isatty", lambda _: True)
        assert r"\x1b[2Joak" in solve("t.csv --label y", TABLE.replace("oak", "\x1b[2Joak")).stdout
    report = solve("t.csv --label y", TABLE.replace("oak", "\aoak")).stderr
    assert r"'\x07oak'" in report
    assert "\a" not in report


@pytest.mark.parametrize(
    ("table", "options", "texts"),
    [
        ("x,y\n1,$\\bad$\n2,$\\bad$\n3,\n6,_b\n7,_b\n", "", ["$\\bad$", "_b", "error rate"]),
        ("p,q,r,y\n1,1,2,.5\n2,1,3,\n4,3,1,2\n5,4,4,3\n", "", ["principal", "mean squared error"]),
        (TABLE + "e,7,\n", "--edges e.csv", ["unreachable", "no cross-validation"]),
        pytest.param(
            TABLE + "e,1,oak\n",
            "--method soft",
            ["the soft fit at η = ", "<!-- η -->"],
            marks=pytest.mark.slow,
        ),
    ],
    ids=["classes", "regression", "given graph", "soft"],
)
def test_the_plot_shows_the_fit_and_the_search(solve, table, options, texts):
    assert solve(f"t.csv --label y --plot fit.svg {options}", table, "a,b\nc,d\n").code == 0
    drawing = Path("fit.svg").read_text("utf-8")
    assert [text for text in texts if text not in drawing] == []


def test_output_is_utf_8_in_any_locale_and_needs_no_optional_package(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE.replace("oak", "chêne"), encoding="utf-8")
    command = (
        "import sys\nsys.modules.update(sklearn=None, openpyxl=None, matplotlib=None)\n"
        "from jhf_ref.cli.main import app; app()"
    )
    result = subprocess.run(
        [sys.executable, "-c", command, "solve", tmp_path / "t.csv", "--label", "y"],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        check=True,
    )
    assert result.stdout.decode().count("chêne") == 2


@pytest.mark.parametrize("digits", ["", "--digits 12"])
def test_the_tables_columns_and_every_score_can_be_written(solve, digits):
    table = "id,score,y\na,=1,p\nb,,\nc,3,q\nd,4,r\ne,5,\n"
    options = f"--edges e.csv --method clamped --keep-columns --all-scores {digits}"
    outcome = solve(f"t.csv --label y {options}", table, "a,b,1\nb,c,2\nb,d,5\n")
    assert outcome.stdout.startswith(
        "id,score,prediction,labeled,unreachable,score_p,score_q,score_r,input_score,y\n"
    )
    by_class = [outcome.column(f"score_{name}") for name in "pqr"]
    assert [float(column[1]) for column in by_class] == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    assert [column[4] for column in by_class] == [""] * 3
    assert outcome.column("input_score") == ["'=1", "", "3", "4", "5"]


def test_a_plot_with_control_characters_in_its_names_is_well_formed(solve):
    table = TABLE.replace("oak", "o\x01ak").replace("x", "x\x02z")
    assert solve("t.csv --label y --plot fit.svg", table).code == 0
    assert ElementTree.parse("fit.svg").getroot().tag.endswith("svg")
