"""GTH elimination of a directed graph, in which nothing is subtracted.

Eliminating a vertex replaces each link to it by its own links, scaled to sum to 1. Loops are
dropped, so a pivot is always a sum of weights.

References
----------
C. A. O'Cinneide, "Entrywise perturbation theory and error analysis for Markov chains" (1993), for
the accuracy of such an elimination.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.sparse_gth import FILLED_ROW, MAX_WORK, independent_set
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.validation import Array, Weights


class Absorbed(NamedTuple):
    """The solution, and how far underflow may have moved it."""

    X: Array
    underflow: float


def solve_sparse(links: Weights, boundary: Wide) -> Absorbed | None:
    """As `solve_dense`, by rounds on weights of any range; None if the fill is too great.

    Against a drift, the chance that a walk escapes falls exponentially with the distance. On a
    long graph it underflows, though the ratio of two such chances is the answer.
    """
    entries = links.tocoo()
    rows = _Rows.merged(entries.row, entries.col, Wide.of(entries.data), boundary)
    rounds = []
    work = 0
    random = np.random.default_rng(0)
    while rows.count and not rows.is_filled:
        pattern = rows.matrix(np.ones(len(rows.heads)))
        gone = independent_set((pattern + pattern.T).tocsr(), random)
        products = np.diff(rows.starts)[rows.heads[gone[rows.heads]]].sum()
        work += len(rows.heads) + products
        if len(rows.heads) + products > limits.MOST_FILL or work > MAX_WORK:
            return None
        rows = rows.normalized()
        links = rows.matrix(rows.weights.floats())[gone][:, ~gone]
        rounds.append(_Round(gone, links, rows.boundary[gone, 1:].floats()))
        rows = rows.without(gone)

    X = np.zeros((0, boundary.mantissa.shape[1] - 1))
    underflow = 0.0
    if rows.count:
        rows = rows.normalized()
        weights = rows.matrix(rows.weights.floats()).toarray()
        X, underflow = solve_dense(weights, rows.boundary.floats())
    for gone, links, right_side in reversed(rounds):
        later = X
        X = np.empty((len(gone), later.shape[1]))
        X[~gone] = later
        X[gone] = links @ later + right_side
    return Absorbed(X, underflow)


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
        return is_small and len(self.heads) > FILLED_ROW * self.count

    def matrix(self, values: Array) -> Weights:
        return sparse.csr_array((values, self.heads, self.starts), (self.count, self.count))

    def normalized(self) -> "_Rows":
        """Each row scaled so that its links and its leak sum to 1."""
        pivots = self.weights.sums(self.starts) + self.boundary[:, 0]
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


def solve_dense(weights: Array, boundary: Array) -> Absorbed:
    """Solve with the matrix that has −`weights` off its diagonal. `weights` is overwritten.

    The first column of `boundary` has its row sums, and the others are the right-hand sides.

    A product that underflows loses a subnormal unit, of a weight or of a probability, and a row
    meets at most n² products. A walk pays that loss at each of its steps, so one more right-hand
    side counts the steps.
    """
    n = len(weights)
    np.fill_diagonal(weights, 0)
    loss_per_step = 1 + weights.sum(axis=1) + boundary[:, 0]
    averages = _absorbed(np.column_stack([weights, boundary, loss_per_step]), n + 1)
    return Absorbed(averages[:, 1:-1], largest(averages[:, -1]) * math.ulp(0.0) * n**2)


def _absorbed(A: Array, weights: int) -> Array:
    """The k rows of A as averages of the columns past the first k, by halves.

    The first `weights` columns are weights, and the rest right-hand sides.
    """
    k = len(A)
    if k == 1:
        return np.asarray(A[:, 1:] / A[0, 1:weights].sum())  # The loop is left out.
    half = k // 2
    top = _absorbed(A[:half], weights)
    bottom = _absorbed(A[half:, half:] + A[half:, :half] @ top, weights - half)
    return np.vstack([top[:, k - half :] + top[:, : k - half] @ bottom, bottom])
