"""Conjugate gradients on a sparse graph, with a check that does not trust the iteration."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas
from scipy.sparse import linalg

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.validation import Array

NOT_CONVERGED = (
    "the iteration on the sparse graph did not converge, as happens at a small γ when the graph is "
    "weakly joined, far from its labels or nearly singular"
)
_STEPS_PER_CHECK = 4
_SETTLED = 1e-6
_FLOOR = 1e-200


class NegativeCurvatureError(ArithmeticError):
    """The iteration met a direction in which the matrix is negative beyond round-off."""


@dataclass(frozen=True)
class Operator:
    """A symmetric matrix A, given by `apply`.

    Row i has entries of about `scale[i]` in all. That is the preconditioner, and the unit in which
    its residual and its round-off, `noise`, are measured: a weak vertex counts like a strong one.
    """

    apply: Callable[[Array], Array]
    scale: Array
    noise: float
    max_steps: int

    def residual(self, x: Array, b: Array) -> float:
        """A bound on the residual of x, computed afresh."""
        return largest((b - self.apply(x)) / self.scale) + self.noise * largest(x)

    def minimize(self, b: Array, tolerance: float, *, every_entry: bool = False) -> Array:
        """The last iterate for Ax = b, converged or not.

        With `every_entry` it goes on until even the tiniest entries of x stop changing, because
        far from all labels a classifier still reads their signs.
        """
        x, r, z = np.zeros_like(b), b.copy(), b / self.scale
        p, energy = z.copy(), blas.ddot(r, z)
        for step in range(self.max_steps):
            Ap = self.apply(p)
            if not (curvature := blas.ddot(p, Ap)) > 0:
                if curvature < -self.noise * blas.ddot(p, p * self.scale):
                    raise NegativeCurvatureError
                break
            alpha = energy / curvature
            x, r = blas.daxpy(p, x, a=alpha), blas.daxpy(Ap, r, a=-alpha)
            np.divide(r, self.scale, out=z)
            if step % _STEPS_PER_CHECK == 0 and _done(z, tolerance, x, alpha, p, every_entry):
                break
            energy, previous = blas.ddot(r, z), energy
            if not 0 < energy < math.inf:
                break
            p *= energy / previous
            p += z
        return np.asarray(x)

    def stationary(self, b: Array, tolerance: float, *, every_entry: bool = False) -> Array:
        """Like `minimize` for an indefinite A, by MINRES restarted on its true residual."""
        root, x = np.sqrt(self.scale), np.zeros_like(b)
        balanced = linalg.LinearOperator(
            (len(b), len(b)), lambda v: self.apply(v / root) / root, dtype=float
        )
        for _ in range(3):
            rest = (b - self.apply(x)) / root
            if (size := largest(rest)) > 0 and largest(rest / root) > tolerance:
                step = linalg.minres(balanced, rest / size, rtol=1e-12, maxiter=self.max_steps)[0]
                x += step * size / root
        return x


def _done(z: Array, tolerance: float, x: Array, alpha: float, p: Array, every_entry: bool) -> bool:
    """Whether to stop at the scaled residual z, after the step αp."""
    left = largest(z)
    if left > tolerance:
        return False
    return not every_entry or left < _FLOOR or bool((abs(alpha * p) <= _SETTLED * abs(x)).all())


def step_limit(n: int) -> int:
    """Enough steps to cross a planar graph of n vertices several times."""
    return 1000 + 10 * math.isqrt(n)
