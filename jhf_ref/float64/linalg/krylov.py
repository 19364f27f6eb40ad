"""Krylov methods for a symmetric matrix with many right-hand sides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal
from scipy.sparse import linalg

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.validation import Array

Map: TypeAlias = Callable[[Array], Array]
IsSettled: TypeAlias = Callable[[Array, Array], bool]

_STEPS_PER_CHECK = 2
_FLOOR = 1e-200  # Below this the inner products underflow.


class NegativeCurvatureError(ArithmeticError):
    """The iteration met a direction in which the matrix is negative beyond round-off."""


@dataclass(frozen=True)
class Operator:
    """A symmetric matrix A, given by `apply` on arrays of shape (n, m).

    Row i has entries of about `scale[i, 0]` in all. That is the unit in which its residual and the
    round-off of `apply`, `noise`, are measured: a weak vertex counts like a strong one.
    """

    apply: Map
    scale: Array
    noise: float

    def residual(self, X: Array, B: Array) -> float:
        """A bound on the residual of X, computed afresh, so that it trusts no iteration."""
        return largest((B - self.apply(X)) / self.scale) + self.noise * largest(X)

    def jacobi(self, R: Array) -> Array:
        """The diagonal preconditioner."""
        return np.asarray(R / self.scale)


def conjugate_gradients(
    A: Operator,
    B: Array,
    tolerance: float,
    is_settled: IsSettled | None = None,
    *,
    precondition: Map,
    max_steps: int,
) -> Array:
    """The last iterate for AX = B, converged or not, by the method of Hestenes and Stiefel.

    With z the preconditioned residual r, a step is x += αp and r −= αAp for α = rᵀz/pᵀAp, and then
    p ← z + βp, where β is rᵀz over its last value. It stops when no residual is above `tolerance`
    and `is_settled(X, last step)` holds. SciPy's `cg` takes one column, stops on the 2-norm, and
    goes on past negative curvature.

    References
    ----------
    `scipy.sparse.linalg.cg`, which has the same recurrence.
    """
    X = np.zeros_like(B)
    R = B.copy()
    P = precondition(R)
    energy = _inner(R, P)
    for count in range(1, max_steps + 1):
        AP = A.apply(P)
        curvature = _inner(P, AP)
        going = (curvature > 0) & (energy > 0) & (energy < np.inf)
        if not going.all():
            if (curvature < -A.noise * _inner(P, P * A.scale)).any():
                raise NegativeCurvatureError
            if not going.any():
                break
        length = np.where(going, energy / curvature, 0)
        step = length * P
        X += step
        AP *= length
        R -= AP
        if count % _STEPS_PER_CHECK == 0:
            left = largest(R / A.scale)
            if left <= tolerance and (is_settled is None or left < _FLOOR or is_settled(X, step)):
                break
        Z = precondition(R)
        previous = energy
        energy = np.where(going, _inner(R, Z), 0)
        P *= np.where(going, energy / previous, 0)
        P += Z
    return X


def minres(A: Operator, B: Array, tolerance: float, *, max_steps: int) -> Array:
    """The same for an indefinite A, by SciPy's MINRES, restarted on the true residual."""
    root = np.sqrt(A.scale)
    X = np.zeros_like(B)
    balanced = linalg.LinearOperator(
        (len(B), len(B)), lambda v: A.apply(v.reshape(-1, 1) / root) / root, dtype=float
    )
    for _ in range(3):
        for x, rest in zip(X.T, ((B - A.apply(X)) / root).T, strict=True):
            size = largest(rest)
            if size > 0 and largest(rest / root[:, 0]) > tolerance:
                step = linalg.minres(balanced, rest / size, rtol=1e-12, maxiter=max_steps)[0]
                x += step * size / root[:, 0]
    return X


def _inner(U: Array, V: Array) -> Array:
    # Not by BLAS, whose idle threads would spin beside the sparse products.
    return np.asarray(np.einsum("ij,ij->j", U, V))


def least_ritz_value(apply: Map, start: Array, steps: int) -> float:
    """The least Rayleigh quotient over `steps` Krylov vectors, by Lanczos's recurrence.

    That is βₖvₖ₊₁ = Avₖ − αₖvₖ − βₖ₋₁vₖ₋₁, and the α and β make a tridiagonal matrix.
    The matrix should have a norm near 1, and `start` shape (n, 1). Lost orthogonality only repeats
    Ritz values. ARPACK gives no value at all where eigenvalues crowd, as on a long path.

    References
    ----------
    `scipy.sparse.linalg.minres`, which builds the same vectors.
    """
    diagonal = []
    beside = [0.0]
    previous = np.zeros_like(start)
    current = start / np.sqrt((start * start).sum())
    for _ in range(steps):
        following = apply(current) - beside[-1] * previous
        diagonal.append((following * current).sum())
        following -= diagonal[-1] * current
        beside.append(np.sqrt((following * following).sum()))
        if not beside[-1] > np.sqrt(EPSILON):
            break
        previous = current
        current = following / beside[-1]
    return float(eigvalsh_tridiagonal(diagonal, beside[1:-1], select="i", select_range=(0, 0))[0])
