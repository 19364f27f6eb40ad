"""Hold a float64 answer against the certified one. The tests and the long attack share this."""

import warnings
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.float64 import limits
from jhf_ref.float64.joint import preconditioned
from jhf_ref.paper import QUANTITY_NAMES

DIGITS = 25
DECLINED = "singular to round-off"


@dataclass(frozen=True)
class Trial:
    """The true and the estimated error of one answer, over the labels' scale."""

    error: float
    estimate: float


@contextmanager
def accuracy_warnings():
    """Collect the `AccuracyWarning`s of a block, and let our other warnings pass."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", jhf.JhfWarning)
        warnings.simplefilter("always", jhf.AccuracyWarning)
        yield caught


def treated_as_large(rescued=0):
    """Send small sparse graphs down the routes of large ones, where the reference can follow."""
    return patch.multiple(
        limits,
        SMALL_SPARSE_VERTICES=0,
        RESCUED_SPARSE_VERTICES=rescued,
        PATIENCE=0,
    )


def preconditioned_first():
    """Try float32 on every dense graph, however small, and however unlikely it is to serve."""
    return patch.multiple(preconditioned, _is_worth_trying=lambda *_: True, _FEWEST_STEPS=50)


def never_factored():
    """Send graphs with little fill down the routes of those with much."""
    return patch.object(limits, "APPROXIMATE_STEPS", 0)


def forest_first():
    """Send any number of responses down the route of many, on an expander with uneven weights."""
    return patch.multiple(limits, APPROXIMATE_STEPS=0, JACOBI_TRIAL_STEPS=0, FEW_COLUMNS=0)


def outcome(estimator, *arguments, **options):
    """The answer or the code of the refusal, and whether an `AccuracyWarning` came with it."""
    with accuracy_warnings() as caught:
        try:
            return estimator(*arguments, **options), bool(caught)
        except jhf.JhfError as refusal:
            return refusal.code, False


def certified(name, *arguments, **options):
    return outcome(getattr(jhf.reference, name), *arguments, digits=DIGITS, **options)[0]


def floats(values):
    with np.errstate(invalid="ignore"):  # Converting mpmath's NaN can set that flag.
        return np.array(values, dtype=float)


def error(computed, truth):
    """The largest difference, where the two agree on which entries are undetermined."""
    truth = floats(truth)
    assert computed.shape == truth.shape
    assert np.array_equal(np.isnan(computed), np.isnan(truth))
    return np.abs(np.nan_to_num(computed - truth)).max(initial=0)


def trial(case, computed, estimate, truth):
    found = Trial(error(computed, truth) / case.scale, estimate / case.scale)
    assert found.error <= found.estimate
    return found


def judge_fit(case, fit, truth):
    """The trial; or `DECLINED` if float64 refuses what has an answer, and None if there is none."""
    if isinstance(fit, str):
        assert fit in ("not_unique", truth)
        return None if isinstance(truth, str) else DECLINED
    if isinstance(truth, str):
        assert fit.error_estimate > 1e-8 * case.scale, f"a quiet answer where it is {truth}"
        return None
    if fit.error_estimate < np.inf:
        assert fit.saddle == truth.saddle
    assert np.array_equal(fit.unreachable, truth.unreachable)
    assert error(fit.y, truth.y) <= fit._y_error
    return trial(case, fit.f, fit.error_estimate, truth.f)


def judge_estimator(case, name, *arguments, W=None, **options):
    fit, warned = outcome(
        getattr(jhf, name), case.W if W is None else W, case.y, *arguments, **options
    )
    if not isinstance(fit, str):
        assert warned == (fit.error_estimate > 1e-8 * case.scale)
    return judge_fit(case, fit, certified(name, case.W, case.y, *arguments, **options))


def judge_joint(case, **options):
    return [judge_estimator(case, "joint_harmonic", case.gamma, **options)]


def judge_preconditioned(case):
    with preconditioned_first():
        return judge_joint(case)


def judge_saddle(case):
    return judge_joint(case, allow_saddle=True, singular="limit")


def judge_clamped(case, **options):
    """The promise of 1e-12 holds on every graph, so there is no refusal and no warning."""
    found = judge_estimator(case, "clamped_harmonic", **options)
    assert found.error <= 1e-12
    assert found.estimate <= 1e-8
    return [found]


def judge_sparse_joint(case):
    with treated_as_large():
        return judge_joint(case, W=sparse.csr_array(case.W), allow_saddle=bool(len(case.y) % 2))


def judge_sparse_clamped(case):
    with treated_as_large():
        return judge_clamped(case, W=sparse.csr_array(case.W))


def grid_around(gamma):
    """Enough values to share one decomposition, the first three of them the hardest."""
    return [gamma, 1.001 * gamma + 1e-9, 0.03, *np.logspace(-5, 4, 9)]


def judge_path(case):
    grid = grid_around(case.gamma)
    fits, _ = outcome(jhf.joint_harmonic_path, case.W, case.y, grid, allow_saddle=True)
    if fits == "not_unique":
        truth = certified("joint_harmonic", case.W, case.y, case.gamma, allow_saddle=True)
        return [judge_fit(case, fits, truth)]
    return [
        judge_fit(case, fit, certified("joint_harmonic", case.W, case.y, gamma, allow_saddle=True))
        for gamma, fit in zip(grid[:3], fits, strict=False)
    ]


def refit(name, case, folds, *arguments):
    """Certified held-out predictions, one solve for each fold; or the codes of the refusals."""
    labeled = np.flatnonzero(~np.isnan(case.y))
    predictions, refusals = np.empty(len(labeled)), set()
    for start in range(min(folds, len(labeled))):
        y = case.y.copy()
        y[labeled[start::folds]] = np.nan
        if isinstance(fit := certified(name, case.W, y, *arguments), str):
            refusals.add(fit)
        else:
            predictions[start::folds] = floats(fit.f[labeled[start::folds]])
    return refusals or predictions


def judge_cross_validation(case, folds=2):
    grid, trials = grid_around(case.gamma), []
    result, warned = outcome(jhf.cross_validate, case.W, case.y, grid, folds)
    assert warned == (result.error_estimate > 1e-8 * case.scale).any()
    for g, gamma in enumerate(grid[:3]):
        truth = refit("joint_harmonic", case, folds, gamma)
        if result.no_minimizer[g]:
            whole = certified("joint_harmonic", case.W, case.y, gamma)
            assert whole == "no_minimizer" or (isinstance(truth, set) and "no_minimizer" in truth)
        if result.no_minimizer[g] or result.not_unique[g]:
            trials.append(None if isinstance(truth, set) or result.no_minimizer[g] else DECLINED)
        else:
            assert not isinstance(truth, set), truth
            trials.append(trial(case, result.predictions[g], result.error_estimate[g], truth))
    return trials


def judge_narrow(case):
    """The promise of 1e-10, with no refusal and no warning."""
    (found,) = judge_joint(case)
    assert isinstance(found, Trial)
    assert found.error <= 1e-10
    assert found.estimate <= 1e-8
    return [found]


def judge_positive_matrices(case):
    """M_LL and P are right to 1e-12, and refused only if a component has no label."""
    ours = jhf.quantities(case.W, case.y)
    truth = jhf.reference.quantities(case.W, case.y, digits=DIGITS)
    for name in ("M_LL", "P"):
        (value, warned), (expected, _) = outcome(getattr, ours, name), outcome(getattr, truth, name)
        if isinstance(expected, str):
            assert value == expected == "not_unique"
        else:
            assert not warned
            assert error(value, expected.value) <= 1e-12
    return []


def judge_quantities(case):
    """A quantity that comes with no warning is right to 1e-8 of its own size or its scale."""
    truth = jhf.exact.quantities(case.W, case.y, case.gamma)
    for name in QUANTITY_NAMES:
        value, warned = outcome(getattr, jhf.quantities(case.W, case.y, case.gamma), name)
        if not (isinstance(value, str) or warned):
            expected, _ = outcome(getattr, truth, name)
            assert not isinstance(expected, str), name
            scale = max(1, case.scale, case.W.sum(axis=1).max(), np.abs(value).max())
            assert error(value, expected) <= 1e-8 * scale, name
    return []
