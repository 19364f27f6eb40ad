"""The equations of a sparse fit: Δf + γY = 0 at the unlabeled vertices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.graphs.scaled import Graph
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.conjugate_gradients import Operator
from jhf_ref.float64.rounding import EPSILON, sum_error
from jhf_ref.float64.system import System
from jhf_ref.validation import Array, Weights

_BITS = 25  # Sums of products of two such numbers fit the 53 bits of a float64.
_MAX_SLICES = 4


@dataclass(frozen=True, eq=False)
class Equations:
    """With f = SY if `smoothed`, the matrix is H. With f = Y and γ = 0 it is Δ_UU.

    `free` marks the unlabeled vertices: in one column, or in one for each column of Y. `penalty`
    is a column of γ in the graph's units. Unknowns have n rows, and are zero where not free.
    """

    graph: Graph
    free: Array
    penalty: Array
    smoothed: bool

    @classmethod
    def of(cls, system: System, penalty: Array | None = None) -> "Equations":
        """The joint fit's equations under a penalty on U, and the clamped fit's under none."""
        free = system.on_U(np.ones((len(system.unlabeled), 1))) > 0
        if penalty is None:
            return cls(system.graph, free, 0.0 * free, smoothed=False)
        return cls(system.graph, free, system.on_U(penalty[:, None]), smoothed=True)

    @cached_property
    def operator(self) -> Operator:
        """The matrix, by products with W. ΔS is never formed."""
        graph, penalty, smoothed = self.graph, self.penalty, self.smoothed
        held, is_penalized = ~self.free, penalty.any()
        fixed = np.flatnonzero(held) if held.shape[1] == 1 else held

        def apply(V: Array) -> Array:
            image = graph.laplacian_times(graph.smooth(V) if smoothed else V)
            if is_penalized:
                image += penalty * V
            image[fixed] = 0
            return image

        # One sum's error from Δ, and two from S, since a row of |Δ| sums to twice its outflow.
        noise = (3 if smoothed else 1) * sum_error(graph.longest_row)
        return Operator(apply, (graph.outflow + graph.underflow)[:, None] + penalty, noise)

    def matrix(self, *, smoothed: bool) -> Weights:
        """Δ_UU + γI, or if `smoothed` H, which has many more entries."""
        graph, U = self.graph, np.flatnonzero(self.free)
        diagonal = sparse.diags_array(graph.outflow[U] + self.penalty[U, 0], format="csr")
        M = diagonal - graph.edges[U][:, U]
        if smoothed:
            Delta_U = (sparse.diags_array(graph.outflow, format="csr") - graph.edges)[U]
            half = Delta_U @ sparse.diags_array(graph.degrees**-0.5)
            M -= half @ half.T
        return M

    def accurate_residual(self, Y: Array, goal: float) -> tuple[Array, Array, float]:
        """−(Δf + γY), Y − f, and the round-off of the first in the operator's units.

        That is brought below `goal` if it can be, which may be far below ε. The rounding of Y − f
        is left out: the residual is that of the f returned.
        """
        smoothing = np.zeros_like(Y)
        if self.smoothed:
            smoothing = _sliced_laplacian(self.graph, Y, smoothing, goal)[0]
            smoothing /= self.graph.degrees[:, None]
        Delta_f, noise = _sliced_laplacian(self.graph, Y, smoothing, goal)
        # Each term is rounded once, and so is their sum.
        terms = (np.abs(Delta_f) + self.penalty * np.abs(Y)) * self.free / self.operator.scale
        residual = -(Delta_f + self.penalty * Y) * self.free
        return residual, smoothing, noise + _MAX_SLICES * EPSILON * largest(terms)


def _sliced_laplacian(graph: Graph, Y: Array, less: Array, goal: float) -> tuple[Array, float]:
    """Δ(Y − less) and its round-off, relative to the outflow, by Ozaki's splitting of a product.

    The leading bits of the vector lie on one grid, and those of a row's weights on another. Their
    products and sums are then whole numbers of units below 2⁵³, and exact. Only the small rest is
    rounded; where a hub makes even that too much, it is sliced again.
    """
    whole = Y - less
    size = largest(whole)
    unit = np.ldexp(1.0, np.frexp(size)[1] - _BITS)
    leading = np.rint(whole / unit) * unit
    trailing = (Y - leading) - less
    product, noise = np.zeros_like(Y), 0.0
    for start in range(0, graph.n, limits.SLICED_ROWS):
        rows = slice(start, start + limits.SLICED_ROWS)
        rest, outflow = graph.edges[rows], graph.outflow[rows] + graph.underflow[rows]
        counts, left = np.diff(rest.indptr), outflow
        for _ in range(_MAX_SLICES):
            units = np.repeat(np.ldexp(1.0, np.maximum(np.frexp(left)[1] - _BITS, -1000)), counts)
            top = sparse.csr_array(
                (np.floor(rest.data / units) * units, rest.indices, rest.indptr), rest.shape
            )
            rest.data = rest.data - top.data
            sums, left = top.sum(axis=1)[:, None], rest.sum(axis=1)
            product[rows] += sums * leading[rows] - top @ leading
            product[rows] += sums * trailing[rows] - top @ trailing
            rounded = largest(sum_error(counts) * (size * left / outflow + unit))
            if rounded <= goal:
                break
        product[rows] += left[:, None] * whole[rows] - rest @ whole
        # A partial sum differs from the last by a first slice's rest at most, and is rounded.
        noise = max(
            noise, rounded + _MAX_SLICES * EPSILON * size * counts.max() * 2.0 ** (1 - _BITS)
        )
    return product, noise
