"""Columns of features whose variation is round-off, which scaling would make a feature."""

import math

import numpy as np

from jhf_ref.validation.arrays import Array

LAST_DIGITS = 1e-14  # A column whose relative deviation is no more than this is constant.

_ROUND_OFF_SPREAD = 2.0**-20  # eight units in the last place of a float32 1
_ROUND_OFF_BITS = 18  # A measurement has more: even float32 holds 24.
_FLOAT32_SPREAD = 2.0**-10  # what float32 leaves of a difference of terms up to 10,000
_FLOAT32_BITS = 24
_ZEROS_BEYOND_CHANCE = 6  # trailing bits, over a column's distinct values


def round_off_columns(X: Array) -> Array:
    """The mask of the columns that vary past their last digits, but only by round-off.

    What cancellation leaves, as in (a + 0.1) − a, is both tiny and short: a few bits times a power
    of two. A feature in tiny units has a full mantissa, and one with a large offset is not tiny.
    """
    peaks = np.abs(X).max(axis=0)
    with np.errstate(over="ignore"):
        spreads = np.ptp(X, axis=0)
    unit = min(1.0, peaks.max())
    found = (spreads > 0) & (spreads <= _FLOAT32_SPREAD * unit)
    for j in np.flatnonzero(found):
        column = X[:, j]
        exponent = math.frexp(spreads[j])[1]
        steps = np.ldexp(column - column.min(), _ROUND_OFF_BITS - exponent)
        is_short = spreads[j] <= _ROUND_OFF_SPREAD * unit and (steps == np.rint(steps)).all()
        is_round_off = is_short or _are_roundings_of_one_number(np.unique(column))
        found[j] = is_round_off and (column / peaks[j]).std() > LAST_DIGITS
    return np.asarray(found)


def _are_roundings_of_one_number(values: Array) -> bool:
    """Whether one number is within the last nonzero bit of each of these distinct float32 values.

    In float32, (a + 0.1) − a is too large to be told by its size, and every narrow column is short.
    But it is 0.1 rounded at the last bit of a, which the values of a measurement are not.
    """
    single = np.unique(values.astype(np.float32)).astype(float)  # Text holds them only nearly.
    if len(single) < len(values) or np.ptp(single) > abs(single).min() / 64:
        return False
    fractions, exponents = np.frexp(single)
    mantissas = np.ldexp(fractions, _FLOAT32_BITS).astype(np.int64)
    lowest = mantissas & -mantissas
    zeros = np.sort(np.log2(lowest))[:-1]  # One round number, such as 1, is no evidence.
    last_bits = np.ldexp(lowest, exponents - _FLOAT32_BITS)
    have_one_source = (single - last_bits).max() <= (single + last_bits).min()
    return bool(have_one_source and zeros.sum() >= _ZEROS_BEYOND_CHANCE)
