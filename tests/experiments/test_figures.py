"""The experiments against the paper's numbers, and the committed tables against the code."""

import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from jhf_ref import InvalidInputError
from jhf_ref.experiments import _comparison, _moons, _proteins, datasets, figures
from jhf_ref.experiments.figures import Design, Runner
from tests.repeats import repeats

HERE = Runner(jobs=1, cache=False)


@pytest.fixture(scope="module")
def cases():
    """Figure 2's unlabeled points by case number, the heaviest in case 38's estimate first."""
    points = figures.compute("figure-2")["points"].dropna()
    return points.set_index("case").sort_values("weight", ascending=False)


def assert_committed(fresh, committed):
    assert_frame_equal(fresh, committed.reset_index(drop=True), check_dtype=False, rtol=1e-5)


def test_case_38_has_the_printed_estimate(cases):
    assert round(cases.loc[38, "f"], 2) == -0.42
    assert round(cases.loc[38, "supervised"], 2) == 1


def test_its_top_ten_are_the_printed_ones_in_order(cases):
    assert cases.index[:10].tolist() == [72, 129, 84, 69, 74, 71, 36, 108, 20, 59]


def test_they_carry_the_printed_weight(cases):
    assert round(cases["weight"].iloc[:10].sum(), 2) == 0.68


def test_its_own_weight_has_the_printed_rank(cases):
    assert cases.index.get_loc(38) + 1 == cases.loc[38, "rank"] == 68


def test_two_printed_numbers_do_not_reproduce(cases):
    terms = cases["weight"] * cases["supervised"]
    assert terms.sum() == pytest.approx(cases.loc[38, "f"], abs=1e-12)  # display (21)
    assert round(terms.iloc[:10].sum(), 2) != -0.38
    assert round(cases.loc[38, "weight"], 3) != 0.002
    assert round(cases["weight"].iloc[38 - 1], 3) == 0.002


def test_the_supervised_boundary_is_as_far_from_either_class():
    moons = datasets.two_moons()
    curve = figures.load("figure-2")["boundaries"].query("gamma > 0")[["x1", "x2"]].to_numpy()
    distances = np.linalg.norm(curve[:, None] - moons.X[moons.labeled], axis=-1)
    gap = distances[:, :3].min(axis=1) - distances[:, 3:].min(axis=1)
    assert abs(gap).max() < moons.bandwidth * np.log(3)  # three labels of a class can add up


def test_figure_1_joins_b_and_c_by_three_edges_in_series():
    entries = figures.compute("figure-1")["matrices"].set_index(
        ["graph", "matrix", "row", "column"]
    )
    entry = entries["fraction"].map(Fraction).sort_index()
    assert entry["supervised", "adjacency", "b", "c"] == 0
    assert entry["offset", "adjacency", "b", "c"] == 1 / (3 / Fraction(1, 2))
    for matrix in "adjacency", "laplacian":
        total = entry["supervised", matrix] + entry["offset", matrix]
        assert total.equals(entry["semi-supervised", matrix])


@pytest.mark.parametrize("name", ["figure-1", "figure-2"])
def test_the_committed_small_figures_are_what_the_code_gives(name):
    committed = figures.load(name)
    for table, fresh in figures.compute(name).items():
        assert_committed(fresh, committed[table])


@pytest.mark.parametrize("noise", [(0.4,), *repeats(_moons.NOISE)])
def test_the_committed_noise_study_is_what_the_code_gives(noise, monkeypatch):
    monkeypatch.setattr(_moons, "NOISE", noise)
    committed = figures.load("figure-3")
    committed["errors"] = committed["errors"].query("repeat == 0 and sigma in @noise")
    for table, fresh in figures.compute("figure-3", Design(repeats=1), HERE).items():
        assert_committed(fresh, committed[table])


@pytest.mark.parametrize(("name", "data"), [("figure-5", "thyroid"), ("figure-6", "ionosphere")])
@pytest.mark.slow
def test_the_committed_comparisons_are_what_the_code_gives(name, data):
    fresh = figures.compute(name, Design(repeats=1, data=(data,)), HERE)["errors"]
    assert_committed(fresh, figures.load(name)["errors"].query("repeat == 0 and data == @data"))


@pytest.mark.usefixtures("unshipped_data")
@pytest.mark.filterwarnings("ignore::jhf_ref.UnreachableWarning")
@pytest.mark.slow
def test_the_protein_fit_is_a_saddle_at_small_gamma_and_as_committed():
    saddle, minimizer = _proteins._split(datasets.proteins(), 0, 0, 100, (0.001, 0.2))
    assert (saddle["saddle"], minimizer["saddle"]) == (True, False)
    committed = figures.load("figure-4")["errors"].iloc[0].to_dict()
    assert minimizer == pytest.approx(committed, rel=1e-5)


@pytest.mark.usefixtures("unshipped_data")
@pytest.mark.slow
def test_the_protein_graph_is_not_psd_and_one_gamma_is_safe_for_every_split():
    W = datasets.proteins().W.toarray()
    assert round(np.linalg.eigvalsh(W)[0], 4) == -0.1094
    # By interlacing, no block (ΔS)_UU has an eigenvalue below the least of ΔS.
    assert 0.1192 < -np.linalg.eigvalsh(W - W / W.sum(axis=1) @ W)[0] < 0.1193 < _proteins.GAMMA


def test_the_solver_marks_a_saddle_exactly_where_an_eigenvalue_is_negative():
    path = figures.load("figure-4")["path"]
    assert (path["saddle"] == (path["smallest_eigenvalue"] < 0)).all()


@pytest.mark.parametrize(("name", "cells"), [("figure-5", 2 * 5 * 6), ("figure-6", 4 * 5 * 3)])
def test_the_committed_runs_are_complete(name, cells):
    counts = figures.load(name)["errors"].groupby(["data", "labels", "method"])["error"].count()
    assert counts.tolist() == [50] * cells


def test_the_cut_off_methods_kept_to_the_papers_bandwidths():
    rows = figures.load("figure-5")["errors"]
    below = rows[rows["bandwidth"] < rows["data"].map(_comparison.CUTOFFS)]
    assert set(below["method"]) == {"joint", "clamped", "nadaraya-watson"}


@pytest.mark.parametrize("sizes", [(10,), *repeats(_comparison.SIZES)])
def test_the_seed_changes_the_splits(sizes, monkeypatch):
    monkeypatch.setattr(_comparison, "SIZES", sizes)
    design = Design(repeats=1, seed=1, data=("thyroid",))
    fresh = figures.compute("figure-6", design, HERE)["errors"]
    committed = figures.load("figure-6")["errors"]
    committed = committed.query("repeat == 0 and data == 'thyroid' and labels in @sizes")
    assert not np.allclose(fresh["error"], committed["error"], atol=1e-4)


@pytest.mark.parametrize("name", figures.NAMES[1:])
def test_every_panel_is_drawn_offline_with_data_and_labels(name):
    for ax in figures.draw(name).axes:
        assert ax.has_data()
        assert ax.get_title()
        assert ax.get_ylabel()
        assert any(other.get_xlabel() for other in ax.get_shared_x_axes().get_siblings(ax))


def test_tables_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "figure-1.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InvalidInputError, match="not in format 1"):
        figures.load("figure-1", tmp_path)


@pytest.mark.parametrize("name", ["figure-5", "figure-6"])
def test_the_documented_errors_are_those_of_the_committed_run(name):
    page = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text(encoding="utf-8")
    section = page.split(f"figures/{name}.png")[1].split("###")[0]
    rows, errors = re.findall(r"(?m)^\| `(.+?)` \| (.+) \|$", section), figures.load(name)["errors"]
    assert len(rows) >= 5
    for methods, documented in rows:
        if " − " in methods:
            found = figures.difference(errors, *methods.split(" − "))
        else:
            found = figures.summarize(errors[errors["method"] == methods], ["data"])
        found = found.set_index("data").loc[errors["data"].unique()]
        shown = re.split(" [|±] ", documented.replace("−", "-"))
        for text, value in zip(shown, found.to_numpy().ravel(), strict=True):
            assert text == f"{value:z.{max(3, len(text.partition('.')[2]))}f}"
