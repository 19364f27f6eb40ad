"""Matrices of Arb balls: every result encloses the true one.

Arb's precision is process-wide, so wrap work in `precision(bits)`. A thread that lowers it
can widen a ball, but never make one wrong.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.validation import Array, as_fraction

# Without it, two threads could restore each other's precision in place of the caller's.
_PRECISION_LOCK = threading.RLock()
_TIGHT_BITS = 80  # well past float64's 53


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def ball(value: Any) -> arb:
    """A ball around a float or a rational; a float's has radius zero."""
    if isinstance(value, float | int | arb):
        return arb(value)
    fraction = as_fraction(value)
    return arb(fmpq(fraction.numerator, fraction.denominator))


def balls(values: Array) -> Array:
    return np.asarray(np.frompyfunc(ball, 1, 1)(values), dtype=object)


class BallMatrix(Numeric):
    _converted = staticmethod(balls)

    @staticmethod
    def _product(A: Array, B: Array) -> Array:
        return to_array(arb_mat(A.tolist()) * arb_mat(B.tolist()))

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        try:
            return to_array(arb_mat(A.tolist()).solve(arb_mat(B.tolist())))
        except ZeroDivisionError:
            raise SingularError("the matrix is singular to the working precision") from None


class QuickBallMatrix(BallMatrix):
    """For work that needs only float64's digits, at a precision of 128 bits or more."""

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        # Plain elimination is three times as fast as Arb's default, but its balls can swell.
        X = to_array(arb_mat(A.tolist()).solve(arb_mat(B.tolist()), nonstop=True, algorithm="lu"))
        is_tight = all(x.rel_accuracy_bits() >= _TIGHT_BITS for x in X.flat)
        return X if is_tight else BallMatrix._solution(A, B)


def to_array(matrix: Any) -> Array:
    flat = np.fromiter(matrix.entries(), dtype=object)
    return flat.reshape(matrix.nrows(), matrix.ncols())
