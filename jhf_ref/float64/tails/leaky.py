"""The equations f = Pf + b of the harmonic fits and of spreading, as Δg + leak·g = source."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from jhf_ref.float64.directed_diffusion import DirectedDiffusion
from jhf_ref.float64.equations import Equations
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.tails.sweep import Swept, sweep
from jhf_ref.validation import Array, Weights


@dataclass(frozen=True, eq=False)
class Leaky:
    """With f = `stretch`·g, the source is `weight`·b. At the `held` vertices f is just b."""

    graph: ScaledGraph
    leak: Array
    weight: Wide
    stretch: Wide
    held: Array

    @classmethod
    def extension(
        cls, graph: ScaledGraph, is_labeled: Array, tether: float | None, leak: float
    ) -> "Leaky":
        """P averages over the other vertices, and over 0 with the weights `leak` and on L `tether`.

        With no tether, P is 0 on L.
        """
        graph = graph.sparse(math.frexp(max(tether or 0, leak))[1])
        leaks = (is_labeled[:, None] * (tether or 0) + leak) * graph.scale
        weight = Wide.of(graph.Delta_diagonal[:, None] + leaks)
        held = is_labeled & (tether is None)
        return cls(graph, leaks, weight, Wide.of(1.0), held)

    @classmethod
    def diffusion(cls, W: Weights, alpha: float, *, directed: bool = False) -> "Leaky":
        """P = αD^-½·W·D^-½. For g = D^-½·f that is Δg + (1/α − 1)·Dg = D^½·b/α."""
        if directed:
            return cls._directed_diffusion(W, alpha)
        held = np.full(W.shape[0], alpha == 0)
        alpha = alpha or 1.0
        largest_leak = math.frexp(W.max())[1] + W.shape[0].bit_length() - math.frexp(alpha)[1]
        graph = ScaledGraph(W).sparse(largest_leak)
        degrees = graph.degrees[:, None]
        root = Wide.of(np.sqrt(degrees))
        return cls(graph, (1 - alpha) * (degrees / alpha), root / Wide.of(alpha), root, held)

    @classmethod
    @np.errstate(all="ignore")
    def _directed_diffusion(cls, W: Weights, alpha: float) -> "Leaky":
        """For g = V⁻¹f the weights are V⁻¹PV, and each row leaks what it lacks of 1."""
        weights, v = DirectedDiffusion(W, alpha).balanced()
        n = len(v)
        loops = sparse.eye_array(n)  # They cancel in Δ, and leave no row empty.
        graph = ScaledGraph(sparse.csr_array(weights + loops), symmetric=False)
        leak = (1 - weights.sum(axis=1)[:, None]) * graph.scale
        return cls(graph, leak, Wide.of(graph.scale) / Wide.of(v), Wide.of(v), np.zeros(n, bool))

    def solve(self, b: Wide) -> Wide:
        return self.finish(b, b, ~self.held).Y

    def finish(self, first: Wide, b: Wide, pending: Array, read: Array | None = None) -> Swept:
        """A `first` solution, solved again at the `pending` vertices. `read` is as in `sweep`."""
        start = first / self.stretch
        start[self.held] = (b / self.stretch)[self.held]
        free = pending & ~self.held
        g = sweep(Equations(self.graph, free[:, None], self.leak), start, b * self.weight, read)
        return Swept(g.Y * self.stretch, g.is_sure)
