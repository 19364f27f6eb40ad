"""Large sparse graphs: by iteration, never dense, and never quietly unconverged."""

import math
import tracemalloc
from contextlib import nullcontext
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.float64 import harmonic, limits
from jhf_ref.float64.equations import JointEquations
from jhf_ref.float64.linalg import sparse_gth
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.system import System
from jhf_ref.problem import Problem
from tests.float64 import judging
from tests.float64.hard_graphs import cases, ordinary
from tests.float64.judging import error, forest_first, never_factored, treated_as_large
from tests.repeats import examples


def chain(links):
    return sparse.diags_array([links, np.ones(len(links) + 1), links], offsets=[-1, 0, 1])


def cloud(n):
    X = np.random.default_rng(0).random((n, 2))
    return jhf.neighbor_graph(X, 4), np.where(np.arange(n) % 5, np.nan, X[:, 0] - 0.5)


FACTORED_OR_NOT = pytest.mark.parametrize("setting", [nullcontext, never_factored])
EACH_SOLVER = pytest.mark.parametrize("setting", [nullcontext, forest_first, never_factored])


@EACH_SOLVER
@examples(60)
@given(cases(most=12))
def test_the_joint_iteration_is_right_or_says_that_it_is_not(setting, case):
    with setting():
        judging.judge_sparse_joint(case)


@EACH_SOLVER
@examples(50)
@given(cases(most=12))
def test_the_clamped_fit_is_right_to_1e_12_on_any_sparse_graph(setting, case):
    with setting():
        judging.judge_sparse_clamped(case)


@pytest.mark.parametrize("gamma", [0, 0.1, math.inf])
def test_the_iteration_converges_and_says_that_definiteness_is_estimated(gamma):
    W, y = ordinary(12)
    y = np.column_stack([y, 0 * y, y**2])
    with treated_as_large():
        fit = jhf.joint_harmonic(sparse.csr_array(W), y, gamma)
    assert error(fit.f, jhf.exact.joint_harmonic(W, y, gamma).f) <= fit.error_estimate < 1e-10
    assert fit.definiteness == ("estimated" if gamma < math.inf else "established")


def test_the_clamped_iteration_needs_no_elimination_on_an_ordinary_graph():
    W, y = cloud(300)
    with treated_as_large(), patch.object(harmonic, "eliminate", side_effect=AssertionError):
        fit = jhf.clamped_harmonic(W, y)
    assert error(fit.f, judging.certified("clamped_harmonic", W, y).f) <= fit.error_estimate < 1e-12


@pytest.mark.parametrize("link", [1e-6, 1e-8, 1e-10])
def test_a_clamped_iteration_that_converges_to_too_few_digits_is_not_kept(link):
    W = np.pad(np.ones((20, 20)), 1)
    W[0, 1] = W[1, 0] = link
    W[-1, -2] = W[-2, -1] = 3 * link
    y = [0, *[None] * 20, 1]
    with treated_as_large():
        fit = jhf.clamped_harmonic(sparse.csr_array(W), y)
    assert error(fit.f, jhf.exact.clamped_harmonic(W, y).f) <= fit.error_estimate < 1e-12


def test_a_saddle_is_solved_by_iteration():
    W, y = chain(np.ones(7)), [1, *[None] * 6, -2]
    with treated_as_large():
        fit = jhf.joint_harmonic(W, y, 0.01, allow_saddle=True)
    assert fit.saddle
    truth = jhf.exact.joint_harmonic(W, y, 0.01, allow_saddle=True)
    assert error(fit.f, truth.f) <= fit.error_estimate < 1e-10


def test_a_negative_eigenvalue_that_the_labels_do_not_excite_is_still_found():
    # By symmetry the iteration for the labels never leaves the even vectors.
    W, y = np.array([[4, 1, 1], [1, 1, 3], [1, 3, 1]]), [1, None, None]
    with treated_as_large(), pytest.raises(jhf.NoMinimizerError):
        jhf.joint_harmonic(sparse.csr_array(W), y, 0.1)


@pytest.mark.filterwarnings("ignore::jhf_ref.UnreachableWarning")
def test_nothing_of_a_large_graph_is_ever_dense():
    n = 8_000
    tracemalloc.start()
    try:
        W, y = cloud(n)
        fit = jhf.joint_harmonic(W, y, 0.5)
        predicted, clamped = fit.predict(W), jhf.clamped_harmonic(W, y)
        jhf.nadaraya_watson(W, y)
        jhf.cross_validate(W, y, [5.0], 2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2_500 * n
    U, degrees = np.isnan(y) & ~fit.unreachable, W.sum(axis=1)
    assert error(predicted, fit.f) < 1e-14
    assert np.abs(W @ (fit.y - fit.f) + 0.5 * fit.y)[U].max() < 1e-13  # the gradient of (24)
    assert np.abs(W @ clamped.f - degrees * clamped.f)[U].max() < 1e-13


def test_scores_far_from_every_label_keep_their_signs():
    W, y = chain(np.full(59, 0.25)), [1, *[None] * 58, -1]
    with treated_as_large():
        fit = jhf.joint_harmonic(W, y, 10)
    truth = jhf.exact.joint_harmonic(W, y, 10).f.astype(float)
    assert np.abs(truth).min() < 1e-30
    assert_allclose(fit.f, truth, rtol=1e-4)


@pytest.mark.filterwarnings("ignore:.*wrong classes")
def test_an_iteration_that_is_cut_short_warns():
    W, y = cloud(3_000)
    with (
        treated_as_large(),
        patch.multiple(limits, step_limit=lambda *_: 3, MOST_FILL=0),
        pytest.warns(jhf.AccuracyWarning, match="may be wrong.*did not converge"),
    ):
        jhf.joint_harmonic(W, y, 0.1)


def test_a_graph_that_defeats_the_iteration_is_factored_if_it_is_small_enough():
    W, y = chain(np.array([1e-60, 0.25, 0.25, 3e-60])), [1, None, None, None, -1]
    with treated_as_large(rescued=5):
        fit = jhf.joint_harmonic(W, y)
    assert error(fit.f, jhf.exact.joint_harmonic(W, y, 0).f) < 1e-13
    assert fit.definiteness == "established"
    with treated_as_large(rescued=4), pytest.warns(jhf.AccuracyWarning, match="did not converge"):
        jhf.joint_harmonic(W, y)


def test_a_weakly_joined_graph_is_eliminated_unless_the_fill_is_too_great():
    links = 10 ** -np.random.default_rng(0).uniform(0, 30, 2_499)
    y = np.r_[0, np.full(2_498, np.nan), 1]
    resistance = np.r_[0, np.cumsum(1 / links)]
    assert error(jhf.clamped_harmonic(chain(links), y).f, resistance / resistance[-1]) < 1e-12
    with (
        patch.object(limits, "MOST_FILL", 10),
        pytest.warns(jhf.AccuracyWarning, match="too large to eliminate"),
    ):
        jhf.clamped_harmonic(chain(links), y)


def star(weights):
    hub, leaves = np.zeros(len(weights), dtype=int), np.arange(1, len(weights) + 1)
    A = sparse.coo_array((weights, (hub, leaves)), (len(weights) + 1,) * 2)
    return A + A.T + sparse.eye_array(len(weights) + 1)


@pytest.mark.parametrize("estimator", [jhf.joint_harmonic, jhf.clamped_harmonic])
@pytest.mark.parametrize("weight", [1e-16, 1e-6 / 3])
def test_the_estimate_covers_equal_weights_which_all_round_the_same_way(estimator, weight):
    fit = estimator(star(np.full(30_000, weight)), np.r_[1, np.nan, np.ones(29_999)])
    assert np.abs(fit.f - 1).max() <= fit.error_estimate < 1e-10


@pytest.mark.parametrize(("weight", "route"), [(0.25, "approximate_cholesky"), (0.5, "sparse_lu")])
def test_a_long_path_needs_no_dense_rescue(weight, route):
    with never_factored():
        fit = jhf.joint_harmonic(
            chain(np.full(4_999, weight)), np.r_[1, np.full(4_998, np.nan), -1]
        )
    assert (fit.route, fit.definiteness) == (f"joint/{route}", "established")
    assert np.abs(fit.f + fit.f[::-1]).max() <= min(2 * fit.error_estimate, 1e-11)
    assert fit.error_estimate < 1e-10


def test_the_random_factor_leaves_the_global_seed_and_the_signs_of_tiny_scores_alone():
    line = chain(np.full(79, 0.25))
    W = sparse.kron(line, line)
    y = np.r_[1, np.full(6_399, np.nan)]
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    assert jhf.joint_harmonic(W, y, 1e-6).route == "joint/approximate_cholesky"
    assert np.array_equal(before, np.random.get_state()[1])  # noqa: NPY002
    with patch.object(limits, "JACOBI_TRIAL_STEPS", 1):
        f = jhf.joint_harmonic(W, y, 0.2).f
    assert 0 < f.min() < 1e-20


@pytest.mark.parametrize(
    ("setting", "route"), [(nullcontext, "sparse_lu"), (never_factored, "approximate_cholesky")]
)
def test_a_path_whose_labels_alternate_at_one_end_needs_no_dense_rescue(setting, route):
    y = np.r_[1, -1, 1, np.full(5_997, np.nan)]
    with setting():
        fit = jhf.joint_harmonic(chain(np.full(5_999, 0.25)), y)
    assert fit.route == f"joint/{route}"
    assert np.ptp(fit.f[2:]) <= 2 * fit.error_estimate < 1e-10


def grid(side, weights):
    cell = np.arange(side**2).reshape(side, side)
    i, j = np.append(cell[:, :-1], cell[:-1]), np.append(cell[:, 1:], cell[1:])
    A = sparse.csr_array((weights(i, j), (i, j)), (side**2, side**2))
    return A + A.T


RANDOM = np.random.default_rng(0).random(5_000)
OUTLIERS = np.where(np.arange(2_500) % 97 == 50, 10 ** (-200 * RANDOM[:2_500]), 1)


@pytest.mark.parametrize(
    "weights",
    [
        pytest.param(lambda i, j: 10 ** (-6 * RANDOM[: len(i)]), id="uneven"),
        pytest.param(lambda i, j: np.where((i < 900) == (j < 900), 1, 1e-10), id="a faint cut"),
        pytest.param(lambda i, j: OUTLIERS[i] * OUTLIERS[j], id="outliers", marks=pytest.mark.slow),
    ],
)
@FACTORED_OR_NOT
def test_uneven_weights_need_no_elimination(setting, weights):
    W, y = grid(50, weights), np.r_[1, np.full(48, np.nan), -0.3, np.full(2_450, np.nan)]
    with setting():
        fit = jhf.clamped_harmonic(W, y)
    eliminated = jhf.clamped_harmonic(W.toarray(), y)
    assert fit.route in ("clamped/approximate_cholesky", "clamped/sparse_lu")
    assert np.abs(fit.f - eliminated.f).max() - 1e-14 <= fit.error_estimate < 1e-12


@pytest.mark.parametrize(("allowed", "most"), [(0, 1e-26), (1e-15, 1e-19)])
def test_the_accurate_residual_is_within_its_bound(allowed, most):
    random = np.random.default_rng(0)
    A = np.triu(10 ** random.uniform(-9, 0, (30, 30)))
    W, y = sparse.csr_array(A + A.T), np.r_[1, -0.3, np.full(28, np.nan)]
    system = System.of(Problem.of(W, y))
    Y = jhf.joint_harmonic(W, y, allow_saddle=True).y[system.vertices, None]
    equations = JointEquations.of(system)
    residual, smoothing, noise = equations.accurate_residual(Y, allowed)
    exactly = np.vectorize(Fraction)
    f, edges = exactly(Y) - exactly(smoothing), exactly(system.graph.edges.toarray())
    true = (edges * (f.T - f)).sum(axis=1, keepdims=True) * equations.free
    assert (abs(true - exactly(residual)) / equations.operator.scale).max() <= noise < most


@pytest.mark.parametrize("symmetric", [True, False])
def test_many_rounds_of_elimination_agree_with_a_plain_solve(symmetric):
    random = np.random.default_rng(0)
    upper = sparse.triu(grid(30, lambda i, j: 1.0 + i % 7), 1)
    order = random.permutation(900)
    links = sparse.csr_array(upper + upper.T * (1 if symmetric else 2))[order][:, order]
    boundary = random.random((900, 3))
    A = np.diag(links.sum(axis=1) + boundary[:, 0]) - links.toarray()
    found = sparse_gth.solve(links, Wide.of(boundary), symmetric=symmetric)
    assert_allclose(found.X, np.linalg.solve(A, boundary[:, 1:]), rtol=1e-12)


def test_a_kernel_that_is_stored_sparsely_takes_the_dense_route():
    W = jhf.kernel_graph(np.random.default_rng(0).normal(size=(400, 3)), 1.0)
    y = np.r_[1, -1, np.full(398, np.nan)]
    fit = jhf.clamped_harmonic(sparse.csr_array(W), y)
    assert fit.route == "clamped/gth"
    assert jhf.verify(W, y, fit.f, method="clamped")
