"""Matrices over sympy's field of rationals, and the exact test of their definiteness."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Self

import numpy as np
from flint import fmpq, fmpq_mat
from sympy import QQ, Poly, Symbol
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from jhf_ref.arithmetic.balls import BallMatrix, precision
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.validation import Array

# Above this order rationals grow so long that balls are worth trying first.
_SMALL_ORDER = 10
_SHORTCUT_BITS = 512
_FEW_PRODUCTS = 200  # For fewer, sympy takes longer to wrap two matrices than to multiply them.

# A symmetric matrix's definiteness is the sign of its least eigenvalue.
NOT_PSD = -1
SINGULAR_PSD = 0
DEFINITE = 1


class RationalMatrix(Numeric):
    @staticmethod
    def _converted(values: Array) -> Array:
        return np.asarray(np.frompyfunc(_rational, 1, 1)(values))

    @staticmethod
    def _product(A: Array, B: Array) -> Array:
        if A.size * B.shape[1] < _FEW_PRODUCTS:
            return np.asarray(A @ B)
        return _entries(_domain_matrix(A).matmul(_domain_matrix(B)))

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        try:
            return _entries(_domain_matrix(A).lu_solve(_domain_matrix(B)))
        except DMNonInvertibleMatrixError:
            raise SingularError("the matrix is singular") from None

    def diagonal_pseudoinverse(self) -> Self:
        """A rational is zero or invertible, so no entry needs a solve."""
        inverses = [1 / x if x else x for x in self.entries.diagonal()]
        return self._diagonal(np.array(inverses, object))

    def fractions(self) -> Array:
        """The entries as `Fraction`s, whichever ground type sympy has chosen."""
        return np.asarray(np.frompyfunc(_fraction, 1, 1)(self.entries))

    def is_invertible(self) -> bool:
        return not self.entries.size or bool(_domain_matrix(self.entries).det())

    def null_space(self) -> Self:
        """A basis of N(A), as the columns of one part named "N"."""
        basis = _entries(_domain_matrix(self.entries).nullspace()).T
        return type(self)(basis, self.columns, (("N", basis.shape[1]),))

    def characteristic_polynomial(self) -> Any:
        """det(xI − A) as a sympy `Poly`."""
        return Poly.from_list(_domain_matrix(self.entries).charpoly(), Symbol("x"), domain=QQ)


def _rational(value: Any) -> Any:
    return QQ(*value.as_integer_ratio())


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def _domain_matrix(entries: Array) -> Any:
    return DomainMatrix(entries.tolist(), entries.shape, QQ, fmt="dense")


def _entries(matrix: Any) -> Array:
    return np.fromiter(matrix.to_list_flat(), dtype=object).reshape(matrix.shape)


def ball_definiteness(A: BallMatrix) -> int | None:
    """`DEFINITE` or `NOT_PSD` if the balls prove that of a symmetric A, or else None."""
    try:
        for pivot in _pivots(A):
            if pivot < 0:
                return NOT_PSD
            if not pivot > 0:
                return None  # Its ball contains 0.
    except SingularError:
        return None
    return DEFINITE


def definiteness(A: RationalMatrix) -> int:
    """`DEFINITE`, `SINGULAR_PSD` or `NOT_PSD`, decided exactly for a symmetric A."""
    if len(A.entries) <= _SMALL_ORDER:
        return _by_coefficients(A)
    proved = _by_balls(A)
    if proved is not None:
        return proved
    # A symmetric matrix is congruent to its principal part on any column basis, padded with zeros.
    basis = _column_basis(A)
    axis = (("B", len(basis)),)
    core = RationalMatrix(A.entries[np.ix_(basis, basis)], axis, axis)
    is_core_definite = _by_balls(core) == DEFINITE or all(x > 0 for x in _pivots(core))
    if not is_core_definite:
        return NOT_PSD
    return DEFINITE if len(basis) == len(A.entries) else SINGULAR_PSD


def _by_coefficients(A: RationalMatrix) -> int:
    """det(xI + A) = Π(x + λᵢ) has no negative coefficient iff no λᵢ is negative.

    If none is, the coefficients are sums of their products. If one is, −λᵢ is a positive root.
    """
    coefficients = (-_fmpq_mat(A)).charpoly().coeffs()
    if min(coefficients) < 0:
        return NOT_PSD
    determinant = coefficients[0]
    return DEFINITE if determinant else SINGULAR_PSD


def _by_balls(A: RationalMatrix) -> int | None:
    with precision(_SHORTCUT_BITS):
        return ball_definiteness(BallMatrix.of(A.fractions(), A.rows, A.columns))


def _pivots(A: Numeric) -> Iterator[Any]:
    """The pivots of A = LDLᵀ, by halves. Stop reading at the first that is not positive."""
    order = len(A.entries)
    if order <= 1:
        yield from A.entries.flat
        return
    halves = (("L", order // 2), ("U", order - order // 2))
    A = type(A)(A.entries, halves, halves)
    yield from _pivots(A.LL)
    yield from _pivots(A.UU - A.UL @ A.LL.solve(A.LU))


def _column_basis(A: RationalMatrix) -> list[int]:
    # FLINT's echelon form is multimodular; sympy's is far too slow on hundreds of vertices.
    echelon, rank = _fmpq_mat(A).rref()
    return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]


def _fmpq_mat(A: RationalMatrix) -> Any:
    entries = [fmpq(int(x.numerator), int(x.denominator)) for x in A.entries.flat]
    return fmpq_mat(len(A.entries), len(A.entries), entries)
