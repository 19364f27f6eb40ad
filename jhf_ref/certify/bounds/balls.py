"""Arrays of real numbers, each known to about 30 digits and within a proved radius.

Only float64 operations that round to nearest are used, so the bounds hold on every IEEE machine.
An overflow leaves an infinity or a NaN, which proves nothing.

References
----------
The error-free transformations of Knuth and Dekker, as documented at https://docs.rs/safeeft.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.validation import Array

EPSILON = 2.0**-52  # twice the relative error of one operation
TINY = 2.0**-1000  # more than 2³¹ underflows can lose, at 2⁻¹⁰⁷⁵ each
_SLACK = 2.0**-20  # more than 2³¹ roundings can lose of a sum of nonnegative terms


def up(value: Any) -> Any:
    """An upper bound on a sum of products of nonnegative numbers, given its computed value."""
    return value * (1 + _SLACK) + TINY


def down(value: Any) -> Any:
    """A lower bound on a number of either sign that was computed to a few roundings."""
    return value - up(abs(value) * _SLACK)


@dataclass(frozen=True)
class Ball:
    """Numbers within `radius` of the exact sum `high` + `low`."""

    high: Any
    low: Any = 0.0
    radius: Any = 0.0

    @property
    def spread(self) -> Any:
        """A bound on the distance from `high`."""
        return up(abs(self.low) + self.radius)

    @property
    def magnitude(self) -> Any:
        """A bound on the absolute value."""
        return up(abs(self.high) + self.spread)

    @property
    def least(self) -> Any:
        """A bound from below."""
        return down(self.high - self.spread)

    @property
    def widest(self) -> Any:
        """For each column, a bound on the distance from `high` in every row."""
        return np.broadcast_to(self.spread, self.high.shape).max(axis=0)

    def widened(self, by: Any) -> "Ball":
        return Ball(self.high, self.low, up(self.radius + by))

    def __getitem__(self, rows: Any) -> "Ball":
        return Ball(*(part[rows] for part in np.broadcast_arrays(self.high, self.low, self.radius)))

    def __neg__(self) -> "Ball":
        return Ball(-self.high, -self.low, self.radius)

    def __sub__(self, other: "Ball") -> "Ball":
        return self + -other

    def __add__(self, other: "Ball") -> "Ball":
        high, error = _two_sum(self.high, other.high)
        return _rounded(high, [error, self.low, other.low], self.radius + other.radius)

    def __mul__(self, other: "Ball") -> "Ball":
        high, error = _two_product(self.high, other.high)
        terms = [error, self.high * other.low, self.low * other.high, self.low * other.low]
        return _rounded(high, terms, self.magnitude * other.radius + other.magnitude * self.radius)

    def __truediv__(self, positive: "Ball") -> "Ball":
        """Any quotient q is off by the remainder over the divisor."""
        high = self.high / positive.high
        low = (self - positive * Ball(high)).high / positive.high
        remainder = self - positive * Ball(high, low)
        return Ball(high, low, up(remainder.magnitude / np.maximum(positive.least, 0)))


def _rounded(high: Array, small_terms: list[Array], radius: Any) -> Ball:
    """`high` plus terms that are summed in float64, which rounds each at most four times."""
    lost = 4 * EPSILON * sum(abs(term) for term in small_terms)
    return Ball(*_two_sum(high, sum(small_terms)), up(radius + lost))


def _two_sum(a: Any, b: Any) -> tuple[Array, Array]:
    """a + b rounded, and exactly what that lost, after Knuth."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _two_product(a: Any, b: Any) -> tuple[Array, Array]:
    """ab rounded, and what that lost, after Dekker. It is exact but for underflow."""
    (a1, a2), (b1, b2), product = _halves(a), _halves(b), a * b
    return product, a2 * b2 - (((product - a1 * b1) - a2 * b1) - a1 * b2)


def _halves(a: Any) -> tuple[Array, Array]:
    """Two numbers of 26 bits whose sum is a, after Veltkamp."""
    shifted = a * (2.0**27 + 1)
    leading = shifted - (shifted - a)
    return leading, a - leading
