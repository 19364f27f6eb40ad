"""What all matrices of numbers share: a NumPy array of scalars, and the sizes of its parts."""

from abc import abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Self, TypeAlias, TypeVar

import numpy as np

from jhf_ref.arithmetic.interface import Matrix, ShapeError, SingularError
from jhf_ref.errors import InvalidInputError
from jhf_ref.validation import Array

Axis: TypeAlias = tuple[tuple[str, int], ...]  # the name and size of each part, in order
ONE: Axis = (("1", 1),)


class Numeric(Matrix):
    """A partitioned matrix of numbers. A subclass supplies the scalars and a linear solver."""

    def __init__(self, entries: Array, rows: Axis, columns: Axis) -> None:
        if entries.shape != (length(rows), length(columns)):
            raise TypeError(f"entries of shape {entries.shape} do not fill {rows} by {columns}")
        self.entries = entries
        self.rows = rows
        self.columns = columns

    @classmethod
    def of(cls, values: Array, rows: Axis, columns: Axis) -> Self:
        """The matrix of these integers, floats or `Fraction`s."""
        return cls(cls._converted(values), rows, columns)

    @staticmethod
    @abstractmethod
    def _converted(values: Array) -> Array: ...

    @staticmethod
    @abstractmethod
    def _solution(A: Array, B: Array) -> Array:
        """A⁻¹B for nonempty A and B, or `SingularError`."""

    @staticmethod
    def _product(A: Array, B: Array) -> Array:
        """AB for nonempty A and B."""
        return np.asarray(A @ B)

    def __eq__(self, other: object) -> bool:
        """Refuse. Python's default compares identities, which would mislead a claim's author."""
        raise InvalidInputError(
            "matrices cannot be compared with == or !=, or taken as true or false",
            "write Implies(Equal(A, B), ...)",
            "compare their .fractions()",
        )

    def __bool__(self) -> bool:
        return self == self  # which refuses

    __hash__ = object.__hash__

    def __matmul__(self, other: Self) -> Self:
        if self.columns != _as_matrix(other).rows:
            raise self._mismatch("multiply", other)
        if not (self.entries.size and other.entries.size):
            return self.zeros(self.rows, other.columns)
        return type(self)(self._product(self.entries, other.entries), self.rows, other.columns)

    def __add__(self, other: Self) -> Self:
        if (self.rows, self.columns) != (_as_matrix(other).rows, other.columns):
            raise self._mismatch("add or compare", other)
        return self._like(self._sum(self.entries, other.entries))

    @staticmethod
    def _sum(A: Array, B: Array) -> Array:
        return np.asarray(A + B)

    def __rmul__(self, scalar: int | Fraction) -> Self:
        return self._like(self.entries * self._converted(np.array([scalar], dtype=object)))

    def times(self, number: Self) -> Self:
        if (number.rows, number.columns) != (ONE, ONE):
            raise ShapeError(f"a matrix of shape {number.shape} is not a number")
        column = (("entries", self.entries.size),)
        products = type(self)(self.entries.reshape(-1, 1), column, ONE) @ number
        return self._like(products.entries.reshape(self.entries.shape))

    def diagonal_sum(self) -> Self:
        self.require_square("a trace")
        return type(self)(self.entries.diagonal()[None], ONE, self.columns).row_sums()

    @property
    def T(self) -> Self:
        return type(self)(self.entries.T, self.columns, self.rows)

    def solve(self, right: Self) -> Self:
        self.require_square("an inverse")
        if self.columns != right.rows:
            raise self._mismatch("multiply", right)
        if not right.entries.size:
            return right
        if self.is_diagonal:
            if self.is_zero.diagonal().any():
                raise SingularError("a diagonal matrix has a zero on its diagonal")
            return self.diagonal_pseudoinverse() @ right
        return right._like(self._solution(self.entries, right.entries))

    def inverse(self) -> Self:
        return self._inverse

    @cached_property
    def _inverse(self) -> Self:
        return self.solve(self.identity())

    def identity(self) -> Self:
        return self._diagonal(self._converted(np.ones(1, dtype=int)))

    def _diagonal(self, values: Array) -> Self:
        matrix = self.zeros(self.rows, self.rows)
        np.fill_diagonal(matrix.entries, values)
        return matrix

    @classmethod
    def zeros(cls, rows: Axis, columns: Axis) -> Self:
        zero = cls._converted(np.zeros(1, dtype=int))
        return cls(np.tile(zero, (length(rows), length(columns))), rows, columns)

    def part(self, rows: str) -> Self:
        spans = {}
        start = 0
        for name, size in self.rows:
            spans[name] = self.entries[start : start + size]
            start += size
        if not spans.keys() >= set(rows):
            raise ShapeError(f"{_named(self.rows)} has no part {rows}, so there is no such block")
        kept = tuple((name, len(spans[name])) for name in rows)
        return type(self)(np.concatenate([spans[name] for name in rows]), kept, self.columns)

    def above(self, below: Self) -> Self:
        if self.columns != below.columns:
            raise self._mismatch("stack", below)
        if dict(self.rows).keys() & dict(below.rows).keys():
            raise ShapeError(f"cannot stack {self.shape} on {below.shape}: a part would repeat")
        entries = np.concatenate([self.entries, below.entries])
        return type(self)(entries, self.rows + below.rows, self.columns)

    @cached_property
    def is_zero(self) -> Array:
        """The mask of entries that are exactly zero."""
        return np.asarray(self.entries == self._converted(np.zeros(1, dtype=int)), dtype=bool)

    @property
    def is_diagonal(self) -> bool:
        return bool(np.count_nonzero(~self.is_zero) == np.count_nonzero(~self.is_zero.diagonal()))

    def row_sums(self) -> Self:
        """diag(A1), the degree matrix of these rows."""
        sums = self @ self.of(np.ones((length(self.columns), 1), dtype=int), self.columns, ONE)
        return self._diagonal(sums.entries[:, 0])

    def diagonal_pseudoinverse(self) -> Self:
        """Remark 4's D⁺ of a diagonal matrix: a zero stays, and the rest is inverted."""
        entries = self.entries.copy()
        one = self._converted(np.ones((1, 1), dtype=int))
        for i in np.flatnonzero(~self.is_zero.diagonal()):
            # Not 1 / x, which for a ball around zero is NaN where this raises `SingularError`.
            entries[i, i] = self._solution(entries[i : i + 1, i : i + 1], one)[0, 0]
        return self._like(entries)

    @property
    def shape(self) -> str:
        """In parts, such as (L ∪ U) × U."""
        return f"{_named(self.rows)} × {_named(self.columns)}"

    def require_square(self, purpose: str) -> None:
        if self.rows != self.columns:
            raise ShapeError(f"{purpose} needs a square matrix, not one of shape {self.shape}")

    def _mismatch(self, operation: str, other: Self) -> ShapeError:
        shapes = f"{self.shape} and {other.shape}"
        return ShapeError(f"cannot {operation} matrices of shapes {shapes}, which do not match")

    def _like(self, entries: Array) -> Self:
        return type(self)(entries, self.rows, self.columns)


N = TypeVar("N", bound=Numeric)


def length(axis: Axis) -> int:
    return sum(size for _, size in axis)


def _named(axis: Axis) -> str:
    names = " ∪ ".join(name for name, _ in axis)
    return f"({names})" if len(axis) > 1 else names


def _as_matrix(operand: N) -> N:
    if not isinstance(operand, Numeric):
        raise ShapeError(
            f"a matrix is needed in place of {type(operand).__name__}", "multiply I by a number"
        )
    return operand
