"""GTH elimination of a sparse graph, directed or not, by rounds of independent sets.

A directed graph's weights are `Wide`. Against a drift, the chance that a walk escapes falls
exponentially with the distance. On a long graph it underflows, though the ratio of two such chances
is the answer. A symmetric graph has no drift, and its floats are four times as quick.
"""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.directed_gth import Absorbed, solve_directed
from jhf_ref.float64.linalg.gth import eliminate, underflow_error
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.validation import Array, Weights

_MAX_WORK = 500_000_000  # entries read in all rounds
_FILLED_ROW = 50  # With more links than this in a row, the rest is quicker as a dense matrix.


def solve(links: Weights, boundary: Wide, *, symmetric: bool) -> Absorbed | None:
    """Solve with the matrix that has −`links` off its diagonal; None if it fails or fills up.

    The first column of `boundary` has its row sums, and the others are the right-hand sides.
    """
    rows = _Edges.of(links, boundary) if symmetric else _Arcs.of(links, boundary)
    rounds = []
    work = 0
    random = np.random.default_rng(0)
    while rows.count and not _is_filled(pattern := rows.pattern):
        gone = _independent_set(pattern if symmetric else (pattern + pattern.T).tocsr(), random)
        if not gone.any():  # Signed weights gave a pivot of 0, and it left NaN on every loop.
            return None
        work += pattern.nnz
        if pattern.nnz + rows.held_products(gone) > limits.MOST_FILL or work > _MAX_WORK:
            return None
        removed, rows = rows.without(gone)
        rounds.append(removed)

    X, underflow = rows.solve() if rows.count else (boundary.mantissa[:0, 1:], rows.underflow)
    for gone, own_links, right_side in reversed(rounds):
        later = X
        X = np.empty((len(gone), later.shape[1]))
        X[~gone] = later
        X[gone] = own_links @ later + right_side
    return Absorbed(X, underflow)


def _is_filled(pattern: Weights) -> bool:
    count = pattern.shape[0]
    return bool(count <= limits.RESCUED_SPARSE_VERTICES and pattern.nnz > _FILLED_ROW * count)


def _independent_set(edges: Weights, random: np.random.Generator) -> Array:
    """The mask of vertices with fewer edges than each of their neighbors; chance breaks ties."""
    counts = np.diff(edges.indptr)
    rank = 1 / (1 + counts + random.random(len(counts)))
    linked = np.flatnonzero(counts)
    rivals = np.zeros(len(counts))
    rivals[linked] = np.maximum.reduceat(rank[edges.indices], edges.indptr[linked])
    return np.asarray(rank > rivals)


class _Round(NamedTuple):
    """The vertices that a round removed, whose fit is `links` times the rest plus `right_side`."""

    gone: Array
    links: Weights
    right_side: Array


@dataclass(frozen=True, eq=False)
class _Edges:
    """The symmetric links among the vertices that are left, with no loops.

    The whole graph's `vertices` and degrees, and the least pivot so far, bound what underflow cost.
    """

    pattern: Weights
    boundary: Array
    vertices: int
    largest_degree: float
    least_pivot: float = math.inf

    @classmethod
    def of(cls, links: Weights, boundary: Wide) -> "_Edges":
        edges = _without_loops(links)
        floats = boundary.floats()
        return cls(edges, floats, len(floats), largest(edges.sum(axis=1) + floats[:, 0]))

    @property
    def count(self) -> int:
        return len(self.boundary)

    @property
    def underflow(self) -> float:
        return underflow_error(self.vertices, self.least_pivot, self.largest_degree)

    def held_products(self, gone: Array) -> int:
        """SciPy adds up a round's products as it forms them."""
        return 0

    def without(self, gone: Array) -> tuple[_Round, "_Edges"]:
        """With an independent set eliminated."""
        links = self.pattern[gone][:, ~gone]
        own = self.boundary[gone]
        pivots = links.sum(axis=1) + own[:, 0]
        roots = np.sqrt(pivots)
        half = _divided(links, roots)
        edges = self.pattern[~gone][:, ~gone] + _without_loops(half.T.tocsr() @ half)
        boundary = self.boundary[~gone] + half.T @ (own / roots[:, None])
        least_pivot = min(self.least_pivot, pivots.min())
        rest = replace(self, pattern=edges, boundary=boundary, least_pivot=least_pivot)
        return _Round(gone, _divided(links, pivots), own[:, 1:] / pivots[:, None]), rest

    def solve(self) -> Absorbed:
        """As a dense matrix."""
        try:
            factor = eliminate(self.pattern.toarray(), self.boundary[:, 0])
        except np.linalg.LinAlgError:  # A pivot has underflowed.
            return Absorbed(np.zeros_like(self.boundary[:, 1:]), math.inf)
        underflow = self.underflow + factor.underflow(self.largest_degree)
        return Absorbed(factor.solve(self.boundary[:, 1:]), underflow)


def _without_loops(links: Weights) -> Weights:
    return sparse.csr_array(links - sparse.diags_array(links.diagonal()))


def _divided(links: Weights, by_row: Array) -> Weights:
    divided = links.copy()  # SciPy may sort indices in place, so none are shared.
    divided.data /= by_row.repeat(np.diff(links.indptr))
    return divided


@dataclass(frozen=True, eq=False)
class _Arcs:
    """The directed links among the vertices that are left, sorted by their tails, with no loops."""

    underflow: ClassVar[float] = 0.0

    tails: Array
    heads: Array
    weights: Wide
    boundary: Wide

    @classmethod
    def of(cls, links: Weights, boundary: Wide) -> "_Arcs":
        entries = links.tocoo()
        return cls.merged(entries.row, entries.col, Wide.of(entries.data), boundary)

    @classmethod
    def merged(cls, tails: Array, heads: Array, weights: Wide, boundary: Wide) -> "_Arcs":
        """With loops dropped, and parallel links added up."""
        count = len(boundary.mantissa)
        proper = np.flatnonzero(tails != heads)
        keys = tails[proper].astype(np.int64) * count + heads[proper]
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        summed = weights[proper[order]].sums(np.append(firsts, len(keys)))
        return cls(keys[firsts] // count, keys[firsts] % count, summed, boundary)

    @property
    def count(self) -> int:
        return len(self.boundary.mantissa)

    @property
    def starts(self) -> Array:
        """Where the links of each vertex begin."""
        return np.searchsorted(self.tails, np.arange(self.count + 1))

    @property
    def pattern(self) -> Weights:
        return self.matrix(np.ones(len(self.heads)))

    def matrix(self, values: Array) -> Weights:
        return sparse.csr_array((values, self.heads, self.starts), (self.count, self.count))

    def normalized(self, chosen: Array) -> "_Arcs":
        """Each row of this mask scaled so that its links and its leak sum to 1."""
        pivots = self.weights.sums(self.starts) + self.boundary[:, 0]
        pivots[~chosen] = Wide.of(1.0)
        weights = self.weights / pivots[self.tails]
        return _Arcs(self.tails, self.heads, weights, self.boundary / pivots[:, None])

    def held_products(self, gone: Array) -> int:
        """All of a round's are formed before any is added up."""
        return int(np.diff(self.starts)[self.heads[gone[self.heads]]].sum())

    def without(self, gone: Array) -> tuple[_Round, "_Arcs"]:
        """With an independent set eliminated."""
        rows = self.normalized(gone)
        links = rows.matrix(rows.weights.floats())[gone][:, ~gone]
        return _Round(gone, links, rows.boundary[gone, 1:].floats()), rows.bypassing(gone)

    def solve(self) -> Absorbed:
        """As a dense matrix."""
        rows = self.normalized(np.ones(self.count, dtype=bool))
        return solve_directed(rows.matrix(rows.weights.floats()).toarray(), rows.boundary.floats())

    def bypassing(self, gone: Array) -> "_Arcs":
        """With an independent set of normalized rows eliminated."""
        starts = self.starts
        into = np.flatnonzero(gone[self.heads])
        via = self.heads[into]
        inherited = self.weights[into, None] * self.boundary[via]
        groups = np.searchsorted(self.tails[into], np.arange(self.count + 1))
        boundary = self.boundary + inherited.sums(groups)

        # Each link into a vertex that goes is joined to each link out of it.
        counts = np.diff(starts)[via]
        first = np.repeat(into, counts)
        second = np.arange(counts.sum()) + np.repeat(starts[via] - counts.cumsum() + counts, counts)
        stay = np.flatnonzero(~gone[self.tails] & ~gone[self.heads])
        tails = self.tails[np.append(stay, first)]
        heads = self.heads[np.append(stay, second)]
        weights = Wide.joined([self.weights[stay], self.weights[first] * self.weights[second]])
        place = np.cumsum(~gone) - 1
        return self.merged(place[tails], place[heads], weights, boundary[~gone])
