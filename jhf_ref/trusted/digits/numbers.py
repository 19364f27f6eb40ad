"""Exact numbers as Arb's balls, and back."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat

from jhf_ref.arithmetic.balls import balls
from jhf_ref.validation import Array


def power_of_two(exponent: int) -> arb:
    return arb((1, exponent))


def plus_or_minus(radius: Any) -> Any:
    """The ball around 0 that holds every number of at most this size."""
    return radius * arb(0, 1)


def midpoint_of(x: arb) -> Fraction:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def first_place(x: arb) -> int:
    """An e such that a finite ball is below 2^e in size."""
    mantissa, exponent = x.abs_upper().man_exp()
    return int(exponent) + int(mantissa).bit_length()


def to_matrix(values: Array) -> Any:
    """A 2-D array of floats, rationals or balls as an `arb_mat`."""
    entries = values if values.dtype == np.float64 else balls(values)
    rows, columns = values.shape
    return arb_mat(rows, columns, entries.ravel().tolist())
