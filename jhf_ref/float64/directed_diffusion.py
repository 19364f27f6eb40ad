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
from jhf_ref.float64.system import Route
from jhf_ref.validation import Array, Weights

_PRODUCTS = 60  # over √(1 − α): about what BiCGSTAB needs on a neighbor graph
_SOUGHT = 1e-9  # of the right side, for the residual of each of two solves
_CONVERGED = 1e-9  # of the solution; a larger residual calls for a factor


class DirectedDiffusion(Diffusion):
    """By LU if W is dense or its fill is small, and otherwise by BiCGSTAB."""

    def balanced(self) -> tuple[Weights, Array]:
        """V⁻¹·αN·V and the diagonal of V, a column chosen so that each row sums to under 1.

        For β = (1 + α)/2, the v with v = βNv + 1 is positive, and has αNv < (α/β)v.
        """
        ones = np.ones((self._alpha_N.shape[0], 1))
        v = np.fmax(DirectedDiffusion(self._W, (1 + self.alpha) / 2).solve(ones), 1)
        alpha_N = sparse.csr_array(self._alpha_N)
        return sparse.diags_array(1 / v[:, 0]) @ alpha_N @ sparse.diags_array(v[:, 0]), v

    def _normalized(self, W: Weights) -> Weights:
        self._W = W
        unit = 2.0**-100 if W.max() > 2.0**900 else 1.0  # A sum must not overflow.
        sums = (W * unit).sum(axis=0)
        self._root = np.where(sums > 0, np.sqrt(sums) / math.sqrt(unit), 1)[:, None]
        scale = sparse.diags_array(1 / self._root[:, 0], format="csr")
        return scale @ (W @ scale)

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
        A = np.eye(len(root)) - root * self._alpha_N / root.T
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
