"""Graphs of any size from a seed, in integer arithmetic, so with the same bits everywhere.

Each loop outweighs the rest of its row by half, so W ⪰ D/5 and every estimator has one answer.
No graph has a wide separator or a hub of more than about 1,100, so a sparse direct solver can
form ΔS and factor it.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from jhf_ref.validation import Array, Weights

_HUB_DEGREES = (1100, 300, 60)


class Stream:
    """SplitMix64 (Steele, Lea and Flood, 2014). NumPy's generators may change between versions."""

    def __init__(self, seed: int) -> None:
        self._drawn = seed % 2**31 << 32

    def below(self, limit: int | Array, count: int) -> Array:
        """`count` integers, each from 0 up to its `limit`."""
        z = np.arange(self._drawn + 1, self._drawn + 1 + count, dtype=np.uint64)
        self._drawn += count
        z *= np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ z >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> 27) * np.uint64(0x94D049BB133111EB)
        return np.asarray(((z ^ z >> 31) >> 2).astype(np.int64) % limit)

    def permutation(self, n: int) -> Array:
        return np.argsort(self.below(2**62, n), kind="stable")


Family: TypeAlias = Callable[[int, Stream], Weights]


def planar(n: int, stream: Stream, doublings: int = 0) -> Weights:
    """A grid, with a diagonal across a third of its cells."""
    width = math.isqrt(n) + 1
    vertex = np.arange(n)
    across = vertex[vertex % width < width - 1]
    slanted = across[stream.below(3, len(across)) == 0]
    ends = np.concatenate([across + 1, vertex + width, slanted + width + 1])
    starts = np.concatenate([across, vertex, slanted])
    return _weighted(n, starts[ends < n], ends[ends < n], stream, doublings)


def path(n: int, stream: Stream) -> Weights:
    return _weighted(n, np.arange(n - 1), np.arange(1, n), stream)


def hubs(n: int, stream: Stream, doublings: int = 0) -> Weights:
    """A random tree, in which the first three vertices adopt many of the last ones."""
    children = np.arange(1, n)
    parents = stream.below(children, n - 1)
    adopted = np.repeat(np.arange(3), [degree * min(n, 3000) // 3000 for degree in _HUB_DEGREES])
    parents[n - 1 - len(adopted) :] = adopted
    return _weighted(n, parents, children, stream, doublings)


def complete(n: int, stream: Stream) -> Weights:
    """A dense array. Weights halve with each step between the groups that the vertices are in."""
    group = stream.below(8, n)
    i, j = np.triu_indices(n, 1)
    thousandths = (1000 + stream.below(1000, len(i))) >> 1 + abs(group[i] - group[j])
    return _with_loops(n, i, j, thousandths, stream).toarray()


FAMILIES: dict[str, Family] = {"planar": planar, "hubs": hubs, "path": path}


def shuffled(W: Weights, stream: Stream) -> Weights:
    order = stream.permutation(W.shape[0])
    return W[order][:, order]


def directed(n: int, stream: Stream) -> Weights:
    """A planar graph with unequal weights each way, and a one-way edge from most vertices."""
    W = planar(n, stream)
    W.data = W.data * (1 + stream.below(4, W.nnz))
    one_way = sparse.diags_array(stream.below(4, n - 2) / 4, offsets=2)
    W = sparse.csr_array(W + one_way)
    W.eliminate_zeros()
    return W


def lifted(W: Weights, copies: int, stream: Stream) -> tuple[Weights, Array]:
    """A shuffled graph with `copies` of each vertex of W, and a row of each vertex's copies.

    Each edge joins copy c of one end to copy c or c + 1 of the other, around a ring. A vertex
    has its original's weights, to copies of its original's neighbors. So the original's answer,
    repeated, satisfies the lift's equations, and W stays diagonally dominant if it was.
    """
    upper = sparse.triu(W, 1).tocoo()
    n = W.shape[0] * copies
    places = stream.permutation(n).reshape(-1, copies)
    shifted = (np.arange(copies) + stream.below(2, upper.nnz)[:, None]) % copies
    ends = places[upper.row].ravel(), places[upper.col[:, None], shifted].ravel()
    half = sparse.csr_array((np.repeat(upper.data, copies), ends), shape=(n, n))
    loops = sparse.diags_array(W.diagonal()[np.argsort(places.ravel()) // copies])
    return (half + half.T + loops).tocsr(), places


def responses(count: int, stream: Stream) -> Array:
    """Eighths from 1/2 to 2 in size, of alternating sign."""
    return np.asarray((4 + stream.below(13, count)) * (1 - np.arange(count) % 2 * 2) / 8)


def beside_others(y: Array) -> Array:
    """y, a column of zeros, a minute one with a single label, and a huge one."""
    single = np.arange(len(y)) == len(y) // 2
    return np.column_stack([y, np.zeros(len(y)), 1e-11 * single, 3e9 * np.abs(y[::-1])])


def _weighted(n: int, i: Array, j: Array, stream: Stream, doublings: int = 0) -> Weights:
    """Weights from 1/4 to 1, each then doubled up to `doublings` times."""
    thousandths = 250 + stream.below(751, len(i))
    if doublings:
        thousandths <<= stream.below(doublings + 1, len(i))
    return _with_loops(n, i, j, thousandths, stream)


def _with_loops(n: int, i: Array, j: Array, thousandths: Array, stream: Stream) -> Weights:
    half = sparse.csr_array((thousandths, (i, j)), shape=(n, n))
    A = half + half.T
    loops = 3 * A.sum(axis=1) // 2 + 1 + stream.below(500, n)
    W = sparse.csr_array(A + sparse.diags_array(loops, dtype=np.int64))
    W.sort_indices()
    W.data = W.data / 1000  # SciPy's own division multiplies by a rounded 1/1000.
    return W
