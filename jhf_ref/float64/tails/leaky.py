"""The equations f = Pf + b of each estimator, as Δg + leak·g = source."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from jhf_ref.float64.directed_diffusion import DirectedDiffusion
from jhf_ref.float64.equations import Equations, JointEquations
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.scaled_graph import FULL_SCALE, ScaledGraph
from jhf_ref.float64.tails.sweep import Swept, sweep
from jhf_ref.validation import Array, Weights


@dataclass(frozen=True, eq=False)
class Leaky:
    """With f = `stretch`·g, the source is `weight`·b. Off the free vertices f is just b."""

    equations: Equations
    weight: Wide
    stretch: Wide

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
        free = ~is_labeled | (tether is not None)
        return cls(Equations(graph, free[:, None], leaks), weight, Wide.of(1.0))

    @classmethod
    @np.errstate(all="ignore")
    def diffusion(cls, W: Weights, alpha: float, *, directed: bool = False) -> "Leaky":
        """P = αD^-½·W·D^-½. For g = D^-½·f that is Δg + (1/α − 1)·Dg = D^½·b/α."""
        n = W.shape[0]
        if not alpha:  # Then f is b, as where every vertex is labeled.
            loops = ScaledGraph(sparse.eye_array(n, format="csr"))
            held = Equations(loops, np.zeros((n, 1), bool), np.zeros((n, 1)))
            return cls(held, Wide.of(1.0), Wide.of(1.0))
        if directed:
            return cls._directed_diffusion(W, alpha)
        largest_leak = math.frexp(W.max())[1] + n.bit_length() - math.frexp(alpha)[1]
        graph = ScaledGraph(W).sparse(largest_leak)
        degrees = graph.degrees[:, None]
        root = Wide.of(np.sqrt(degrees))
        equations = Equations(graph, np.ones((n, 1), bool), (1 - alpha) * (degrees / alpha))
        return cls(equations, root / Wide.of(alpha), root)

    @classmethod
    @np.errstate(invalid="ignore")
    def joint(cls, graph: ScaledGraph, is_labeled: Array, gamma: float) -> "Leaky":
        """For the response Y. On U, P is (C + ED⁻¹E)/(g + γ) in the terms of `TwoSteps`."""
        graph = graph.sparse(math.frexp(gamma)[1])
        penalty = np.full((graph.n, 1), gamma * graph.scale)
        equations = JointEquations(graph, ~is_labeled[:, None], penalty)
        g = graph.stay * graph.Delta_diagonal
        return cls(equations, Wide.of(g[:, None] + penalty), Wide.of(1.0))

    @classmethod
    def _directed_diffusion(cls, W: Weights, alpha: float) -> "Leaky":
        """For g = V⁻¹f the weights are V⁻¹PV, and each row leaks what it lacks of 1."""
        weights, v = DirectedDiffusion(W, alpha).balanced(FULL_SCALE)
        n = len(v)
        # Loops cancel in Δ, and leave no row empty. A sum of matrices would drop stored zeros.
        both = sparse.vstack([weights, FULL_SCALE * sparse.eye_array(n)], format="coo")
        looped = sparse.csr_array((both.data, (both.row % n, both.col)), (n, n))
        graph = ScaledGraph(looped, symmetric=False, scale=1.0)
        leak = FULL_SCALE - weights.sum(axis=1)[:, None]
        equations = Equations(graph, np.ones((n, 1), bool), leak)
        return cls(equations, Wide.of(FULL_SCALE) / Wide.of(v), Wide.of(v))

    def solve(self, b: Wide) -> Wide:
        return self.finish(b, b, self.equations.free[:, 0]).Y

    @np.errstate(all="ignore")
    def finish(self, first: Wide, b: Wide, pending: Array, read: Array | None = None) -> Swept:
        """A `first` solution, solved again at the `pending` vertices. `read` is as in `sweep`."""
        equations = self.equations
        held = ~equations.free[:, 0]
        start = Wide(first.mantissa.copy(), first.exponent.copy())
        start[held] = b[held]
        if not (pending | held).all():
            equations = replace(equations, free=equations.free & pending[:, None])
        if equations.loses_terms:
            return Swept(start, is_sure=False)
        g = sweep(equations, start / self.stretch, b * self.weight, read)
        return Swept(g.Y * self.stretch, g.is_sure)
