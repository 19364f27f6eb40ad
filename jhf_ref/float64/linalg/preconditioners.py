"""Approximate inverses of a sparse symmetric positive definite matrix."""

import numpy as np
from scipy import linalg, sparse

from jhf_ref.float64.linalg.conjugate_gradients import Map
from jhf_ref.validation import Array, Weights

_COARSEST = 300
# Smoothing the prolongator joins all aggregates next to a hub, at a cost of its degree squared.
_MAX_SQUARED_DEGREES_PER_ENTRY = 1_000


def multigrid(M: Weights) -> Map:
    """One V-cycle of pyamg's smoothed aggregation, for a Laplacian plus a diagonal.

    M is overwritten. The constants, which a Laplacian nearly annihilates, need no improving; and
    local weights spare an estimate of the spectral radius, which would draw on NumPy's global seed.
    """
    import pyamg  # It takes a quarter of a second, which most fits can do without.

    unit = M.data.max()
    M.data /= unit
    M.indices, M.indptr = (each.astype(np.int32, copy=False) for each in (M.indices, M.indptr))
    has_hubs = (np.diff(M.indptr) ** 2.0).sum() > _MAX_SQUARED_DEGREES_PER_ENTRY * M.nnz
    hierarchy = pyamg.smoothed_aggregation_solver(
        M,
        strength=None,
        smooth=None if has_hubs else ("jacobi", {"omega": 1.8, "weighting": "local"}),
        presmoother=("gauss_seidel", {"sweep": "forward"}),
        postsmoother=("gauss_seidel", {"sweep": "backward"}),
        improve_candidates=None,
        max_coarse=_COARSEST,
        coarse_solver="splu",
    )
    for level in hierarchy.levels[:-1]:
        # They come as 1 × 1 blocks, on which pyamg's sweeps are several times slower.
        level.A, level.P, level.R = level.A.tocsr(), level.P.tocsr(), level.R.tocsr()
    cycle = hierarchy.aspreconditioner()
    cycle @ np.ones(M.shape[0])  # The coarsest matrix is factored, or fails, on first use.
    return lambda R: np.column_stack([cycle @ (r / unit) for r in R.T])


def band_cholesky(M: Weights) -> Map:
    """M⁻¹ by LAPACK, at n times the bandwidth squared. `LinAlgError` unless M is definite."""
    lower = sparse.tril(M, format="coo")
    band: Array = np.zeros(((lower.row - lower.col).max(initial=0) + 1, M.shape[0]), order="F")
    band[lower.row - lower.col, lower.col] = lower.data
    factor = linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
    return lambda R: linalg.cho_solve_banded((factor, True), R, check_finite=False)
