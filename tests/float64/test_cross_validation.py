"""Held-out predictions, against one exact solve for each fold."""

import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import linalg, sparse

import jhf_ref as jhf
from jhf_ref.float64.cross_validation import held_out
from jhf_ref.float64.cross_validation.scores import validated
from jhf_ref.float64.joint import gamma_path
from jhf_ref.float64.system import SolverOptions
from jhf_ref.methods import JOINT
from tests.float64 import judging
from tests.float64.hard_graphs import cases, ordinary
from tests.float64.judging import error, outcome, treated_as_large
from tests.repeats import examples, slow

ESTIMATORS = {
    "joint": jhf.exact.joint_harmonic,
    "clamped": lambda W, y, _: jhf.exact.clamped_harmonic(W, y),
    "supervised": lambda W, y, _: jhf.exact.nadaraya_watson(W, y),
}
LONG_GRID = [0, *np.logspace(2, -3, 10)]


def refitted(W, y, gamma, folds, estimator=jhf.exact.joint_harmonic):
    """f at each held-out vertex, and NaN at the other labels."""
    f = np.full(y.shape, np.nan)
    for fold in folds:
        hidden = y.copy()
        hidden[fold] = np.nan
        f[fold] = outcome(estimator, W, hidden, gamma)[0].f[fold].astype(float)
    return f[~np.isnan(y.reshape(len(y), -1)[:, 0])]


@pytest.mark.parametrize(
    ("folds", "vertices"),
    [
        (2, [[0, 6], [3, 9]]),
        slow(3, [[0, 9], [3], [6]]),
        (99, [[0], [3], [6], [9]]),
        ([[9, 3], np.array([0])], [[3, 9], [0]]),
    ],
)
@pytest.mark.parametrize(
    ("method", "grid"),
    [
        ("joint", [0.5, math.inf, 0, 0.5]),
        ("joint", LONG_GRID),
        ("clamped", [0, 1]),
        ("supervised", [0]),
    ],
)
def test_predictions_and_losses_are_those_of_exact_refits(folds, vertices, method, grid):
    W, y = ordinary(10)
    y = np.column_stack([3 * y, y**2 / 64])
    result = jhf.cross_validate(W, y, grid, folds, method=method)
    truth = np.array([refitted(W, y, gamma, vertices, ESTIMATORS[method]) for gamma in grid])
    losses = np.nanmean((truth - y[::3]) ** 2, axis=(1, 2))
    for g in range(len(grid)):
        assert error(result.predictions[g], truth[g]) <= result.error_estimate[g] < 1e-10
    assert_allclose(result.loss, losses, rtol=1e-11)
    assert result.best_gamma == grid[losses.argmin()]
    assert (result.gammas.tolist(), result.labeled.tolist()) == (grid, [0, 3, 6, 9])


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_every_vertex_may_be_labeled_and_the_graph_sparse(method, form):
    W, y = ordinary(4)[0], np.array([1.0, -1, 2, 0])
    with treated_as_large():
        result = jhf.cross_validate(form(W), y, [0.1], 2, method=method)
    assert (
        error(result.predictions[0], refitted(W, y, 0.1, [[0, 2], [1, 3]], ESTIMATORS[method]))
        < 1e-12
    )


@pytest.mark.parametrize("folds", [5, 20])
def test_all_folds_and_gammas_come_from_one_decomposition(folds):
    with (
        patch.object(held_out, "solve", side_effect=AssertionError),
        patch.object(gamma_path.DeltaS, "factored", side_effect=AssertionError),
        patch.object(gamma_path.lapack, "dsytrd", wraps=gamma_path.lapack.dsytrd) as reduce,
    ):
        jhf.cross_validate(*ordinary(60), np.logspace(-2, 2, 20), folds)
    assert reduce.call_count == 1


@examples(40)
@given(cases(labels=2, most=12))
def test_the_estimates_and_marks_hold_on_hard_graphs(case):
    judging.judge_cross_validation(case)


@examples(30)
@given(cases(labels=2))
def test_clamped_predictions_are_right_to_1e_12_on_hard_graphs(case):
    result, _ = outcome(jhf.cross_validate, case.W, case.y, folds=2, method="clamped")
    truth = judging.refit("clamped_harmonic", case, 2)
    assert error(result.predictions[0], truth) <= min(result.error_estimate[0], 1e-12 * case.scale)


def test_tiny_predictions_keep_their_signs_and_their_digits():
    W, y = ordinary(13, bandwidth=0.02)
    truth = refitted(W, y, LONG_GRID[1], [[0, 6, 12], [3, 9]])
    assert np.abs(truth).min() < 1e-20
    assert_allclose(jhf.cross_validate(W, y, LONG_GRID, 2).predictions[1], truth, rtol=1e-9)


def test_a_gamma_at_which_only_a_fold_has_no_minimizer_is_marked_and_never_chosen():
    W, y = [[1, 1], [1, 0]], [1, 1]  # Hiding the second label makes (ΔS)_UU = −1/2.
    result = jhf.cross_validate(W, y, [0.1, 0.5, 2, 0.4], 2)
    assert result.no_minimizer.tolist() == [True, False, False, True]
    assert result.not_unique.tolist() == [False, True, False, False]
    assert (
        np.isnan(result.loss).tolist()
        == np.isnan(result.predictions[:, 0]).tolist()
        == [1, 1, 0, 1]
    )
    assert result.best_gamma == 2
    with pytest.raises(jhf.NoMinimizerError):
        _ = jhf.cross_validate(W, y, [0.1, 0.4], 2).best_gamma
    with pytest.raises(jhf.NotUniqueError):
        _ = jhf.cross_validate(W, y, [0.1, 0.5], 2).best_gamma


def test_one_nearly_singular_fold_warns_with_its_cause():
    W, y = [[1, 1], [1, 0]], [1, 1]  # Hiding the second label makes (ΔS)_UU = −1/2.
    with pytest.warns(
        jhf.AccuracyWarning, match="predictions of the joint fit at γ = .* is nearly singular"
    ):
        jhf.cross_validate(W, y, [0.5 + 1e-10], 2)


def test_duplicates_mark_gamma_zero_unless_the_limit_is_asked_for():
    rows = [0, 1, 2, 3, 1]
    W, y = ordinary(4)[0][np.ix_(rows, rows)], np.array([1, np.nan, np.nan, -1, np.nan])
    assert jhf.cross_validate(W, y, [0, 1]).not_unique.tolist() == [True, False]
    limit = jhf.cross_validate(W, y, [0, 1], singular="limit").predictions[0]
    assert error(limit, refitted(W, y, 1e-30, [[0], [3]])) < 1e-12


@pytest.mark.parametrize(
    ("method", "gamma"), [("joint", 0), ("joint", 1), ("clamped", 0), ("supervised", 0)]
)
@pytest.mark.parametrize("folds", [[[1], [3], [6]], [[1]]])
def test_a_label_that_no_other_reaches_is_reported_and_counts_as_zero(method, gamma, folds):
    W = linalg.block_diag(1, ordinary(2)[0], ordinary(4)[0])
    y = np.array([np.nan, 5, np.nan, 1, np.nan, np.nan, 2])
    with pytest.warns(jhf.UnreachableWarning, match="no other label reaches 1 of") as caught:
        result = jhf.cross_validate(W, y, [gamma], folds, method=method)
    truth = refitted(W, y, gamma, folds, ESTIMATORS[method])
    assert len(caught) == 1
    assert error(result.predictions[0], truth) < 1e-12
    misses = (np.nan_to_num(truth) - [5, 1, 2])[: len(folds)]
    assert result.loss[0] == pytest.approx(np.mean(misses**2))


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_the_choice_of_gamma_does_not_depend_on_the_labels_unit(factor):
    (W, y), grid = ordinary(10), [0.1, 1e3, 1e-9, 10]
    expected = jhf.cross_validate(W, y, grid).best_gamma
    assert jhf.cross_validate(W, y * factor, grid).best_gamma == expected != grid[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "count of at least 2"),
        ({"folds": 2.0}, "count of at least 2"),
        ({"folds": "5"}, "count of at least 2"),
        ({"folds": []}, "count of at least 2"),
        ({"folds": [0, 3]}, r"folds\[0\] must be a list"),
        ({"folds": [[0], []]}, r"folds\[1\] must be a list"),
        ({"folds": [[0.0]]}, "vertex indices"),
        ({"folds": [[0, 1]]}, "holds 1, which is not a labeled vertex"),
        ({"folds": [[0, 3], [3]]}, "vertex 3 is held out more than once"),
        ({"folds": [[0, 3, 6]]}, "hides every label"),
        ({"method": "harmonic"}, "method must be one of"),
        ({"singular": "ignore"}, "singular must be"),
    ],
)
def test_faulty_options_are_refused(options, message):
    with pytest.raises(jhf.InvalidInputError, match=message):
        jhf.cross_validate(*ordinary(7), **options)


def test_one_label_is_too_few():
    with pytest.raises(jhf.InvalidInputError, match="at least 2 labels"):
        jhf.cross_validate(*ordinary(3))


def test_a_caller_that_settles_for_fewer_digits_is_spared_the_refinement():
    (W, y), grid = ordinary(10, bandwidth=30, kernel="gaussian"), [1e-6, 1]
    rough, _ = outcome(validated, W, y, grid, 2, JOINT, SolverOptions(tolerance=1e-6))
    refined = jhf.cross_validate(W, y, grid, 2)
    assert rough.routes == ("folds/cholesky",)
    assert refined.routes == ("folds/cholesky", "folds/refined")
    truth = refitted(W, y, grid[0], [[0, 6], [3, 9]])
    assert error(rough.predictions[0], truth) <= rough.error_estimate[0] < 1e-5
    assert error(refined.predictions[0], truth) <= refined.error_estimate[0] < 1e-11


def test_refining_a_fit_with_duplicate_rows_in_components_of_different_scales():
    x = np.r_[0, 0, 0, 0, np.linspace(0.2, 1, 6)]
    block = jhf.kernel_graph(x[:, None], 30)
    W = linalg.block_diag(block, block)
    own = np.r_[np.full(7, np.nan), 1, -1, 1]
    y = np.r_[own, 1e-9 * own]
    fit = jhf.joint_harmonic(W, y, 1e-7)
    assert error(fit.f, jhf.reference.joint_harmonic(W, y, 1e-7).f) <= fit.error_estimate
    with patch.object(held_out, "_share_factors", return_value={1e-7: [None] * 6}):
        found = jhf.cross_validate(W, y, [1e-7], folds=6)
    for i, prediction in zip(found.labeled, found.predictions[0], strict=True):
        rest = np.where(np.arange(20) == i, np.nan, y)
        true = jhf.reference.joint_harmonic(W, rest, 1e-7).f[i]
        assert abs(prediction - true) <= found.error_estimate[0]
