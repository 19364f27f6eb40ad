"""The graphs of the sparse benchmarks, with their vertices in random order."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

import jhf_ref as jhf


def points(n, dimensions):
    return np.random.default_rng(0).random((n, dimensions))


def lazy(X):
    """Each point tied to its 8 nearest, with loops of twice the degree."""
    n, tree = len(X), KDTree(X)
    # In ten dimensions an exact search takes minutes.
    nearest = tree.query(X, 9, eps=0 if X.shape[1] == 2 else 2)[1][:, 1:].astype(np.int32)
    starts = np.arange(0, 8 * n + 1, 8, dtype=np.int32)
    A = sparse.csr_array((np.ones(8 * n), nearest.ravel(), starts), (n, n))
    return jhf.lazy_graph((A + A.T) / 2, 2)


def squared(X):
    """`neighbor_graph` on 8 neighbors, which is PSD but not diagonally dominant."""
    return jhf.neighbor_graph(X, 8)


def labels(X, count):
    return np.where(np.arange(len(X)) < count, np.sign(X[:, 0] - 0.5), np.nan)
