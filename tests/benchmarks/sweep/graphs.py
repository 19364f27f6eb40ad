"""The graphs of the sweep. Each has about n vertices, in random order."""

import math

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

import jhf_ref as jhf


def graph(n, i, j, weights):
    order = np.random.default_rng(1).permutation(n).astype(np.int32)
    A = sparse.csr_array((weights, (order[i], order[j])), (n, n))
    return jhf.lazy_graph(A + A.T, 2)


def nearest(n, dimensions):
    """Uniform points, each tied to its 8 nearest."""
    X = np.random.default_rng(0).random((n, dimensions))
    # In ten dimensions an exact search takes minutes.
    others = KDTree(X).query(X, 9, eps=0 if dimensions == 2 else 3)[1][:, 1:]
    return graph(n, np.arange(n).repeat(8), others.ravel(), np.full(8 * n, 0.5))


def planar(n):
    return nearest(n, 2)


def ten_dimensions(n):
    return nearest(n, 10)


def squared(n):
    """`neighbor_graph` in the plane, which is PSD but not diagonally dominant."""
    return jhf.neighbor_graph(np.random.default_rng(0).random((n, 2)), 8)


def lattice(n):
    """The side of a square grid, and the ends of its edges."""
    side = math.isqrt(n)
    cell = np.arange(side**2).reshape(side, side)
    return side, np.append(cell[:, :-1], cell[:-1]), np.append(cell[:, 1:], cell[1:])


def uneven_grid(n):
    """Weights log-uniform in [1e-6, 1]."""
    side, i, j = lattice(n)
    return graph(side**2, i, j, 10 ** np.random.default_rng(0).uniform(-6, 0, len(i)))


def image(n):
    """A random walker's weights, exp(−130d²) + 1e-10, on a noisy picture of a disk."""
    side, i, j = lattice(n)
    x, y = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    gray = (x**2 + y**2 < 0.4).ravel() + np.random.default_rng(0).normal(0, 0.1, side**2)
    return graph(side**2, i, j, np.exp(-130 * (gray[i] - gray[j]) ** 2) + 1e-10)


def attached(n, links):
    """Each vertex is tied to `links` earlier ones, the first ones most often, log-normally."""
    random, later = np.random.default_rng(0), np.arange(1, n).repeat(links)
    earlier = (later * random.random(len(later)) ** 2).astype(int)
    return graph(n, later, earlier, random.lognormal(0, 2, len(later)))


def tree(n):
    return attached(n, 1)


def power_law(n):
    return attached(n, 3)


def thin(n):
    """A ladder with uneven rungs and rails."""
    i = np.append(np.arange(n - 1), np.arange(n - 2))
    j = np.append(np.arange(1, n), np.arange(2, n))
    return graph(n, i, j, 10 ** np.random.default_rng(0).uniform(-2, 0, len(i)))


def ties(n):
    """`neighbor_graph` of rows whose three columns take a few values each."""
    return jhf.neighbor_graph(np.random.default_rng(0).integers(4, size=(n, 3)), 5)


def directed(n):
    """Each point averages its 6 nearest, as in scikit-learn's `kernel="knn"`."""
    X = np.random.default_rng(0).random((n, 3))
    others = KDTree(X).query(X, 7)[1][:, 1:]
    return sparse.csr_array((np.ones(6 * n), (np.arange(n).repeat(6), others.ravel())), (n, n))


def dense(n):
    return jhf.kernel_graph(np.random.default_rng(0).normal(size=(n, 6)), 1.5)


def narrow(n):
    return jhf.kernel_graph(np.random.default_rng(0).normal(size=(n, 2)), 0.15)


def labels(n, count, classes):
    """Signs for one class, and otherwise indicators, at the first vertices, which lie anywhere."""
    y = np.full((n, classes), np.nan)
    codes = np.arange(count)
    y[:count] = np.eye(classes)[codes % classes] if classes > 1 else (-1.0) ** codes[:, None]
    return y


SPARSE = (
    planar,
    squared,
    uneven_grid,
    image,
    thin,
    tree,
    power_law,
    ten_dimensions,
    ties,
    directed,
)
DENSE = (dense, narrow)
