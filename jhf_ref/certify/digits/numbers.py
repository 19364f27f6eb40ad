"""The accuracy that is asked for, and Arb's balls as mpmath numbers with a radius.

No result depends on either library's process-wide precision: mpmath numbers are assembled from
their bits, and Arb's precision is set for the length of a computation and then restored.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import precision
from jhf_ref.trusted.digits.numbers import power_of_two
from jhf_ref.validation import Array, as_fraction

_GUARD_BITS = 64


@dataclass(frozen=True)
class Goal:
    """An absolute error that a result must not exceed: 2**-bits."""

    bits: int

    @classmethod
    def of(cls, digits: int, scale: Fraction | int) -> "Goal":
        """A goal of at most 10**-digits · min(1, scale), for a positive scale."""
        reciprocal = Fraction(10**digits) / min(1, scale)
        return cls(math.ceil(reciprocal).bit_length())

    def is_met_by(self, *balls: Array) -> bool:
        """Whether the balls are small enough that their `radius` is within the goal."""
        allowed = power_of_two(-self.bits - 2)  # A quarter leaves room for `allowance`.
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


def exact_ball(value: Any) -> arb:
    """The ball of radius zero at a finite mpmath number."""
    is_negative, size, exponent, _ = value._mpf_
    mantissa = -int(size) if is_negative else int(size)
    return arb((mantissa, exponent))


def midpoints(values: Array) -> Array:
    """The midpoints of finite balls as mpmath numbers, with every bit kept."""
    return np.asarray(np.frompyfunc(_midpoint, 1, 1)(values), dtype=object)


def _midpoint(value: arb) -> Any:
    mantissa, exponent = map(int, value.mid().man_exp())
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(mantissa, exponent))
