"""Hold `verify` against exact answers. The tests and the long attack share this."""

import math
from contextlib import ExitStack
from fractions import Fraction
from unittest.mock import patch

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.certify import definiteness, engine, proofs
from jhf_ref.methods import METHODS, Estimator
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.bounds import chebyshev
from tests.float64.judging import outcome, treated_as_large

# Each step takes away one more proof that a large graph cannot have.
SIZES = ("small", "no digits", "sparse", "no factorization")


def as_if(size):
    stack, step = ExitStack(), SIZES.index(size)
    if step >= 1:
        stack.enter_context(patch.object(proofs, "MAX_VERTICES_FOR_DIGITS", 0))
    if step >= 2:
        stack.enter_context(treated_as_large())
    if step >= 3:
        stack.enter_context(patch.object(definiteness, "_MAX_BAND_WORK", -1))
        stack.enter_context(patch.object(chebyshev, "MAX_WORK", 1e5))
        stack.enter_context(
            patch.object(engine, "by_elimination", side_effect=UnprovedError("fill"))
        )
    return stack


def true_error(f, truth):
    pairs = zip(np.ravel(f), np.ravel(truth), strict=True)
    return max(abs(Fraction(float(a)) - Fraction(b)) for a, b in pairs if b is not None)


def judge(W, y, value, method, size, noise=0.0):
    """The report on the exact answer plus noise, once its bounds are seen to hold; or None."""
    if method == "soft":
        value = min(max(value, 1e-300), 1e300)
    estimator = Estimator(METHODS[method], value)
    truth, _ = outcome(estimator.fit, jhf.exact, W, y)
    f = np.zeros(np.shape(y)) if isinstance(truth, str) else np.nan_to_num(np.array(truth.f, float))
    f += noise * np.random.default_rng(0).normal(size=f.shape)
    W = sparse.csr_array(W) if SIZES.index(size) >= 2 else W
    with as_if(size):
        report, _ = outcome(jhf.verify, W, y, f, method=method, **estimator.keywords)
    if isinstance(report, str):
        assert report in (truth, "not_unique")
        return None
    if isinstance(truth, str):
        assert report.error_upper == math.inf, f"a bound where the problem is {truth}"
        return None
    columns = (np.reshape(x, (len(f), -1)).T for x in (f, truth.f))
    for (lower, upper, _), mine, true in zip(report.responses, *columns, strict=True):
        assert lower <= true_error(mine, true) <= upper
    assert report.chance_of_error < 1e-30
    assert not report.chance_of_error or (method == "joint" and SIZES.index(size) >= 2)
    return report
