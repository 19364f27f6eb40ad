"""Hold `verify` against exact answers. The tests and the long attack share this."""

import math
from contextlib import ExitStack
from fractions import Fraction
from unittest.mock import patch

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.bounds import cholesky, enclosure
from jhf_ref.options import estimator
from tests.float64.judging import outcome, treated_as_large

# Each step takes away one more proof that a large graph cannot have.
SIZES = ("small", "no reference", "sparse", "no factorization")


def as_if(size):
    stack, step = ExitStack(), SIZES.index(size)
    if step >= 1:
        stack.enter_context(patch.object(enclosure, "MAX_REFERENCE_VERTICES", 0))
    if step >= 2:
        stack.enter_context(treated_as_large())
    if step >= 3:
        stack.enter_context(patch.object(cholesky, "_MAX_BAND_WORK", -1))
    return stack


def true_error(f, truth):
    pairs = zip(np.ravel(f), np.ravel(truth), strict=True)
    return max(abs(Fraction(float(a)) - Fraction(b)) for a, b in pairs if b is not None)


def judge(W, y, gamma, method, size, noise=0.0):
    """The report on the exact answer plus noise, once its bounds are seen to hold; or None."""
    gamma = gamma if method == "joint" else 0
    truth, _ = outcome(estimator(jhf.exact, method, gamma), W, y)
    f = np.zeros(np.shape(y)) if isinstance(truth, str) else np.nan_to_num(np.array(truth.f, float))
    f += noise * np.random.default_rng(0).normal(size=f.shape)
    W = sparse.csr_array(W) if SIZES.index(size) >= 2 else W
    with as_if(size):
        report, _ = outcome(jhf.verify, W, y, f, gamma, method=method)
    if isinstance(report, str):
        assert report in (truth, "not_unique")
        return None
    if isinstance(truth, str):
        assert report.error_upper == math.inf, f"a bound where the problem is {truth}"
        return None
    assert report.error_lower <= true_error(f, truth.f) <= report.error_upper
    assert not report.assumes or (method == "joint" and size != "small")
    return report
