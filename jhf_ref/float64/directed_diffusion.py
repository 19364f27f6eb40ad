"""Solve (I − αN)X = B for N = C^-½·W·C^-½, where C has the column sums of a directed W.

An empty column counts as 1. N is similar to WC⁻¹, whose columns sum to at most 1, so the matrix is
an M-matrix with no eigenvalue nearer to 0 than 1 − α.
"""

import math
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import bicgstab

from jhf_ref.float64 import limits
from jhf_ref.float64.diffusion import Diffusion
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.fill import Fill, step_time
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.linalg.preconditioners import sparse_lu
from jhf_ref.float64.linalg.wide import Wide, scaled_on_both_sides
from jhf_ref.float64.rounding import SMALLEST_NORMAL
from jhf_ref.float64.system import Route
from jhf_ref.validation import Array, Weights

_PRODUCTS = 60  # over √(1 − α): about what BiCGSTAB needs on a neighbor graph
_SOUGHT = 1e-9  # of the right side, for the residual of each of two solves
_CONVERGED = 1e-9  # of the solution; a larger residual calls for a factor


class DirectedDiffusion(Diffusion):
    """By LU if W is dense or its fill is small, and otherwise by BiCGSTAB."""

    _CAUSE = "α is too near 1, or W's column sums are many orders of magnitude apart"

    def balanced(self, unit: float) -> tuple[Weights, Array]:
        """V⁻¹·αN·V times a `unit`, and the column v of V's diagonal, for which rows sum to less.

        For β = (1 + α)/2, the v with v = βNv + 1 is positive, and has αNv < (α/β)v. An entry that
        has lost digits to underflow is stored as 0.
        """
        ones = np.ones_like(self._root)
        v = np.fmax(DirectedDiffusion(self._W, (1 + self.alpha) / 2).solve(ones), 1)
        root = Wide.of(self._root)
        left = Wide.of(self.alpha) * Wide.of(unit) / (root * Wide.of(v))
        weights = scaled_on_both_sides(left, sparse.csr_array(self._W), Wide.of(v) / root)
        weights.data[weights.data < SMALLEST_NORMAL] = 0
        return weights, v

    def _chosen(self, B: Array, *, with_tail: bool) -> tuple[Route, Map]:
        if self._is_sparse:
            solves = B.shape[1] + 1
            iterating = solves * _PRODUCTS / math.sqrt(1 - self.alpha) * step_time(self._A)
            if Fill.of(self._A, symmetric=False).time(solves) > iterating:
                return Route.DIRECTED_BICGSTAB, self._by_bicgstab
        return Route.DIRECTED_LU, self._factored()

    def _factored(self) -> Map:
        if self._is_sparse:
            with suppress(np.linalg.LinAlgError):  # α is within round-off of 1.
                return sparse_lu(self._A)
            return _no_solution
        # The columns of I − αWC⁻¹ are dominant, so no row is swapped and small entries are kept.
        root = self._root
        A = np.eye(len(root)) - self.alpha * (self._W / root.T / root.T)
        factor, pivots, _ = linalg.lapack.dgetrf(A, overwrite_a=True)
        return lambda B: linalg.lu_solve((factor, pivots), root * B, check_finite=False) / root

    def _by_bicgstab(self, B: Array) -> Array:
        """With one step of refinement, since its recurrence drifts from the true residual."""
        X = self._roughly(B)
        X += self._roughly(B - self._A @ X)
        if largest(B - self._A @ X) <= _CONVERGED * (1 - self.alpha) * largest(X):
            return np.asarray(X)
        is_bearable = Fill.of(self._A, symmetric=False).time(1) <= limits.LONGEST_FACTORING
        return self._factored()(B) if is_bearable else _no_solution(B)

    def _roughly(self, B: Array) -> Array:
        steps = limits.step_limit(len(B), self._A.nnz)
        # From 0 the residual is sparse, and BiCGSTAB breaks down if no short walk returns to it.
        start = np.random.default_rng(0).random(len(B)) / len(B)
        X = np.zeros(B.shape)
        for j in np.flatnonzero(B.any(axis=0)):
            size = largest(B[:, j])
            X[:, j] = (
                size * bicgstab(self._A, B[:, j] / size, start, rtol=_SOUGHT, maxiter=steps)[0]
            )
        return X


def _no_solution(B: Array) -> Array:
    return np.full_like(B, np.nan)
