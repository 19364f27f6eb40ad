"""Exact operations on the rows of a sparse matrix in CSR form."""

import numpy as np
from scipy import sparse

from jhf_ref.validation import Array, Weights


def lengths(W: Weights) -> Array:
    """How many entries each row stores."""
    return np.asarray(np.diff(W.indptr))


def for_each_entry(W: Weights, values: Array) -> Array:
    """The value of its row, for each stored entry."""
    return np.repeat(values, lengths(W), axis=0)


def with_entries(W: Weights, entries: Array) -> Weights:
    """The matrix that has other entries in the same places."""
    return sparse.csr_array((entries, W.indices, W.indptr), W.shape)


def without_loops(W: Weights) -> Weights:
    """A sparse copy that stores neither the diagonal nor any zero."""
    edges = sparse.csr_array(W, copy=True)
    own = for_each_entry(edges, np.arange(edges.shape[0], dtype=edges.indices.dtype))
    edges.data[edges.indices == own] = 0
    edges.eliminate_zeros()
    return edges


def top_exponents(W: Weights) -> Array:
    """For each row, the e for which its largest entry over 2^e is in [1/2, 1); 0 if it has none."""
    return np.asarray(np.frexp(W.max(axis=1).toarray())[1])


def shifted(W: Weights, exponents: Array) -> Weights:
    """Each row times 2 to its exponent, which is exact but for underflow."""
    return with_entries(W, np.ldexp(W.data, for_each_entry(W, exponents)))
