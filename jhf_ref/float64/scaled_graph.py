"""A graph's degrees, Laplacian and smoother, with no diagonal found by subtraction.

On a narrow kernel a degree is 1 + 1e-30, so D − W has a zero diagonal and the graph is lost.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import product
from jhf_ref.float64.rounding import SMALLEST_NORMAL, sum_error
from jhf_ref.threads import in_parallel
from jhf_ref.validation import Array, Weights

_Result = TypeVar("_Result")

LARGEST_PENALTY = 2.0**1000  # It is 2²⁰⁰ times any weight, so a larger one moves no fit as much.
_FULL_BITS = 600
FULL_SCALE = 2.0**_FULL_BITS  # of weights up to 2²⁰⁰


class ScaledGraph:
    """W times `scale`, a power of two so large that products of weak weights do not underflow.

    Scaling W and γ together changes no fit. A dense W is read in strips and never copied whole.
    """

    def __init__(self, W: Weights, *, symmetric: bool = True, scale: float | None = None) -> None:
        if not sparse.issparse(W):
            W = W.T if symmetric and W.flags.f_contiguous else np.ascontiguousarray(W)
        self.W = W
        self.n = int(W.shape[0])
        self.is_sparse = sparse.issparse(W)
        self.is_symmetric = symmetric
        self.scale = scale or 2.0 ** min(_FULL_BITS, 800 - math.frexp(W.max())[1])
        self.loops: Array = W.diagonal() * self.scale

    @cached_property
    def is_too_wide(self) -> bool:
        """Whether huge weights hold the scale down so far that products of weak ones underflow."""
        if self.scale >= FULL_SCALE:
            return False
        weights = self.W.data if self.is_sparse else self.W
        least = weights.min(where=weights > 0, initial=math.inf)
        return bool(least * self.scale < math.ulp(0.0) * FULL_SCALE)

    def scaled(self, gamma: Array | float) -> Array:
        """γ in this graph's units."""
        with np.errstate(over="ignore"):
            return np.asarray(np.minimum(gamma * self.scale, LARGEST_PENALTY))

    def sparse(self, penalty_exponent: int = 0) -> "ScaledGraph":
        """The graph stored sparsely, at a scale that has room for a penalty of 2^exponent."""
        scale = min(self.scale, 2.0 ** int(np.clip(900 - penalty_exponent, -1000, 1000)))
        if self.is_sparse and scale == self.scale:
            return self
        return ScaledGraph(sparse.csr_array(self.W), symmetric=self.is_symmetric, scale=scale)

    def part(self, vertices: Array) -> "ScaledGraph":
        """The sparse graph among the increasing `vertices`, at the same scale."""
        W = self.W[vertices][:, vertices]
        return ScaledGraph(W, symmetric=self.is_symmetric, scale=self.scale)

    @property
    def strips(self) -> list[slice]:
        """The rows of the dense W that are read at once."""
        starts = range(0, self.n, limits.STRIP_ROWS)
        return [slice(start, min(start + limits.STRIP_ROWS, self.n)) for start in starts]

    def each_strip(self, work: Callable[[slice], _Result]) -> list[_Result]:
        """`work` on each of the `strips`, side by side."""
        return in_parallel(work, self.strips, limits.STRIP_ROWS * self.n)

    def edges_in(self, rows: slice, columns: slice) -> Array:
        """A copy of a part of the dense W, without its loops."""
        part: Array = self.W[rows, columns] * self.scale
        loops = np.arange(max(rows.start, columns.start), min(rows.stop, columns.stop))
        part[loops - rows.start, loops - columns.start] = 0
        return part

    def block(self, rows: Array, columns: Array) -> Array:
        """A copy of one block of the dense W."""
        block = np.empty((len(rows), len(columns)))
        for start in range(0, len(rows), limits.BLOCK_ROWS):
            span = slice(start, start + limits.BLOCK_ROWS)
            np.multiply(self.W[rows[span]].take(columns, axis=1), self.scale, out=block[span])
        return block

    @cached_property
    def edges(self) -> Weights:
        """The sparse W with zeros for its loops. It shares W's indices."""
        W = self.W
        weights = self.W.data * self.scale
        weights[W.indices == np.repeat(np.arange(self.n, dtype=np.int32), np.diff(W.indptr))] = 0
        return sparse.csr_array((weights, W.indices, W.indptr), W.shape)

    @cached_property
    def longest_row(self) -> int:
        """The most terms in a row's sum."""
        return int(np.diff(self.W.indptr).max()) if self.is_sparse else self.n

    @cached_property
    def dominance(self) -> float:
        """A μ with W ⪰ μD, because W − μD is diagonally dominant."""
        least = ((self.loops - self.Delta_diagonal) / self.degrees).min()
        return float(least - sum_error(self.longest_row))

    @cached_property
    def Delta_diagonal(self) -> Array:
        """The diagonal of Δ: the weight of each vertex's edges to others."""
        return np.asarray(self.edges.sum(axis=1)) if self.is_sparse else self._sums_and_peaks[0]

    @cached_property
    def strongest(self) -> Array:
        """The weight of each vertex's strongest edge to another."""
        if self.is_sparse:
            return np.maximum.reduceat(self.edges.data, self.edges.indptr[:-1])
        return self._sums_and_peaks[1]

    @cached_property
    def _sums_and_peaks(self) -> tuple[Array, Array]:
        def of_strip(rows: slice) -> Array:
            W = self.edges_in(rows, slice(0, self.n))
            return np.array([W.sum(axis=1), W.max(axis=1)])

        sums, peaks = np.hstack(self.each_strip(of_strip))
        return sums, peaks

    @cached_property
    def degrees(self) -> Array:
        """The diagonal of D."""
        return np.asarray(self.Delta_diagonal + self.loops)

    @cached_property
    def stay(self) -> Array:
        """The diagonal of S: the chance that a walk stays where it is."""
        return np.asarray(self.loops / self.degrees)

    @cached_property
    def underflow(self) -> Array:
        """The underflow floor of each row of W·SV: 2⁻¹⁰²²(1 + dᵢ)."""
        return np.asarray(SMALLEST_NORMAL * (1 + self.degrees))

    def times(self, V: Array) -> Array:
        """WV, for V of shape (n, k)."""
        if self.is_sparse:
            return np.asarray(self.W @ (V * self.scale))
        if self.is_symmetric and V.shape[1] <= limits.FEW_COLUMNS:
            # This reads half of W, where a matrix product would first copy all of it into panels.
            return np.column_stack([blas.dsymv(1.0, self.W.T, v) for v in V.T * self.scale])
        return product(self.W, V * self.scale)

    def smooth(self, V: Array) -> Array:
        """SV, for V of shape (n, k)."""
        WV = self.times(V)
        WV /= self.degrees[:, None]
        return WV

    def laplacian_times(self, V: Array) -> Array:
        """ΔV, for a sparse W and V of shape (n, k)."""
        Delta_V: Array = self.Delta_diagonal[:, None] * V
        Delta_V -= self.edges @ V
        return Delta_V
