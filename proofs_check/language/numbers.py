"""A real number in a claim: a symbol or a trace, held as a 1 × 1 matrix of any type."""

from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.errors import InvalidInputError
from proofs_check.language.statements import AboveZero, AtLeastZero, Boxed


class Number(Boxed):
    """It has the arithmetic of numbers and multiplies matrices. A comparison is a statement."""

    def __add__(self, other: Any) -> "Number":
        return Number(self.matrix + self.like(other))

    def __radd__(self, other: Any) -> "Number":
        return Number(self.like(other) + self.matrix)

    def __sub__(self, other: Any) -> "Number":
        return Number(self.matrix - self.like(other))

    def __rsub__(self, other: Any) -> "Number":
        return Number(self.like(other) - self.matrix)

    def __neg__(self) -> "Number":
        return Number(-self.matrix)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Matrix):
            return other.times(self.matrix)
        return Number(self.like(other).times(self.matrix))

    def __rmul__(self, other: Any) -> "Number":
        return Number(self.matrix.times(self.like(other)))

    def __truediv__(self, other: Any) -> "Number":
        return Number(self.like(other).inverse().times(self.matrix))

    def __rtruediv__(self, other: Any) -> "Number":
        return Number(self.like(other)) / self

    def __pow__(self, exponent: int) -> "Number":
        if not isinstance(exponent, int):
            raise TypeError("a symbol has only whole powers")
        if exponent < 0:
            return 1 / self**-exponent
        if exponent == 0:
            return self - self + 1  # An inverse in it must still exist.
        return self if exponent == 1 else Number(self * (self ** (exponent - 1)).matrix)

    def __ge__(self, other: Any) -> AtLeastZero:
        return AtLeastZero(self._less(other))

    def __gt__(self, other: Any) -> AboveZero:
        return AboveZero(self._less(other))

    def __le__(self, other: Any) -> AtLeastZero:
        return Number(self.like(other)) >= self

    def __lt__(self, other: Any) -> AboveZero:
        return Number(self.like(other)) > self

    def _less(self, other: Any) -> Any:
        is_zero = isinstance(other, Real | Fraction) and other == 0
        return self.matrix if is_zero else (self - other).matrix

    def __eq__(self, other: object) -> NoReturn:
        raise InvalidInputError(
            "a trace cannot be compared with == or !=, or taken as true or false",
            "write Equal(a, b)",
        )

    def __bool__(self) -> NoReturn:
        self.__eq__(0)

    def __hash__(self) -> NoReturn:
        """A set or a dictionary would otherwise answer a comparison without making it."""
        self.__eq__(0)


def trace(matrix: Any) -> Number:
    """The trace of a square matrix. Compare it with ``<=``, ``<``, ``>=``, ``>`` or `Equal`.

    Parameters
    ----------
    matrix : matrix of the graph, of shape (m, m)

    Examples
    --------
    >>> from proofs_check import check, claim
    >>> true = claim("example")(lambda g: trace(g.S) <= trace(g.I))
    >>> check(true, W=[[1, 0.5], [0.5, 1]], labeled=[0]).passed
    True
    """
    return Number(matrix.diagonal_sum())
