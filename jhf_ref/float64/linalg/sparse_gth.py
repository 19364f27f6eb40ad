"""GTH elimination of a sparse graph, directed or not, by rounds of independent sets.

The weights are `Wide`. Against a drift, the chance that a walk escapes falls exponentially with the
distance. On a long graph it underflows, though the ratio of two such chances is the answer.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.directed_gth import Absorbed, solve_directed
from jhf_ref.float64.linalg.gth import eliminate
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.validation import Array, Weights

_MAX_WORK = 500_000_000  # entries read in all rounds
_FILLED_ROW = 50  # With more links than this in a row, the rest is quicker as a dense matrix.


def solve(links: Weights, boundary: Wide, *, symmetric: bool) -> Absorbed | None:
    """Solve with the matrix that has −`links` off its diagonal; None if the fill is too great.

    The first column of `boundary` has its row sums, and the others are the right-hand sides.
    """
    entries = links.tocoo()
    rows = _Rows.merged(entries.row, entries.col, Wide.of(entries.data), boundary)
    rounds = []
    work = 0
    random = np.random.default_rng(0)
    while rows.count and not rows.is_filled:
        pattern = rows.matrix(np.ones(len(rows.heads)))
        gone = _independent_set(pattern if symmetric else (pattern + pattern.T).tocsr(), random)
        products = np.diff(rows.starts)[rows.heads[gone[rows.heads]]].sum()
        work += len(rows.heads)
        if len(rows.heads) + products > limits.MOST_FILL or work > _MAX_WORK:
            return None
        rows = rows.normalized(gone)
        own_links = rows.matrix(rows.weights.floats())[gone][:, ~gone]
        rounds.append(_Round(gone, own_links, rows.boundary[gone, 1:].floats()))
        rows = rows.without(gone)

    X, underflow = _solve_rest(rows, symmetric)
    for gone, own_links, right_side in reversed(rounds):
        later = X
        X = np.empty((len(gone), later.shape[1]))
        X[~gone] = later
        X[gone] = own_links @ later + right_side
    return Absorbed(X, underflow)


def _solve_rest(rows: "_Rows", symmetric: bool) -> Absorbed:
    """As a dense matrix."""
    if not rows.count:
        return Absorbed(rows.boundary.mantissa[:, 1:], 0.0)
    if not symmetric:
        rows = rows.normalized(np.ones(rows.count, dtype=bool))
    weights = rows.matrix(rows.weights.floats()).toarray()
    boundary = rows.boundary.floats()
    if not symmetric:
        return solve_directed(weights, boundary)
    largest_degree = (weights.sum(axis=1) + boundary[:, 0]).max()
    try:
        factor = eliminate(weights, boundary[:, 0])
    except np.linalg.LinAlgError:  # A pivot has underflowed.
        return Absorbed(np.zeros_like(boundary[:, 1:]), math.inf)
    return Absorbed(factor.solve(boundary[:, 1:]), factor.underflow(largest_degree))


def _independent_set(edges: Weights, random: np.random.Generator) -> Array:
    """The mask of vertices with fewer edges than each of their neighbors; chance breaks ties."""
    counts = np.diff(edges.indptr)
    rank = 1 / (1 + counts + random.random(len(counts)))
    rivals = sparse.csr_array((rank[edges.indices], edges.indices, edges.indptr), edges.shape)
    return np.asarray(rank > rivals.max(axis=1).toarray())


class _Round(NamedTuple):
    """The vertices that a round removed, whose fit is `links` times the rest plus `right_side`."""

    gone: Array
    links: Weights
    right_side: Array


@dataclass(frozen=True, eq=False)
class _Rows:
    """The links among the vertices that are left, sorted by their tails, with no loops."""

    tails: Array
    heads: Array
    weights: Wide
    boundary: Wide

    @classmethod
    def merged(cls, tails: Array, heads: Array, weights: Wide, boundary: Wide) -> "_Rows":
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
    def is_filled(self) -> bool:
        is_small = self.count <= limits.RESCUED_SPARSE_VERTICES
        return is_small and len(self.heads) > _FILLED_ROW * self.count

    def matrix(self, values: Array) -> Weights:
        return sparse.csr_array((values, self.heads, self.starts), (self.count, self.count))

    def normalized(self, chosen: Array) -> "_Rows":
        """Each row of this mask scaled so that its links and its leak sum to 1."""
        pivots = self.weights.sums(self.starts) + self.boundary[:, 0]
        pivots[~chosen] = Wide.of(1.0)
        weights = self.weights / pivots[self.tails]
        return _Rows(self.tails, self.heads, weights, self.boundary / pivots[:, None])

    def without(self, gone: Array) -> "_Rows":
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
