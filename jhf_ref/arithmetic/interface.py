"""All that a formula may ask of a matrix.

Rows and columns come in named parts: "L" and "U" for the vertices, "Y" for the responses. Parts
must match in every operation, so a formula that confuses L with U fails even when |L| = |U|.
"""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Self, TypeVar

from jhf_ref.errors import InvalidInputError


class SingularError(ArithmeticError):
    """A matrix has no inverse, or none that the working precision can establish."""


class ShapeError(InvalidInputError, TypeError):
    """The parts of a matrix do not fit an operation."""


class Matrix(ABC):
    """A partitioned matrix, as in Display (1). A string such as "LU" lists parts by letter."""

    @abstractmethod
    def __matmul__(self, other: Self) -> Self: ...

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __rmul__(self, scalar: int | Fraction) -> Self: ...

    @property
    @abstractmethod
    def T(self) -> Self:
        """The transpose."""

    @abstractmethod
    def inverse(self) -> Self: ...

    @abstractmethod
    def identity(self) -> Self:
        """The identity on this matrix's rows."""

    @abstractmethod
    def part(self, rows: str) -> Self:
        """The rows in the named parts."""

    @abstractmethod
    def above(self, below: Self) -> Self:
        """This matrix stacked on one whose rows are other parts."""

    @abstractmethod
    def times(self, number: Self) -> Self:
        """This matrix multiplied by the entry of a 1 × 1 matrix, whose parts are "1"."""

    @abstractmethod
    def diagonal_sum(self) -> Self:
        """The trace, as such a 1 × 1 matrix."""

    def constant(self, value: int | Fraction) -> Self:
        """A 1 × 1 matrix like this one, with the given entry."""
        return value * self.identity()

    def solve(self, right: Self) -> Self:
        """The inverse times `right`, which numbers can get without forming the inverse."""
        return self.inverse() @ right

    def __neg__(self) -> Self:
        return -1 * self

    def __sub__(self, other: Self) -> Self:
        return self + -other

    def block(self, rows: str, columns: str) -> Self:
        return self.part(rows).T.part(columns).T

    @property
    def L(self) -> Self:
        return self.part("L")

    @property
    def U(self) -> Self:
        return self.part("U")

    @property
    def LL(self) -> Self:
        return self.block("L", "L")

    @property
    def LU(self) -> Self:
        return self.block("L", "U")

    @property
    def UL(self) -> Self:
        return self.block("U", "L")

    @property
    def UU(self) -> Self:
        return self.block("U", "U")


M = TypeVar("M", bound=Matrix)


def inv(A: M) -> M:
    """A⁻¹."""
    return A.inverse()


def solve(A: M, B: M) -> M:
    """A⁻¹B."""
    return A.solve(B)


def stack(top: M, bottom: M) -> M:
    return top.above(bottom)


def beside(left: M, right: M) -> M:
    return stack(left.T, right.T).T
