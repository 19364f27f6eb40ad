import json
import sys

import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from jhf_ref import __version__, experiments
from jhf_ref.cli.main import app
from jhf_ref.experiments import figures


@pytest.fixture
def reproduce(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JHF_DATA", str(tmp_path))
    return lambda *arguments: CliRunner().invoke(app, ["reproduce", *arguments])


def test_a_figure_is_written_with_its_table(reproduce, tmp_path):
    result = reproduce("figure-1", "--output", "new/[folder]")
    image, *others = (tmp_path / line for line in result.stdout.splitlines())
    assert image.read_bytes().startswith(b"\x89PNG")
    assert [path.name for path in others] == ["figure-1-matrices.csv", "figure-1.json"]
    written = figures.load("figure-1", image.parent)
    assert_frame_equal(written["matrices"], figures.load("figure-1")["matrices"])
    assert json.loads(others[-1].read_text())["versions"]["jhf-ref"] == __version__


@pytest.mark.slow
def test_a_quick_run_shows_progress_and_records_its_settings(reproduce, tmp_path):
    result = reproduce("figure-6", "--quick", "--data", "thyroid", "--seed", "3", "--jobs", "1")
    assert (result.exit_code, "2/2" in result.stderr) == (0, True)
    manifest = json.loads((tmp_path / "results" / "figure-6.json").read_text())
    assert (manifest["repeats"], manifest["seed"], manifest["data"]) == (2, 3, ["thyroid"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["figure-4"], "save https://"),
        (["figure-6"], "soldat.rda"),
        (["figure-5", "--data", "solubility"], "use ionosphere, thyroid"),
        (["figure-3", "--data", "thyroid"], "no choice of data sets"),
        (["figure-7"], "figure-7"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(reproduce, tmp_path, arguments, message):
    result = reproduce(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not list(tmp_path.rglob("figure-*"))


def test_a_missing_extra_gives_the_install_command(reproduce, monkeypatch):
    monkeypatch.delitem(sys.modules, "jhf_ref.experiments.figures")
    monkeypatch.delattr(experiments, "figures")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = reproduce("figure-1")
    assert (result.exit_code, 'pip install ".[experiments]"' in result.stderr) == (2, True)
