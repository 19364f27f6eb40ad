"""A PSD graph from a plain one, by loops as heavy as the degrees."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.float64.limits import refuse_if_too_large
from jhf_ref.validation import Weights, checked_weights, real_array


def lazy_graph(A: Any, loops: float = 4.0) -> Weights:
    """A graph's edges, with a loop at each vertex of `loops` times its degree.

    An adjacency matrix is seldom PSD, and the joint fit on it alternates in sign with distance.
    W = A + cD is PSD for c ≥ 1, and positive definite for c > 1. Its smoother is the lazy random
    walk, which stays put with probability c/(c + 1). The clamped fit does not depend on c.

    Parameters
    ----------
    A : array_like or sparse matrix of shape (n, n)
        Symmetric nonnegative weights. The diagonal is ignored.
    loops : float
        The factor c, at least 1.

    Returns
    -------
    ndarray or csr_array of shape (n, n)
        Sparse if `A` is. A vertex with no edge gets a loop of 1.

    Raises
    ------
    InvalidInputError
        If `A` is not a graph, or `loops` is below 1.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.lazy_graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]], loops=2)
    array([[2., 1., 0.],
           [1., 4., 1.],
           [0., 1., 2.]])
    """
    factor = real_array(loops, "loops")
    if factor.ndim or not 1 <= factor < math.inf:
        raise InvalidInputError(f"loops must be one finite number, at least 1, not {loops!r}")
    refuse_if_too_large(A)
    A = checked_weights(A)
    diagonal = sparse.diags_array if sparse.issparse(A) else np.diag
    edges = A - diagonal(A.diagonal())
    with np.errstate(over="ignore"):
        weights = float(factor) * edges.sum(axis=1)
    if not np.isfinite(weights).all():
        raise InvalidInputError("the loops are beyond the range of float64", "scale A down")
    return edges + diagonal(np.where(weights > 0, weights, 1.0))
