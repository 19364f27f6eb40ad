"""A W that a method can take as directed is fitted and judged as given."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicRegressor
from jhf_ref.problem import Problem
from jhf_ref.validation import as_fraction, asymmetry

FORWARD = 1 + 1e-8


def drifting_path(n, forward=FORWARD):
    """W, y, and the gambler's chance to reach the far end, which is the clamped fit."""
    W = sparse.diags_array([np.full(n - 1, forward), np.ones(n - 1)], offsets=[1, -1]).tocsr()
    y = np.r_[0, np.full(n - 2, np.nan), 1]
    chance = np.expm1(-np.log1p(forward - 1) * np.arange(n))
    return W, y, chance / chance[-1]


def test_a_slight_drift_on_a_long_path_is_fitted_and_judged():
    W, y, truth = drifting_path(20_001)
    model = JointHarmonicRegressor(kernel="precomputed", method="clamped", cv=None)
    assert_allclose(jhf.clamped_harmonic(W, y).f, truth, atol=1e-9)
    assert_allclose(model.fit(W, y).scores_, truth, atol=1e-9)
    assert jhf.verify(W, y, truth, method="clamped").verdict == "right"
    assert jhf.verify(W, y, np.linspace(0, 1, len(y)), method="clamped").verdict == "wrong"


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_last_bit_counts_in_a_verdict(form):
    W = form([[0, 1, 0], [1, 0, 1 + 2.0**-52], [0, 1, 0]])
    assert jhf.verify(W, [0, None, 1], [0, 0.5, 1], method="clamped").directed


@pytest.mark.parametrize(("bit", "kept"), [(30, 1), (52, Fraction(1, 2))])
def test_exact_digits_average_only_what_the_float64_fit_does(bit, kept):
    W, y = [[0, 1, 0], [1, 0, 1 + 2.0**-bit], [0, 1, 0]], [0, None, 1]
    middle = (2**bit + Fraction(kept)) / (2 ** (bit + 1) + kept)
    assert jhf.exact.clamped_harmonic(W, y).f[1] == middle
    digits = jhf.reference.clamped_harmonic(W, y, digits=30).f[1]
    assert abs(as_fraction(digits) - middle) < 1e-30


def test_the_estimate_counts_the_averaging():
    W, y, truth = drifting_path(5000, 1 + 2.0**-44)
    fit = jhf.clamped_harmonic(W, y)
    assert 1e-11 < abs(fit.f - truth).max() <= fit.error_estimate


@pytest.mark.parametrize("n", [50, 700])
def test_the_fit_keeps_the_symmetric_solvers_where_the_drift_cannot_show(n):
    W, y, truth = drifting_path(n, 1 + 2.0**-50)
    fit = jhf.clamped_harmonic(W, y)
    assert fit.route.startswith("clamped/")
    assert_allclose(fit.f, truth, atol=1e-12)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_asymmetry_adds_up_each_row_s_worst_ratio(form):
    W = np.eye(600)
    W[0, 599], W[599, 0] = 2, 3
    W[0, 1], W[1, 0] = 5, 4
    assert asymmetry(form(W)) == 1 / 2 + 1 / 4 + 1 / 2
    W[2, 3] = 1e-300
    assert asymmetry(form(W)) == np.inf


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_directed_graph_s_components_ignore_direction_and_its_reach_does_not(form):
    W = np.zeros((5, 5))
    W[[1, 1, 4], [0, 2, 3]] = 1e-300
    problem = Problem.of(form(W), {0: 1}, directed=True)
    assert (problem.component == problem.component[0]).tolist() == [True] * 3 + [False] * 2
    assert problem.component[3] == problem.component[4]
    assert problem.unreachable.tolist() == [False, False, True, True, True]
