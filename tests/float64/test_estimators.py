"""The contract of the three estimators, against `jhf.exact` and the author's own package."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.strategies import graphs
from tests.float64.hard_graphs import ordinary
from tests.float64.judging import error, outcome
from tests.repeats import examples

JTHARM = json.loads((Path(__file__).parents[1] / "cases/jtharm.json").read_text("utf-8"))["cases"]
CALLS = [
    ("joint_harmonic", (0,)),
    ("joint_harmonic", (0.25,)),
    ("joint_harmonic", (math.inf,)),
    ("clamped_harmonic", ()),
    ("nadaraya_watson", ()),
]
every_call = pytest.mark.parametrize(("name", "gamma"), CALLS)
# A pair with no label, and a path whose first vertex is labeled.
SPLIT = [
    [1, 0.5, 0, 0, 0],
    [0.5, 1, 0, 0, 0],
    [0, 0, 1, 0.5, 0],
    [0, 0, 0.5, 1, 0.5],
    [0, 0, 0, 0.5, 1],
]


@pytest.mark.filterwarnings("ignore::jhf_ref.UnreachableWarning")
@pytest.mark.parametrize("case", JTHARM, ids=lambda case: case["name"])
def test_the_first_authors_package_agrees(case):
    y, mean = np.full(len(case["W"]), np.nan), np.mean(case["y"])
    y[case["labeled"]] = case["y"]
    fit, centered = (
        jhf.joint_harmonic(case["W"], labels, case["gamma"], allow_saddle=case["saddle"])
        for labels in (y, y - mean)
    )
    assert fit.saddle == case["saddle"]
    assert error(fit.f, case["f"]) < 1e-12
    assert error(fit.y[np.isnan(y)], case["y_u"]) < 1e-12
    assert error(centered.f + mean, case["f_centered"]) < 1e-12


@examples(150)
@given(graphs(), st.sampled_from(CALLS))
def test_every_family_agrees_with_rational_arithmetic(graph, call):
    name, gamma = call
    fit, _ = outcome(getattr(jhf, name), graph.W, graph.y, *gamma)
    truth, _ = outcome(getattr(jhf.exact, name), graph.W, graph.y, *gamma)
    if isinstance(truth, str):
        assert fit in (truth, "not_unique")
    else:
        assert error(fit.f, truth.f) <= fit.error_estimate < 1e-8
        assert error(fit.y, truth.y) < 1e-8
        assert_array_equal(fit.unreachable, truth.unreachable)
        assert (fit.saddle, fit.definiteness) == (False, "established")


@every_call
def test_each_response_is_fitted_on_its_own_scale(name, gamma):
    W, y = ordinary(9)
    scales, estimator = np.array([1e300, -1.0, 1e-300, 0.0]), getattr(jhf, name)
    fit, one = estimator(W, y[:, None] * scales, *gamma), estimator(W, y, *gamma)
    assert_allclose(fit.f, one.f[:, None] * scales, rtol=1e-12, equal_nan=False)
    assert_allclose(fit.y, one.y[:, None] * scales, rtol=1e-12)
    assert 0.2 < fit.error_estimate / 1e300 / one.error_estimate < 5


@every_call
@pytest.mark.parametrize("factor", [2.0**-900, 2.0**1020])
def test_scaling_w_and_gamma_together_changes_nothing(name, gamma, factor):
    (W, y), estimator = ordinary(9), getattr(jhf, name)
    scaled = estimator(W * factor, y, *(each * factor for each in gamma))
    assert error(scaled.f, estimator(W, y, *gamma).f) < 1e-13


@every_call
def test_no_input_is_written_to_and_its_form_does_not_matter(name, gamma):
    (W, y), estimator = ordinary(9), getattr(jhf, name)
    W.flags.writeable = y.flags.writeable = False
    expected = estimator(W, y, *gamma).f
    strided = W.repeat(2, axis=1)[:, ::2]
    for form in (W.tolist(), W.T, strided, sparse.dok_array(W), sparse.csc_matrix(W)):
        assert_array_equal(estimator(form, y.tolist(), *gamma).f, expected)


def test_a_graph_of_several_strips_matches_proposition_12_in_numpy():
    for bandwidth in (0.02, 1.0):  # K is formed from Δ, and then from W.
        W, y = ordinary(300, bandwidth)
        U, S = np.isnan(y), W / W.sum(axis=1, keepdims=True)
        K, Y = W - W @ S, y.copy()
        Y[U] = np.linalg.solve(K[U][:, U] + 0.1 * np.eye(U.sum()), -K[U][:, ~U] @ y[~U])
        assert error(jhf.joint_harmonic(W, y, 0.1).f, S @ Y) < 1e-12


def test_with_every_vertex_labeled_the_joint_fit_is_the_smoother():
    W, y = [[1, 0.5], [0.5, 1]], [3, 0]
    assert error(jhf.joint_harmonic(W, y).f, [2, 1]) < 1e-15
    assert jhf.clamped_harmonic(W, y).f.tolist() == y


def test_a_huge_gamma_gives_the_limit():
    W, y = ordinary(9)
    assert (
        error(jhf.joint_harmonic(W, y, 1e308).f, jhf.exact.joint_harmonic(W, y, math.inf).f) < 1e-15
    )


def test_zero_labels_give_an_exact_zero():
    fit = jhf.joint_harmonic(ordinary(3)[0], [0, None, 0])
    assert (fit.f.tolist(), fit.error_estimate) == ([0, 0, 0], 0)


def test_a_fit_that_overflows_says_so():
    with pytest.warns(jhf.AccuracyWarning, match="by any amount"):
        fit = jhf.joint_harmonic([[1, 1], [1, 0]], [[1.7e308], [None]], 0.49, allow_saddle=True)
    assert fit.error_estimate == math.inf


@pytest.mark.parametrize(
    ("name", "gamma", "f", "unreachable"),
    [
        ("joint_harmonic", (0,), [None, None, 3, 3, 3], [0, 1]),
        ("joint_harmonic", (math.inf,), [0, 0, 2, 0.75, 0], [0, 1]),
        ("clamped_harmonic", (), [None, None, 3, 3, 3], [0, 1]),
        ("nadaraya_watson", (), [None, None, 3, 3, None], [0, 1, 4]),
    ],
)
def test_vertices_that_no_label_reaches_get_one_warning(name, gamma, f, unreachable):
    with pytest.warns(jhf.UnreachableWarning) as caught:
        fit = getattr(jhf, name)(SPLIT, [None, None, 3, None, None], *gamma)
    assert [warning.filename for warning in caught] == [__file__]
    assert error(fit.f, f) < 1e-14
    assert np.flatnonzero(fit.unreachable).tolist() == unreachable


@every_call
def test_remark_5_at_a_vertex_agrees_with_rational_arithmetic(name, gamma):
    W, y = ordinary(6)
    for labels in (y, np.column_stack([y, y**2])):
        fit = getattr(jhf, name)(W, labels, *gamma)
        truth = getattr(jhf.exact, name)(W, labels, *gamma).predict(W)
        assert error(fit.predict(W), truth) < 1e-13
        assert error(fit.predict(sparse.csr_matrix(W)), truth) < 1e-13
        assert error(fit.predict(W[2]), truth[2]) < 1e-13


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_prediction_takes_weights_of_any_range_and_skips_what_is_undetermined(form):
    fit = jhf.nadaraya_watson(np.ones((3, 3)), [1, None, 4])
    rows = [[1e308, 0, 1e308], [1e-323, 1, 5e-324], [0, 1, 0], [0, 0, 0]]
    similarities = form(rows)
    assert error(fit.predict(similarities), [2.5, 2, None, None]) < 1e-15
    assert (similarities != form(rows)).sum() == 0


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_no_new_case_gets_no_prediction(form):
    assert jhf.joint_harmonic(*ordinary(3)).predict(form(np.empty((0, 3)))).shape == (0,)
