"""Columns of features whose variation is round-off, which scaling would make a feature."""

import math

import numpy as np

from jhf_ref.validation.arrays import Array

LAST_DIGITS = 1e-14  # A column whose relative deviation is no more than this is constant.

_ROUND_OFF_SPREAD = 2.0**-20  # eight units in the last place of a float32 1
_ROUND_OFF_BITS = 18  # A measurement has more: even float32 holds 24.


def round_off_columns(X: Array) -> Array:
    """The mask of the columns that vary past their last digits, but only by round-off.

    What cancellation leaves, as in (a + 0.1) − a, is both tiny and short: a few bits times a power
    of two. A feature in tiny units has a full mantissa, and one with a large offset is not tiny.
    """
    peaks = np.abs(X).max(axis=0)
    with np.errstate(over="ignore"):
        spreads = np.ptp(X, axis=0)
    found = (spreads > 0) & (spreads <= _ROUND_OFF_SPREAD * min(1.0, peaks.max()))
    for j in np.flatnonzero(found):
        column = X[:, j]
        exponent = math.frexp(spreads[j])[1]
        steps = np.ldexp(column - column.min(), _ROUND_OFF_BITS - exponent)
        is_short = (steps == np.rint(steps)).all()
        found[j] = is_short and (column / peaks[j]).std() > LAST_DIGITS
    return np.asarray(found)
