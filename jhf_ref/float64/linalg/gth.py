"""Cholesky's factorization with Grassmann, Taksar and Heyman's pivots.

A pivot is the sum of the weights left in its row, and is never read from the diagonal. If no
weight is negative nothing cancels, and every entry of the factor is accurate, however small.
Eliminating vertex k, with pivot p = leak_k + Σ_j w_kj, takes

    w_ij ← w_ij + w_ik·w_kj/p        leak_i ← leak_i + w_ik·leak_k/p

References
----------
Grassmann, Taksar and Heyman, "Regenerative Analysis and Steady State Distributions for Markov
Chains" (1985), as described in `quantecon.gth_solve`, https://github.com/QuantEcon/QuantEcon.py.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from jhf_ref.float64 import limits
from jhf_ref.float64.rounding import EPSILON, factorization_error
from jhf_ref.validation import Array

_HELD_PER_LEAK = 8


@dataclass(frozen=True)
class Elimination:
    """The matrix Rᵀ·diag(signs)·R. Only the upper triangle of R has meaning."""

    R: Array
    signs: Array

    @property
    def negative_pivots(self) -> int:
        return int(np.count_nonzero(self.signs < 0))

    @property
    def pivots(self) -> Array:
        return np.asarray(self.signs * self.R.diagonal() ** 2)

    def underflow(self, largest_degree: float) -> float:
        least_pivot = np.abs(self.pivots).min(initial=math.inf)
        return underflow_error(len(self.R), least_pivot, largest_degree)

    def forward(self, B: Array) -> Array:
        """R⁻ᵀB."""
        return _forward(self.R, B)

    def backward(self, B: Array) -> Array:
        """R⁻¹B."""
        return np.asarray(blas.dtrsm(1.0, self.R.T, B, lower=1, trans_a=1))

    def solve(self, B: Array) -> Array:
        return self.backward(self.signs[:, None] * self.forward(B))


def underflow_error(rows: int, least_pivot: float, largest_degree: float) -> float:
    """How far underflow may have moved an average that is solved for by symmetric elimination.

    An entry of the factor that underflows loses one subnormal unit, times the root of a degree
    when it is multiplied out. Beside the least pivot, that counts like one more rounding.
    """
    loss = math.ulp(0.0) * max(1.0, math.sqrt(largest_degree))
    return float(factorization_error(rows) * (np.divide(loss, least_pivot) / EPSILON))


def eliminate(weights: Array, leak: Array) -> Elimination:
    """Factor the symmetric matrix whose rows sum to `leak`, with −`weights` off its diagonal.

    `weights` is overwritten, and only its strict upper triangle is read. There is no pivoting;
    a zero pivot raises `LinAlgError`.
    """
    R = np.negative(weights, out=weights)
    return Elimination(R, _factor(R, leak))


def _factor(A: Array, leak: Array) -> Array:
    """Eliminate the first half, to which the second is more boundary, and then the second."""
    if _factor_if_dominant(A, leak):
        return np.ones(len(A))
    if len(A) <= limits.GTH_LEAF:
        return _factor_leaf(A, leak)
    first = slice(len(A) // 2)
    second = slice(len(A) // 2, None)
    signs = _factor(A[first, first], leak[first] - A[first, second].sum(axis=1))
    Z = _forward(A[first, first], np.column_stack([A[first, second], leak[first]]))
    A[first, second] = signs[:, None] * Z[:, :-1]
    update = _signed_gram(Z, signs)
    A[second, second] -= update[:-1, :-1]
    return np.concatenate([signs, _factor(A[second, second], leak[second] - update[:-1, -1])])


def _factor_if_dominant(A: Array, leak: Array) -> bool:
    """Leave the block to LAPACK if each row leaks a good share of its weight.

    Then a rounded diagonal is no worse than a rounded leak, and no pivot can cancel.
    """
    if not len(A) or -A[0, 1:].sum() > _HELD_PER_LEAK * leak[0]:
        return False
    upper = np.triu(A, 1)
    held = -(upper.sum(axis=0) + upper.sum(axis=1))
    if upper.max() > 0 or not (held < _HELD_PER_LEAK * leak).all():
        return False
    np.fill_diagonal(upper, held + leak)
    factor, failed = lapack.dpotrf(upper.T, lower=1, overwrite_a=1, clean=0)
    if not failed:
        A[...] = factor.T
    return not failed


def _factor_leaf(A: Array, leak: Array) -> Array:
    rows = np.column_stack([A, -leak])
    signs = np.ones(len(A))
    for k in range(len(A)):
        row = rows[k, k + 1 :]
        pivot = -row.sum()
        if not 0 < abs(pivot) < math.inf:
            raise np.linalg.LinAlgError("zero pivot")
        rows[k, k] = root = math.sqrt(abs(pivot))
        signs[k] = sign = math.copysign(1.0, pivot)
        row /= sign * root
        rows[k + 1 :, k + 1 :] -= (sign * row[:-1, None]) * row
    A[...] = rows[:, :-1]
    return signs


def _forward(R: Array, B: Array) -> Array:
    # Transposed, row-major arrays are in the order that BLAS expects.
    return np.asarray(blas.dtrsm(1.0, R.T, B.T, side=1, lower=1, trans_a=1).T)


def _signed_gram(Z: Array, signs: Array) -> Array:
    """The upper triangle of Zᵀ·diag(signs)·Z."""
    if signs.min() > 0:
        return np.asarray(blas.dsyrk(1.0, Z.T, lower=1).T)
    return np.asarray(blas.dgemm(1.0, Z.T, Z.T * signs, trans_b=1).T)
