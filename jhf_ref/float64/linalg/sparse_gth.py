"""GTH elimination of a sparse symmetric matrix, by rounds of independent sets."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.gth import eliminate
from jhf_ref.validation import Array, Weights

MAX_WORK = 500_000_000  # entries read in all rounds
FILLED_ROW = 50  # With more links than this in a row, the rest is quicker as a dense matrix.


class Eliminated(NamedTuple):
    X: Array
    pivots: Array


class _Round(NamedTuple):
    gone: Array
    links: Weights
    right_side: Array
    pivots: Array


def solve(edges: Weights, boundary: Array) -> Eliminated | None:
    """Solve with the matrix that has −`edges` off its diagonal; None if the fill is too great.

    The first column of `boundary` has its row sums, and the others are the right-hand sides.
    """
    edges.eliminate_zeros()
    rounds = []
    work = 0
    random = np.random.default_rng(0)
    while not _small_enough(edges):
        work += edges.nnz
        if edges.nnz > limits.MOST_FILL or work > MAX_WORK:
            return None
        gone = independent_set(edges, random)
        links = edges[gone][:, ~gone]
        own = boundary[gone]
        pivots = links.sum(axis=1) + own[:, 0]
        rounds.append(_Round(gone, links, own[:, 1:], pivots))
        half = sparse.diags_array(pivots**-0.5) @ links
        fill = (half.T @ half).tocsr()
        edges = edges[~gone][:, ~gone] + (fill - sparse.diags_array(fill.diagonal()))
        boundary = boundary[~gone] + half.T @ (own / np.sqrt(pivots)[:, None])
    factor = eliminate(edges.toarray(), boundary[:, 0])
    X = factor.solve(boundary[:, 1:])
    for gone, links, right_side, pivots in reversed(rounds):
        later = X
        X = np.empty((len(gone), later.shape[1]))
        X[~gone] = later
        X[gone] = (links @ later + right_side) / pivots[:, None]
    return Eliminated(X, np.concatenate([factor.pivots, *(each.pivots for each in rounds)]))


def independent_set(edges: Weights, random: np.random.Generator) -> Array:
    """The mask of vertices with fewer edges than each of their neighbors; chance breaks ties."""
    counts = np.diff(edges.indptr)
    rank = 1 / (1 + counts + random.random(len(counts)))
    rivals = sparse.csr_array((rank[edges.indices], edges.indices, edges.indptr), edges.shape)
    return np.asarray(rank > rivals.max(axis=1).toarray())


def _small_enough(edges: Weights) -> bool:
    """Whether what is left is better finished as a dense matrix."""
    m = edges.shape[0]
    is_filled = m <= limits.RESCUED_SPARSE_VERTICES and edges.nnz > FILLED_ROW * m
    return bool(m <= limits.SMALL_SPARSE_VERTICES or is_filled)
