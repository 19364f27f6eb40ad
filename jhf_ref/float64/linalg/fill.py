"""What an exact factor of a sparse matrix will cost, predicted from its graph.

Times are counted in the entries that a sparse product reads meanwhile, about one a nanosecond.
Their constants were fitted to SuperLU. A wrong prediction costs time, and never accuracy.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from jhf_ref.float64 import limits
from jhf_ref.validation import Array, Weights

_PARTS = 4  # into which each level of the dissection cuts a graph
_NARROW = 16  # A graph with no wider front is not worth dissecting.
_SAMPLED_ROWS = 200


class Fill(NamedTuple):
    """A triangular factor's rows and entries, and the multiplications that it takes to find."""

    rows: int
    entries: float
    work: float

    @classmethod
    def of(cls, W: Weights, *, symmetric: bool = True, reach: int = 1) -> "Fill":
        """For a matrix that joins the vertices of W that are up to `reach` hops apart."""
        links = sparse.csr_array((np.ones(W.nnz, dtype=bool), W.indices, W.indptr), W.shape)
        if not symmetric:
            links = (links + links.T).tocsr()
        entries, work = _dissected(links)
        # A hub is read again for each of its neighbors, by the ordering or by a product.
        degrees = np.diff(links.indptr).astype(float)
        pairs = float((degrees**2).sum())
        if reach > 1:  # Separators are thicker, and a product joins the neighbors of each vertex.
            joined = _within_two_hops(links, pairs)
            entries = max(reach**2 * entries, joined)
            work = reach**3 * work + float((degrees**3).sum()) / 3 + 20 * pairs + 200 * joined
        return cls(W.shape[0], entries, work + 4 * pairs)

    @property
    def factoring(self) -> float:
        """The time to find the factor."""
        return 150 * self.rows + 35 * self.entries + self.work / 10

    def time(self, solves: int) -> float:
        """To factor, and to solve so many columns. Infinite if the factor is too large to hold."""
        if self.entries > limits.MOST_FILL * min(solves / 4, limits.MOST_FILL_MULTIPLE):
            return math.inf
        return self.factoring + solves * (5 * self.rows + self.entries)


def step_time(W: Weights) -> float:
    """The time of one step of an iteration on one column."""
    return float(W.nnz + 8 * W.shape[0])


def _within_two_hops(links: Weights, pairs: float) -> float:
    """About how many of the `pairs` of neighbors differ, from a sample that may miss a hub.

    It is thin enough for its product to be no larger than the graph.
    """
    n = links.shape[0]
    stride = max(1, n // _SAMPLED_ROWS, int(pairs / max(links.nnz, 1)))
    sample = links[stride // 2 :: stride]
    hub = float(np.diff(links.indptr).max())
    return max(float((sample @ links).nnz * n / sample.shape[0]), hub**2)


def _dissected(links: Weights) -> tuple[float, float]:
    """The entries and the work of a factor: within its envelope, or by nested dissection.

    A front is a separator, and so is a vertex from each cycle. Every separator is taken to be as
    large as the widest front, and every part to be like the one around it. So a graph is cheap
    only if its parts get thinner, as in the plane, and an expander is dear wherever it lies.
    """
    n = links.shape[0]
    if links.nnz == 0:
        return n, n
    order = reverse_cuthill_mckee(links, symmetric_mode=True)
    fronts = _fronts(links, order)
    edges = (links.nnz - np.count_nonzero(links.diagonal())) // 2
    cycles = edges - n + np.count_nonzero(fronts == 0)
    width = float(min(fronts.max(), cycles))
    heights = np.minimum(fronts, width) + 1
    entries = float(heights.sum())
    work = float((heights**2).sum())
    if width <= _NARROW or width > limits.WIDEST_SEPARATOR:
        return entries, work
    size = n // _PARTS
    start = np.clip(fronts.argmax() - size // 2, 0, n - size)
    part = np.sort(order[start : start + size])
    part_entries, part_work = _dissected(links[part][:, part])
    entries = min(entries, _PARTS * (part_entries + width**2))
    work = min(work, _PARTS * (part_work + width**3))
    return entries, work


def _fronts(links: Weights, order: Array) -> Array:
    """At each place in the `order`, how many later vertices have a neighbor there or before."""
    n = len(order)
    place = np.empty(n, dtype=order.dtype)
    place[order] = np.arange(n)
    first = place.copy()
    linked = np.flatnonzero(np.diff(links.indptr))
    first[linked] = np.minimum.reduceat(place[links.indices], links.indptr[linked])
    opened = np.bincount(np.minimum(first, place), minlength=n)
    return np.asarray(np.cumsum(opened - 1.0))
