"""Every promise of docs/numerics.md, attacked with hard graphs and judged by `jhf.reference`."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import jhf_ref as jhf
from jhf_ref.experiments.datasets import thyroid
from tests.float64 import judging
from tests.float64.hard_graphs import (
    FAMILIES,
    Case,
    build,
    cases,
    narrow,
    near_duplicates,
    ordinary,
)
from tests.float64.judging import Trial, certified, error, outcome
from tests.repeats import examples, repeats


@examples(120)
@given(cases())
def test_the_clamped_fit_is_right_to_1e_12_on_any_graph(case):
    judging.judge_clamped(case)


@examples(60)
@given(cases())
def test_m_ll_and_p_are_right_to_1e_12_on_any_graph(case):
    judging.judge_positive_matrices(case)


@examples(120)
@given(cases([narrow]))
def test_the_joint_fit_is_right_to_1e_10_on_narrow_graphs(case):
    judging.judge_narrow(case)


@pytest.mark.parametrize("bandwidth", [0.02, *repeats(0.1, 0.5, 5), 100])
@pytest.mark.parametrize("gamma", [0, *repeats(1e-12, 1e-3), 1e8])
def test_the_joint_fit_is_right_to_1e_10_on_the_thyroid_data(bandwidth, gamma):
    table = thyroid()
    y = np.where(np.arange(len(table.y)) % 10 == 3, table.y, np.nan)
    judging.judge_narrow(Case(jhf.kernel_graph(table.standardized(), bandwidth), y, gamma))


@examples(300)
@given(cases())
def test_the_estimate_is_never_below_the_error(case):
    judging.judge_joint(case)


@examples(100)
@given(cases())
def test_nor_is_it_for_saddles_and_limits(case):
    judging.judge_saddle(case)


@pytest.mark.parametrize("seeds", [8, *repeats(25)])
def test_the_estimate_is_seldom_far_above_the_error_and_few_problems_are_declined(seeds):
    drawn = [build(family, 10, seed) for family in FAMILIES for seed in range(seeds)]
    found = [judging.judge_joint(case, allow_saddle=True)[0] for case in drawn]
    trials = [each for each in found if isinstance(each, Trial)]
    ratios = np.array([each.estimate / max(each.error, 2.0**-52) for each in trials])
    assert np.median(ratios) < 1e3
    assert np.mean(ratios > 1e4) < 0.05
    assert found.count(judging.DECLINED) < 0.06 * len(found)
    assert any(each.error > 1e-8 for each in trials)


def test_a_warning_gives_the_size_the_cause_and_the_remedy():
    W, y = ordinary(30, bandwidth=100, kernel="gaussian")
    message = (
        r"fit at γ = 1e-11 may be wrong by as much as \d.\de-0\d: .*wide kernel.*jhf.reference"
    )
    with pytest.warns(jhf.AccuracyWarning, match=message) as caught:
        fit = jhf.joint_harmonic(W, y, 1e-11)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(jhf.AccuracyWarning, match="prediction may be wrong.*y is ill determined"):
        fit.predict(W[0])


@pytest.mark.parametrize("gamma", [1e-9, 1e-3, 1e8])
def test_tiny_scores_keep_their_signs_and_their_digits(gamma):
    X = np.random.default_rng(0).normal(size=(30, 2))
    W, y = jhf.kernel_graph(X, 0.015), np.array([1, -1, 1, -1] + [np.nan] * 26)
    truth = jhf.reference.joint_harmonic(W, y, gamma, digits=300).f.astype(float)
    assert np.abs(truth).min() < 1e-20
    assert_allclose(jhf.joint_harmonic(W, y, gamma).f, truth, rtol=1e-9)
    assert_allclose(
        jhf.joint_harmonic_path(W, y, judging.grid_around(gamma))[0].f, truth, rtol=1e-9
    )


def test_a_long_chain_of_the_weakest_links_is_solved():
    links = np.where(np.arange(39) % 2, 0.25, 1e-300)
    W, y = np.eye(40) + np.diag(links, 1) + np.diag(links, -1), [0, *[None] * 38, 20]
    steps = (np.arange(40) + 1) // 2
    assert error(jhf.clamped_harmonic(W, y).f, steps) < 1e-12
    assert error(jhf.joint_harmonic(W, y).f, certified("joint_harmonic", W, y).f) < 1e-10


@pytest.mark.parametrize("estimator", ["clamped_harmonic", "joint_harmonic"])
@pytest.mark.parametrize("weak", [1e-200, 1e-250, 1e-260, 1e-300])
def test_weights_that_span_more_than_float64_are_never_quietly_wrong(estimator, weak):
    W, y = np.array([[1e300, 0, weak], [0, 1, 3.3 * weak], [weak, 3.3 * weak, 0]]), [1, -1, None]
    fit, warned = outcome(getattr(jhf, estimator), W, y)
    if fit != "not_unique":
        truth = getattr(jhf.exact, estimator)(W, y)
        assert error(fit.f, truth.f) <= fit.error_estimate
        assert warned == (fit.error_estimate > 1e-8)


def test_the_estimate_covers_the_substitutions_when_y_is_nearly_constant():
    assert isinstance(judging.judge_joint(build(near_duplicates, 5, 8610))[0], Trial)


@pytest.mark.parametrize("judge", [judging.judge_narrow, judging.judge_sparse_joint])
def test_the_estimate_covers_underflow_from_subnormal_weights(judge):
    W = np.array([[1, 4e-317, 4e-317], [4e-317, 1, 1e-212], [4e-317, 1e-212, 1]])
    assert isinstance(judge(Case(W, np.array([np.nan, np.nan, 0.1239]), 0.0))[0], Trial)
