"""The accurate residual on a dense graph, and the routes that refine with it."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.float64 import limits
from jhf_ref.float64.joint import cholesky, preconditioned
from jhf_ref.float64.joint.residual import accurately_smoothed
from jhf_ref.float64.linalg.accurate import AccurateLaplacian
from jhf_ref.float64.scaled_graph import ScaledGraph
from tests.float64 import judging
from tests.float64.hard_graphs import build, cases, near_duplicates, ordinary
from tests.float64.judging import error, outcome, preconditioned_first
from tests.repeats import examples

rational = np.vectorize(Fraction, otypes=[object])


@pytest.mark.parametrize("bandwidth", [0.01, 0.3, 100])
@pytest.mark.parametrize("spread", [1, 1e-9])
def test_the_residual_is_within_its_bounds_of_the_exact_one(bandwidth, spread):
    random = np.random.default_rng(0)
    graph = ScaledGraph(jhf.kernel_graph(random.normal(size=(20, 2)), bandwidth))
    Y = 1 + spread * random.normal(size=(20, 2))
    with patch.object(limits, "STRIP_ROWS", 7):
        found = accurately_smoothed(graph, Y)
    W = rational(graph.W * graph.scale)
    degrees = W.sum(axis=1)[:, None]
    f = W @ rational(Y) / degrees
    Delta_f = degrees * f - W @ f
    size = np.abs(Y).max()
    assert (abs(rational(found.f) - f) <= found.f_error * size + abs(f) / 2**53).all()
    allowed = found.Delta_error[:, None] * size + abs(Delta_f) / 2**53
    assert (abs(rational(found.Delta_f) - Delta_f) <= allowed).all()
    assert (found.Delta_error < 1e-18 * graph.strongest).all()


def test_refinement_restores_the_digits_that_a_wide_kernel_costs():
    W, y = ordinary(12, bandwidth=100, kernel="gaussian")
    truth = jhf.reference.joint_harmonic(W, y, 1e-11)
    fit = jhf.joint_harmonic(W, y, 1e-11)
    on_path = jhf.joint_harmonic_path(W, y, [1e-11, 1])[0]
    assert (fit.route, on_path.route) == ("joint/refined", "path/refined")
    for each in (fit, on_path):
        assert error(each.f, truth.f) <= each.error_estimate < 1e-11
        assert error(each.y, truth.y) <= each._y_error


def test_a_fit_with_a_tail_is_measured_and_keeps_its_small_entries():
    X = np.r_[np.random.default_rng(0).normal(size=(38, 2)), [[14, 0], [0, 20]]]
    W = jhf.kernel_graph(X, 2.0, kernel="gaussian")
    y = np.r_[1, -1, 1, -1, np.full(36, np.nan)]
    with patch.object(cholesky, "_improved", wraps=cholesky._improved) as improved:
        fit = jhf.joint_harmonic(W, y, 1e-4)
    truth = jhf.reference.joint_harmonic(W, y, 1e-4, digits=120).f.astype(float)
    assert improved.called
    assert fit.route == "joint/cholesky"
    assert np.abs(truth).min() < 1e-20
    assert error(fit.f, truth) <= fit.error_estimate < 1e-11
    assert fit.f == pytest.approx(truth, rel=1e-9, abs=0)


@pytest.mark.parametrize("gamma", [0, 1e-4, 10])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_iteration_gives_all_digits(gamma, scale):
    W, y = ordinary(40)
    y = np.column_stack([y, 1e-30 * (1 + y**2)])
    with preconditioned_first():
        fit = jhf.joint_harmonic(W * scale, y, gamma * scale)
    truth = jhf.reference.joint_harmonic(W * scale, y, gamma * scale).f
    assert fit.route == "joint/preconditioned"
    assert error(fit.f, truth) <= fit.error_estimate < 1e-10
    assert error(fit.f[:, 1], truth[:, 1]) < 1e-40


def test_the_iteration_accepts_no_matrix_that_only_its_factors_round_off_makes_definite():
    """Two loops are lightened until H has an eigenvalue of about −1e-9."""
    factored = 0
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(30, 3))
        X[-1] = X[-2]
        W = jhf.kernel_graph(X, 1.0)
        W[[-1, -2], [-1, -2]] -= 1e-9
        y = np.r_[1, -1, np.full(28, np.nan)]
        made = patch.object(preconditioned, "probes", wraps=preconditioned.probes)
        with preconditioned_first(), made as probed:
            assert outcome(jhf.joint_harmonic, W, y)[0] == "no_minimizer"
        factored += probed.called
    assert factored


@examples(60)
@given(cases())
def test_the_estimates_of_the_iteration_hold_on_hard_graphs(case):
    judging.judge_preconditioned(case)


def test_two_probes_that_both_miss_a_near_duplicate():
    judging.judge_preconditioned(build(near_duplicates, 6, 2290))


def test_an_iteration_that_would_be_slow_gives_way_to_a_factor_of_H():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = np.r_[np.resize([1, -1], 40), np.full(360, np.nan)]
    with patch.object(preconditioned, "_is_worth_trying", return_value=True):
        wide = jhf.joint_harmonic(jhf.kernel_graph(X, 3.0), y)
        narrow = jhf.joint_harmonic(jhf.kernel_graph(X, 0.15), y)
    assert (wide.route, wide.definiteness) == ("joint/preconditioned", "estimated")
    assert narrow.route in ("joint/cholesky", "joint/refined")
    assert narrow.definiteness == "established"


def test_a_kernel_that_is_singular_to_float32_is_factored_in_float64():
    X = np.random.default_rng(0).normal(size=(60, 3))
    W = jhf.kernel_graph(X, 100.0, kernel="gaussian")
    y = np.r_[1, -1, np.full(58, np.nan)]
    factored = patch.object(preconditioned, "_inverse_of_W", wraps=preconditioned._inverse_of_W)
    with preconditioned_first(), factored as inverse:
        fit = jhf.joint_harmonic(W, y, 1e-8)
    assert [call.args[-1] for call in inverse.call_args_list] == [np.float32, np.float64]
    assert error(fit.f, jhf.reference.joint_harmonic(W, y, 1e-8).f) <= fit.error_estimate < 1e-9


@pytest.mark.parametrize("allowed", [0, 1e-20, 1])
def test_each_row_of_a_sparse_product_is_within_its_noise(allowed):
    """At 1e-20 only the hub needs twice the working precision."""
    random = np.random.default_rng(0)
    A = np.eye(99, k=1) * random.random(99)
    A[0, 1:] = random.random(98)
    graph = ScaledGraph(sparse.csr_array(A + A.T), scale=1.0)
    v = 1 + 1e-13 * random.normal(size=(99, 2))
    found = AccurateLaplacian(graph.edges, graph.Delta_diagonal).times(v, 0.0, allowed)
    W = rational(A + A.T)
    due = W.sum(axis=1)[:, None] * rational(v) - W @ rational(v)
    noise = AccurateLaplacian.noise(98, allowed)
    assert noise <= max(allowed, 1e-26)
    assert (
        abs(rational(found) - due) <= noise * graph.Delta_diagonal[:, None] + abs(due) / 2**52
    ).all()
