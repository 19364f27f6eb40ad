"""K = ΔS on a sparse graph, in terms that keep their digits.

With E for W less its loops, K = diag(g) − C − ED⁻¹E, where

    gᵢ = SᵢᵢΔᵢᵢ,        Cᵢⱼ = Eᵢⱼ(Sᵢᵢ + Sⱼⱼ − 1).

Formed as Δ times S, an entry of C has the round-off of Eᵢⱼ, however small it is. Where loops are
half of each degree that is all of it, and it joins vertices whose scores are far apart in size.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from flint import fmpq
from scipy import sparse

from jhf_ref.float64.linalg.wide import Wide, wide_product
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.validation import Array, Weights

_CANCELLED = 2.0**-20  # A smaller Sᵢᵢ + Sⱼⱼ − 1 is found in exact arithmetic.


@dataclass(frozen=True, eq=False)
class TwoSteps:
    """g and the degrees are columns. C `underflows` if it has lost an entry."""

    g: Array
    C: Weights
    E: Weights
    degrees: Array
    underflows: bool

    @classmethod
    def of(cls, graph: ScaledGraph) -> "TwoSteps":
        E = graph.edges
        stay = graph.stay
        tails = np.arange(graph.n).repeat(np.diff(E.indptr))
        excess = stay[tails] + stay[E.indices] - 1
        cancelled = np.flatnonzero((np.abs(excess) < _CANCELLED) & (E.data > 0))
        excess[cancelled] = _exact_excess(graph.W, tails[cancelled], E.indices[cancelled])
        C = sparse.csr_array((E.data * excess, E.indices, E.indptr), E.shape)
        underflows = bool(((C.data == 0) & (E.data > 0) & (excess != 0)).any())
        g = stay * graph.Delta_diagonal
        return cls(g[:, None], C, E, graph.degrees[:, None], underflows)

    def times(self, Y: Array) -> Array:
        KY: Array = self.g * Y
        KY -= self.C @ Y
        KY -= self._walked(Y)
        return KY

    def term_sizes(self, sizes: Array) -> Array:
        """For each row of KY, the sum of its terms' sizes, given those of Y's rows."""
        return np.asarray(self.g * sizes + abs(self.C) @ sizes + self._walked(sizes))

    def inflow(self, rows: Array, Y: Wide) -> Wide:
        """−KY at `rows`, for a Y that is 0 there."""
        first = self.E[rows]
        around, places = np.unique(first.indices, return_inverse=True)
        halfway = wide_product(self.E[around], Y) / Wide.of(self.degrees[around])
        second = sparse.csr_array((first.data, places, first.indptr), (len(rows), len(around)))
        return wide_product(self.C[rows], Y) + wide_product(second, halfway)

    def rows(self, rows: Array) -> Weights:
        half = self.E @ sparse.diags_array(self.degrees[:, 0] ** -0.5)
        near = sparse.diags_array(self.g[:, 0], format="csr") - self.C
        return near[rows] - half[rows] @ half.T

    def _walked(self, Y: Array) -> Array:
        halfway = self.E @ Y
        halfway /= self.degrees
        return np.asarray(self.E @ halfway)


def _exact_excess(W: Weights, tails: Array, heads: Array) -> list[float]:
    """Sᵢᵢ + Sⱼⱼ − 1 on each edge, rounded once."""
    loops = W.diagonal()

    @cache
    def stay(i: int) -> fmpq:
        weights = W.data[W.indptr[i] : W.indptr[i + 1]].tolist()
        degree = sum(fmpq(*weight.as_integer_ratio()) for weight in weights)
        return fmpq(*loops[i].as_integer_ratio()) / degree

    ends = zip(tails.tolist(), heads.tolist(), strict=True)
    return [float(stay(i) + stay(j) - 1) for i, j in ends]
