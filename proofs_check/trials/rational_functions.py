"""Quotients of FLINT's polynomials. sympy has these too, but spends minutes on their gcds."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

Operand: TypeAlias = "RationalFunction | Fraction | int"


class RationalFunction:
    """top/bottom in lowest terms. It mixes with integers and `Fraction`s."""

    def __init__(self, top: Any, bottom: Any) -> None:
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top, self.bottom = top / common, bottom / common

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
        mine, theirs = self.bottom / common, bottom / common
        return RationalFunction(self.top * theirs + top * mine, mine * bottom)

    def __mul__(self, other: Operand) -> "RationalFunction":
        top, bottom = self._parts(other)
        first, second = RationalFunction(self.top, bottom), RationalFunction(top, self.bottom)
        return RationalFunction(first.top * second.top, first.bottom * second.bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Fraction | int) -> "RationalFunction":
        if self.top.is_zero():
            raise ZeroDivisionError("division by the zero function")
        return RationalFunction(self.bottom, self.top) * other

    def __eq__(self, other: Any) -> bool:
        top, bottom = self._parts(other)
        return bool(self.top == top and self.bottom == bottom)
