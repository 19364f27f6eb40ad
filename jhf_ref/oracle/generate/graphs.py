"""Small graphs whose weights have the same bits on every platform."""

import random
from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from jhf_ref.kernels import Kernel
from jhf_ref.oracle.vectors.cases import Recipe, checksum, portable_kernel
from jhf_ref.validation import Array


def uniform(seed: int, *shape: int) -> Array:
    """Multiples of 1/64 in [0, 1), from the one stream that Python promises never to change."""
    generator = random.Random(seed)
    draws = [generator.random() for _ in range(int(np.prod(shape)))]
    return np.asarray(np.floor(64 * np.reshape(draws, shape)) / 64)


def cloud(n: int, seed: int, bandwidth: float = 0.5, kernel: Kernel = "exponential") -> Array:
    """A kernel graph on n points in the unit cube."""
    return portable_kernel(uniform(seed, n, 3), bandwidth, kernel)


def kernel_recipe(X: Array, bandwidth: float, kernel: Kernel, source: str) -> Recipe:
    sha256 = checksum(portable_kernel(X, bandwidth, kernel))
    points = X.tolist()
    return Recipe(source=source, kernel=kernel, bandwidth=bandwidth, sha256=sha256, points=points)


def line(positions: Sequence[float], bandwidth: float) -> Array:
    return portable_kernel(np.array(positions, dtype=float)[:, None], bandwidth, "exponential")


def from_edges(n: int, *edges: tuple[int, int, float], loop: float = 1) -> Array:
    W = loop * np.eye(n)
    for i, j, weight in edges:
        W[i, j] = weight
        W[j, i] = weight
    return W


def path(*weights: float, loop: float = 1) -> Array:
    return from_edges(len(weights) + 1, *((i, i + 1, w) for i, w in enumerate(weights)), loop=loop)


def cycle(n: int, weight: float, loop: float = 1) -> Array:
    return from_edges(n, *((i, (i + 1) % n, weight) for i in range(n)), loop=loop)


def star(*weights: float) -> Array:
    return from_edges(len(weights) + 1, *((0, i, w) for i, w in enumerate(weights, 1)))


def grid(rows: int, columns: int, weight: float, loop: float = 1) -> Array:
    down = path(*[weight] * (rows - 1), loop=0)
    across = path(*[weight] * (columns - 1), loop=0)
    edges = np.kron(down, np.eye(columns)) + np.kron(np.eye(rows), across)
    return np.asarray(edges + loop * np.eye(rows * columns))


def apart(*parts: Array) -> Array:
    """The graph with these components."""
    return np.asarray(block_diag(*parts))


def picked(W: Array, *vertices: int) -> Array:
    """The graph on these vertices, in this order. One that is named twice is duplicated."""
    return W[np.ix_(vertices, vertices)]


def rescaled(W: Array, *factors: float) -> Array:
    """Each vertex's row and column times its factor, which keeps W positive semidefinite."""
    return np.asarray(W * np.outer(factors, factors))


def skewed(W: Array, seed: int) -> Array:
    """A directed graph: each weight times a factor of its own, from 1/4 to 2."""
    return np.asarray(W * np.floor(1 + 8 * uniform(seed, *W.shape)) / 4)


def nearest(W: Array, count: int) -> Array:
    """A directed graph: an edge of weight 1 from each vertex to its `count` most similar others."""
    ranks = np.argsort(np.argsort(np.diag(W.diagonal()) - W, axis=1, kind="stable"), axis=1)
    return np.asarray(1.0 * (ranks < count))


def bridged(first: Array, second: Array, weight: float) -> Array:
    """Two graphs, and one edge from the last vertex of the first to the first of the second."""
    W = apart(first, second)
    last = len(first) - 1
    W[last, last + 1] = weight
    W[last + 1, last] = weight
    return W
