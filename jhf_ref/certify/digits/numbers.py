"""Arb balls on the way in, and mpmath numbers with a radius on the way out.

No result depends on either library's process-wide precision: mpmath numbers are assembled from
their bits, and Arb's precision is set for the length of a computation and then restored.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import mpmath
import numpy as np
from flint import arb, arb_mat

from jhf_ref.arithmetic.balls import balls, precision, to_array
from jhf_ref.validation import Array, as_fraction

_GUARD_BITS = 64
_ROWS_AT_ONCE = 128


class Certified(NamedTuple):
    """f and Y, each of shape (n, k), in the problem's own vertex order: balls, or exact numbers."""

    f: Array
    Y: Array
    saddle: bool = False


@dataclass(frozen=True)
class Goal:
    """An absolute error that a result must not exceed: 2**-bits."""

    bits: int

    @classmethod
    def of(cls, digits: int, scale: Fraction | int) -> "Goal":
        """A goal of at most 10**-digits · min(1, scale), for a positive scale."""
        return cls(math.ceil(Fraction(10**digits) / min(1, scale)).bit_length())

    def is_met_by(self, *balls: Array) -> bool:
        """Whether the balls are small enough that their `radius` is within the goal."""
        allowed = power_of_two(-self.bits - 2)
        return all(x.is_finite() and x.rad() <= allowed for part in balls for x in part.flat)

    def starting_bits(self, values: Array) -> int:
        """A first working precision, for results about as large as these rationals."""
        largest = as_fraction(abs(values).max(initial=0))
        return self.bits + math.ceil(largest).bit_length() + _GUARD_BITS

    def radius(self, *balls: Array) -> Any:
        """A bound on the distance from `midpoints` to any point of the balls, plus `allowance`."""
        widest = max((x.rad() for part in balls for x in part.flat), default=arb(0))
        with precision(_GUARD_BITS):
            return _midpoint((widest + self.allowance).upper())

    @property
    def allowance(self) -> arb:
        """The part of a radius that is set aside for the rounding in `predict`."""
        return power_of_two(-self.bits - _GUARD_BITS)


def power_of_two(exponent: int) -> arb:
    return arb((1, exponent))


def exact_ball(value: Any) -> arb:
    """The ball of radius zero at a finite mpmath number."""
    sign, mantissa, exponent, _ = value._mpf_
    return arb((-int(mantissa) if sign else int(mantissa), exponent))


def to_matrix(values: Array) -> Any:
    """A 2-D array of floats, rationals or balls as an `arb_mat`."""
    entries = values if values.dtype == np.float64 else balls(values)
    rows, columns = values.shape
    return arb_mat(rows, columns, entries.ravel().tolist())


def weighted_averages(weights: Array, Y: Array) -> Array:
    """Balls around the average of Y under each row of `weights`; 0 for a row of zeros."""
    Y_and_ones = to_matrix(np.column_stack([Y, np.ones(len(Y))]))
    strips = np.split(weights, range(_ROWS_AT_ONCE, len(weights), _ROWS_AT_ONCE))
    sums = np.concatenate([to_array(to_matrix(strip) * Y_and_ones) for strip in strips])
    sums[~(weights != 0).any(axis=1), -1] = arb(1)
    return np.asarray(sums[:, :-1] / sums[:, -1:])


def midpoints(values: Array) -> Array:
    """The midpoints of finite balls as mpmath numbers, with every bit kept."""
    return np.asarray(np.frompyfunc(_midpoint, 1, 1)(values), dtype=object)


def _midpoint(value: arb) -> Any:
    mantissa, exponent = map(int, value.mid().man_exp())
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(mantissa, exponent))
