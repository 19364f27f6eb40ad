"""Arrays of real numbers, each known to about 30 digits and within a proved radius.

References
----------
The error-free transformations of Knuth and Dekker, as documented at https://docs.rs/safeeft.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.trusted.rounding import EPSILON, TINY, down, up
from jhf_ref.trusted.tables import reducible
from jhf_ref.validation import Array

# Each small term of a sum or a product is rounded once as it is formed, and thrice as it is added.
_SMALL_TERM_ERROR = 4 * EPSILON
_VELTKAMP = 2.0**27 + 1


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
        return reducible(np.atleast_2d(self.spread)).max(axis=0)

    def widened(self, by: Any) -> "Ball":
        return Ball(self.high, self.low, up(self.radius + by))

    def __getitem__(self, rows: Any) -> "Ball":
        high, low, radius = np.broadcast_arrays(self.high, self.low, self.radius)
        return Ball(high[rows], low[rows], radius[rows])

    def __neg__(self) -> "Ball":
        return Ball(-self.high, -self.low, self.radius)

    def __sub__(self, other: "Ball") -> "Ball":
        return self + -other

    def __add__(self, other: "Ball") -> "Ball":
        high, error = _two_sum(self.high, other.high)
        return _rounded(high, error, [self.low, other.low], self.radius + other.radius)

    def __mul__(self, other: "Ball") -> "Ball":
        high, error = _two_product(self.high, other.high)
        pairs = [(self.high, other.low), (self.low, other.high), (self.low, other.low)]
        small_terms = [a * b for a, b in pairs if np.any(a) and np.any(b)]
        sides = [(self, other), (other, self)]
        radius = sum(a.magnitude * b.radius for a, b in sides if np.any(b.radius))
        return _rounded(high, error, small_terms, radius)

    def __truediv__(self, positive: "Ball") -> "Ball":
        """For any q, a/b = q + (a − bq)/b. The second term is small, and so is found in float64."""
        high = self.high / positive.high
        remainder = self - positive * Ball(high)
        low = remainder.high / positive.high
        # This bounds remainder − positive·low. The quotient was rounded, or it underflowed.
        from_dividing = EPSILON * abs(remainder.high) + TINY * abs(positive.high)
        missed = up(remainder.spread + abs(low) * positive.spread + from_dividing)
        return Ball(high, low, up(missed / np.maximum(positive.least, 0)))


def _rounded(high: Array, error: Array, small_terms: list[Array], radius: Any) -> Ball:
    """`high` plus its `error` and other terms, which are summed in float64."""
    terms = [term for term in small_terms if np.any(term)]
    if not terms:
        return Ball(high, error, up(radius))
    from_rounding = _SMALL_TERM_ERROR * sum(map(abs, terms), abs(error))
    high, low = _two_sum(high, sum(terms, error))
    return Ball(high, low, up(radius + from_rounding))


def _two_sum(a: Any, b: Any) -> tuple[Array, Array]:
    """a + b rounded, and exactly what that lost, after Knuth."""
    total = a + b
    b_part = total - a
    a_part = total - b_part
    return total, (a - a_part) + (b - b_part)


def _two_product(a: Any, b: Any) -> tuple[Array, Array]:
    """ab rounded, and what that lost, after Dekker. It is exact but for underflow."""
    a1, a2 = _halves(a)
    b1, b2 = _halves(b)
    product = a * b
    return product, a2 * b2 - (((product - a1 * b1) - a2 * b1) - a1 * b2)


def _halves(a: Any) -> tuple[Array, Array]:
    """Two numbers of 26 bits whose sum is a, after Veltkamp."""
    shifted = a * _VELTKAMP
    leading = shifted - (shifted - a)
    return leading, a - leading
