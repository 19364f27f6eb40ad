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

from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, require, rows
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.rounding import down, sum_error, up
from jhf_ref.validation import Array, Weights

_RANGE = 2.0**400  # With degrees and b inside this, the allowances for rounding cover underflow.


def by_cholesky(problem: Problem, gamma: float, guess: Array, order: Array) -> Floor:
    """A little less than `guess`, a vector on U. H is factored with U sorted by `order`."""
    permutation = np.argsort(order)
    U = problem.unlabeled[permutation]
    b = guess[permutation]
    W = problem.W
    is_sparse = sparse.issparse(W)
    edges = rows.without_loops(W) if is_sparse else W - np.diag(W.diagonal())
    edge_sums = edges.sum(axis=1)
    degrees = edge_sums + W.diagonal()
    require(degrees.min() > 1 / _RANGE and degrees.max() < _RANGE)
    require(b.min() > 1 / _RANGE)

    # M = H − diag(b), from ΔS = Δ − ΔD⁻¹Δ.
    Delta_U = (sparse.diags_array(edge_sums, format="csr") - edges)[U]
    half = Delta_U * (1 / np.sqrt(degrees))
    M = Delta_U[:, U] - half @ half.T + sparse.diags_array(gamma - b)
    del edges, Delta_U, half
    diagonal = M.diagonal().copy()
    m = _factored_width(M)

    # An entry of M errs by four sums' rounding (two sums of edges, a degree and the product) times
    # |Δ| + |Δ|D⁻¹|Δ| + γI + diag(b). Its rows sum to at most (2 + 4)Δᵢᵢ + γ + bᵢ.
    longest_row = rows.lengths(W).max() if is_sparse else problem.n
    from_forming = 4 * sum_error(longest_row) * (6 * edge_sums[U] + gamma + b)
    w = min(2 * m, len(U))
    from_factoring = sum_error(m) * w * diagonal
    proved = np.empty((len(U), 1))
    proved[permutation, 0] = down(b - up(from_forming + from_factoring))
    return Floor(proved, gamma)


def _factored_width(M: Weights) -> int:
    """The most terms in an entry of M's Cholesky factor, if it has one. M is overwritten."""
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
        raise UnprovedError from None
    require(np.isfinite(factor).all())
    return len(factor)
