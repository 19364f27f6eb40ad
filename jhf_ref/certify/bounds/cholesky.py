"""A proof that H ⪰ diag(b), from a Cholesky factorization that runs to its end.

If it does on a symmetric M with at most m terms in an entry, then M + E = RᵀR with
|E| ≤ (m + 1)u|Rᵀ||R| to first order, in any order of summation. So M ⪰ −(m + 1)u·w·diag(M), where
w is the width of a row, because |Rᵀ||R| is at most √(MᵢᵢMⱼⱼ) by Cauchy and Schwarz.

References
----------
S. M. Rump, "Verification of positive definiteness", BIT 46 (2006), as used in INTLAB's `isspd`.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from jhf_ref.certify.bounds.balls import EPSILON, TINY, down, up
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights

_MAX_BAND_WORK = 2e10  # a second or two
_MAX_BAND_ENTRIES = 5e7
_LEAST_PIVOT = 2.0**-400  # Above this an underflow is lost in the margin of the bounds below.


def band_order(problem: Problem) -> Array | None:
    """U in an order that makes H cheap to factor, if there is one. A dense H always is."""
    if not sparse.issparse(problem.W):
        return problem.unlabeled
    order = reverse_cuthill_mckee(problem.W, symmetric_mode=True)
    place = np.argsort(order)
    reach = place - np.minimum.reduceat(place[problem.W.indices], problem.W.indptr[:-1])
    width = min(problem.n, 2 * int(reach.max()))
    is_cheap = problem.n * width**2 <= _MAX_BAND_WORK and problem.n * width <= _MAX_BAND_ENTRIES
    return order[~problem.is_labeled[order]] if is_cheap else None


def proved_floor(problem: Problem, gamma: float, U: Array, guess: Array) -> Array | None:
    """A little less than `guess`, a vector on all vertices, if H ⪰ diag of that; else None."""
    W, is_sparse = problem.W, sparse.issparse(problem.W)
    diagonal = sparse.diags_array
    edges = W - diagonal(W.diagonal()) if is_sparse else W - np.diag(W.diagonal())
    edge_sum = edges.sum(axis=1)
    degrees = edge_sum + W.diagonal()
    if not (min(degrees.min(), guess[U].min()) > _LEAST_PIVOT and degrees.max() < 1 / _LEAST_PIVOT):
        return None

    # ΔS = Δ − ΔD⁻¹Δ.
    Delta_U = (diagonal(edge_sum, format="csr") - edges)[U]
    half = Delta_U * degrees**-0.5
    M = Delta_U[:, U] - half @ half.T + diagonal(gamma - guess[U])
    del edges, Delta_U, half
    pivots = M.diagonal().copy()
    if (terms := _factored_width(M)) is None:
        return None

    # An entry of M errs by four sums' rounding (two sums of edges, a degree and the product) times
    # |Δ| + |Δ|D⁻¹|Δ| + γI + diag(guess). Its rows sum to at most (2 + 4)Δᵢᵢ and that diagonal.
    longest_row = int(np.diff(W.indptr).max()) if is_sparse else problem.n
    forming = 4 * (longest_row + 4) * EPSILON * (6 * edge_sum[U] + gamma + guess[U])
    factoring = (terms + 4) * EPSILON * min(2 * terms, len(U)) * pivots
    floor = np.zeros(problem.n)
    floor[U] = down(guess[U] - up(forming + factoring + TINY))
    return floor


def _factored_width(M: Weights) -> int | None:
    """The most terms in an entry of M's Cholesky factor, or None if it has none. M is spent."""
    try:
        if sparse.issparse(M):
            lower = sparse.tril(M, format="coo")
            depth = lower.row - lower.col
            band = np.zeros((depth.max(initial=0) + 1, M.shape[0]), order="F")
            band[depth, lower.col] = lower.data
            factor = linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
        else:
            factor = linalg.cholesky(M.T, lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        return None
    return len(factor) if np.isfinite(factor).all() else None
