"""Small operations on arrays."""

import math

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from jhf_ref.validation import Array, Weights

_CACHED = 1 << 16  # entries


def product(A: Array, B: Array) -> Array:
    """AB by SciPy's BLAS, which does the factoring. NumPy's has its own threads, which compete."""
    turn_A = not A.flags.f_contiguous
    turn_B = not B.flags.f_contiguous
    A = A.T if turn_A else A
    B = B.T if turn_B else B
    return np.asarray(blas.dgemm(1.0, A, B, trans_a=turn_A, trans_b=turn_B))


def row_averages(weights: Weights, Y: Array) -> Array:
    """The average of Y under each row of `weights`, which is overwritten; NaN for a zero row.

    Each row is brought to its own scale first, so that weights of any range can be summed.
    """
    with np.errstate(invalid="ignore"):
        if sparse.issparse(weights):
            counts = np.diff(weights.indptr)
            weights.data /= np.repeat(weights.max(axis=1).toarray(), counts)
            weights.data /= np.repeat(weights.sum(axis=1), counts)
            return np.where(counts[:, None] > 0, weights @ Y, np.nan)
        weights /= weights.max(axis=1, keepdims=True)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(weights @ Y)


def padded(values: Array, vertices: Array, n: int, fill: float = 0.0) -> Array:
    """An array of n rows that has `values` at `vertices`."""
    whole = np.full((n, *values.shape[1:]), fill)
    whole[vertices] = values
    return whole


def laplacian(W: Array) -> Array:
    """The Laplacian of a dense graph."""
    Delta = 0.0 - W
    np.fill_diagonal(Delta, 0)
    np.fill_diagonal(Delta, 0.0 - Delta.sum(axis=1))
    return Delta


def row_sizes(X: Array) -> Array:
    """The max-norm of each row, as a column. NumPy is slow to reduce short rows in C order."""
    sizes = np.empty((len(X), 1))
    step = max(1, _CACHED // X.shape[1])
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        np.abs(X[rows], order="F").max(axis=1, keepdims=True, out=sizes[rows])
    return sizes


def largest(values: Array) -> float:
    """The max-norm, which is infinite if an entry is NaN."""
    norm = float(max(values.max(initial=0.0), -values.min(initial=0.0)))
    return math.inf if math.isnan(norm) else norm
