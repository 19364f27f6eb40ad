"""Matrices whose entries are rational functions of the weights."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly_ctx

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.validation import Array

Operand: TypeAlias = "RationalFunction | Fraction | int"


class RationalFunction:
    """top/bottom in lowest terms, by FLINT: sympy would spend minutes on the gcds."""

    def __init__(self, top: Any, bottom: Any) -> None:
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top = top / common
        self.bottom = bottom / common

    @classmethod
    def symbols(cls, names: Sequence[str]) -> list["RationalFunction"]:
        ring = fmpq_mpoly_ctx.get(tuple(names), "lex")
        return [cls(symbol, ring.constant(1)) for symbol in ring.gens()]

    def _parts(self, other: Operand) -> tuple[Any, Any]:
        if isinstance(other, RationalFunction):
            return other.top, other.bottom
        ring = self.top.context()
        return ring.constant(fmpq(other.numerator, other.denominator)), ring.constant(1)

    def __add__(self, other: Operand) -> "RationalFunction":
        top, bottom = self._parts(other)
        common = bottom.gcd(self.bottom)
        mine = self.bottom / common
        theirs = bottom / common
        return RationalFunction(self.top * theirs + top * mine, mine * bottom)

    def __mul__(self, other: Operand) -> "RationalFunction":
        top, bottom = self._parts(other)
        first = RationalFunction(self.top, bottom)
        second = RationalFunction(top, self.bottom)
        return RationalFunction(first.top * second.top, first.bottom * second.bottom)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, other: Fraction | int) -> "RationalFunction":
        if self.top.is_zero():
            raise ZeroDivisionError("division by the zero function")
        return RationalFunction(self.bottom, self.top) * other

    def __eq__(self, other: Any) -> bool:
        top, bottom = self._parts(other)
        return bool(self.top == top and self.bottom == bottom)


class SymbolicMatrix(Numeric):
    """Its entries are `Fraction`s, and symbols that can be added, multiplied and inverted."""

    @staticmethod
    def _converted(values: Array) -> Array:
        return values.astype(object)

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        """Gauss-Jordan elimination."""
        rows = np.hstack([A, B])
        for k in range(len(A)):
            pivot = next((i for i in range(k, len(A)) if rows[i, k] != 0), None)
            if pivot is None:
                raise SingularError("the matrix is singular for all weights")
            rows[[k, pivot]] = rows[[pivot, k]]
            rows[k] *= Fraction(1) / rows[k, k]
            others = np.arange(len(A)) != k
            rows[others] += np.outer(-1 * rows[others, k], rows[k])
        return rows[:, len(A) :]
