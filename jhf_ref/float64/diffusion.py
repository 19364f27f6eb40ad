"""Solve (I − αN)X = B for N = D^-½·W·D^-½.

The matrix is a symmetric M-matrix with condition number at most (1 + α)/(1 − α).
"""

import math
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import cg

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.rounding import EPSILON, SMALLEST_NORMAL, sum_error
from jhf_ref.float64.system import Route
from jhf_ref.validation import Array, Weights


class Diffusion:
    def __init__(self, W: Weights, alpha: float) -> None:
        self.alpha = alpha
        self._is_sparse = sparse.issparse(W)
        self.route = Route.SPREADING_CG if self._is_sparse else Route.SPREADING_CHOLESKY
        if W.max() > 2.0**900:  # N has no scale, and a degree must not overflow.
            W = W * 2.0**-100
        scale = sparse.diags_array(W.sum(axis=1) ** -0.5, format="csr")
        self._alpha_N = alpha * (scale @ W @ scale)
        self._terms = np.diff(W.indptr)[:, None] if self._is_sparse else len(W)

    def spread(self, Y: Array) -> tuple[Array, float]:
        """(1 − α)(I − αN)⁻¹Y and its error, which is at most the inverse times |residual|."""
        B = (1 - self.alpha) * Y
        X = self.solve(B)
        residual = np.abs(B - X + self._alpha_N @ X).max(axis=1, keepdims=True)
        sizes = np.abs(X).max(axis=1, keepdims=True)
        residual += sum_error(self._terms) * (sizes + self._alpha_N @ sizes)
        return X, 2 * largest(self.solve(residual))

    def solve(self, B: Array) -> Array:
        if not self._is_sparse:
            return np.asarray(linalg.cho_solve(self._factor, B, check_finite=False))
        size = largest(B)
        if not SMALLEST_NORMAL < size < math.inf:
            return np.zeros_like(B)
        A = sparse.eye_array(len(B), format="csr") - self._alpha_N
        steps = math.ceil(60 / math.sqrt(1 - self.alpha))
        columns = [cg(A, b, rtol=0, atol=4 * EPSILON, maxiter=steps)[0] for b in B.T / size]
        return np.asarray(size * np.column_stack(columns))

    @cached_property
    def _factor(self) -> tuple[Array, bool]:
        A = np.eye(len(self._alpha_N)) - self._alpha_N
        try:
            return linalg.cho_factor(A, overwrite_a=True, check_finite=False)  # type: ignore[no-any-return]
        except np.linalg.LinAlgError:  # α is within round-off of 1.
            return np.full_like(A, np.nan), False
