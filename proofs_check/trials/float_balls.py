"""Matrices of floats, each entry with a running bound on its error."""

from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import BallMatrix
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Axis, Numeric, length
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.validation import Array

EPSILON = 2.0**-52
_BALL = np.dtype([("middle", float), ("radius", float)])


def balls(middle: Array, radius: Any) -> Array:
    entries = np.empty(middle.shape, _BALL)
    entries["middle"] = middle
    entries["radius"] = radius
    return entries


class FloatBalls(Numeric):
    """float64 with a running error bound, the error that a formula's conditioning permits.

    The bounds are the textbook ones, and ignore underflow: they are tolerances, not proofs.
    """

    @property
    def middle(self) -> Array:
        return self.entries["middle"]

    @property
    def radius(self) -> Array:
        return self.entries["radius"]

    @classmethod
    def enclosing(cls, matrix: Numeric) -> "FloatBalls":
        """A rational or Arb matrix, rounded."""
        if isinstance(matrix, FloatBalls):
            return matrix
        # python-flint 0.8 has no float() of a rational.
        entries = matrix.fractions() if isinstance(matrix, RationalMatrix) else matrix.entries
        middle = entries.astype(float)
        radius = EPSILON * abs(middle)
        if isinstance(matrix, BallMatrix):
            radius += np.asarray(np.frompyfunc(arb.rad, 1, 1)(matrix.entries), dtype=float)
        return cls(balls(middle, radius), matrix.rows, matrix.columns)

    @staticmethod
    def _converted(values: Array) -> Array:
        middle = values.astype(float)
        return balls(middle, np.where(middle == values, 0, EPSILON * abs(middle)))

    @staticmethod
    def _sum(A: Array, B: Array) -> Array:
        middle = A["middle"] + B["middle"]
        return balls(middle, A["radius"] + B["radius"] + EPSILON * abs(middle))

    def __rmul__(self, scalar: int | Fraction) -> Self:
        middle = float(scalar) * self.middle
        rounding = 0 if abs(scalar) == 1 else 2 * EPSILON * abs(middle)
        return self._like(balls(middle, abs(float(scalar)) * self.radius + rounding))

    # The search for counterexamples builds thousands of small graphs, so these go the short way.
    @classmethod
    def zeros(cls, rows: Axis, columns: Axis) -> Self:
        return cls(np.zeros((length(rows), length(columns)), _BALL), rows, columns)

    @cached_property
    def is_zero(self) -> Array:
        return np.asarray((self.middle == 0) & (self.radius == 0))

    def block(self, rows: str, columns: str) -> Self:
        if self.rows != self.columns or len(self.rows) != 2 or len(rows + columns) != 2:
            return super().block(rows, columns)
        i, row = self._place(rows)
        j, column = self._place(columns)
        return type(self)(self.entries[i, j], row, column)

    def _place(self, part: str) -> tuple[slice, Axis]:
        """Where one of two parts lies."""
        (first, split), (second, rest) = self.rows
        places = {first: (slice(split), split), second: (slice(split, None), rest)}
        span, size = places[part]
        return span, ((part, size),)

    def row_sums(self) -> Self:
        rounding = self.middle.shape[1] * EPSILON * abs(self.middle)
        return self._diagonal(balls(self.middle.sum(axis=1), (self.radius + rounding).sum(axis=1)))

    def diagonal_pseudoinverse(self) -> Self:
        middle = self.middle.diagonal()
        radius = self.radius.diagonal()
        if (2 * radius > abs(middle)).any():
            raise SingularError("a diagonal entry is zero to round-off")
        inverse = 1 / np.where(middle == 0, np.inf, middle)
        error = abs(inverse) * (2 * radius * abs(inverse) + 2 * EPSILON)
        return self._diagonal(balls(inverse, error))

    @staticmethod
    def _product(A: Array, B: Array) -> Array:
        a = np.ascontiguousarray(A["middle"])
        b = np.ascontiguousarray(B["middle"])
        spread = abs(a) @ (B["radius"] + len(b) * EPSILON * abs(b))
        return balls(a @ b, spread + A["radius"].copy() @ (abs(b) + B["radius"]))

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        a = A["middle"]
        b = B["middle"]
        try:
            inverse = np.linalg.inv(a)
            x = np.linalg.solve(a, b)
        except np.linalg.LinAlgError:
            raise SingularError("the matrix is singular in float64") from None
        perturbation = A["radius"] + len(a) * EPSILON * abs(a)
        growth = abs(inverse) @ perturbation.sum(axis=1)
        if not growth.max() < 0.5:
            raise SingularError("the matrix is singular to round-off")
        first_order = abs(inverse) @ (abs(b - a @ x) + B["radius"] + perturbation @ abs(x))
        return balls(x, first_order + 2 * np.outer(growth, first_order.max(axis=0)))
