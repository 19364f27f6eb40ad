"""Solve Δf + γY = source with every entry accurate beside its neighbors, however small it is.

The sweep goes from large entries to small ones. Each pass takes the pending vertices around the
strongest forcing, solves for them on that scale with the rest at 0, and fixes the entries that the
residual vouches for. Those force the next pass. A pass reads only its window of the graph.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from jhf_ref.float64.equations import Equations
from jhf_ref.float64.linalg.arrays import largest, row_sizes
from jhf_ref.float64.linalg.wide import ZERO, Wide
from jhf_ref.float64.tails.windows import ITERATED_DEPTH, is_worth_factoring, solve_window
from jhf_ref.validation import Array, Weights

_FIRST_HOPS = 8
_LARGE_TAIL = 1 / 8  # of the vertices; the fill of such a one is worth predicting
_KEPT_ACCURACY = 2.0**-30  # An entry is fixed once its error is below this share of it.
_ALWAYS_KEPT = 2.0**-8  # of the largest entry: there a converged solve is as good as it can be
_TIE = 1e-6  # the share of the scores below which a lead decides no class


class Swept(NamedTuple):
    """Y at all vertices, and whether every window was solved well enough to trust its classes."""

    Y: Wide
    is_sure: bool


@np.errstate(all="ignore")
def sweep(equations: Equations, first: Wide, source: Wide, read: Array | None = None) -> Swept:
    """Y, which equals the `first` solution off the free vertices of `equations`.

    Both that and the `source` have one exponent in each row.
    With `read`, the sweep stops once the fit at those vertices is determined. Whatever it has not
    reached by then, or by a pass that fails, keeps its first value.
    """
    needed = slice(None) if read is None else np.append(read, equations.graph.W[read].indices)

    def run(gain: float) -> _Sweep:
        state = _Sweep(equations, first, source, gain)
        while state.is_forced():
            if not (state.pending[needed].any() and state.advance()):
                state.Y[state.pending] = first[state.pending]
                break
        return state

    state = run(1.0)
    # An early pass may not have allowed for the weak links that a later one met.
    while state.is_sure and state.gain > state.least_assumed:
        state = run(state.gain)
    return Swept(state.Y, state.is_sure)


class _Sweep:
    """Y is 0 at the `pending` vertices. Their forcing is their residual over their row's scale.

    `gain` is the most by which a window has been seen to magnify a residual, and every pass so far
    has allowed for `least_assumed`.
    """

    def __init__(self, equations: Equations, first: Wide, source: Wide, gain: float) -> None:
        self._equations = equations
        self._source = source
        self._links = _links(equations)
        columns = first.mantissa.shape[1]
        is_cheap = equations.free.mean() > _LARGE_TAIL and is_worth_factoring(equations, columns)
        self._hops = equations.graph.n if is_cheap else _FIRST_HOPS
        self._depth = ITERATED_DEPTH
        self.gain = gain
        self.least_assumed = math.inf
        self.pending = equations.free[:, 0].copy()
        self.is_sure = True
        self.Y = Wide(
            first.mantissa * ~equations.free, np.where(equations.free, ZERO, first.exponent)
        )
        self._forcing = Wide(np.zeros(first.mantissa.shape), np.full_like(first.exponent, ZERO))
        is_reached = _near(self._links, ~self.pending, equations.reach)
        is_reached |= source.exponent[:, 0] > ZERO
        self._update_forcing(np.flatnonzero(is_reached & self.pending))

    def is_forced(self) -> bool:
        """If not, the pending vertices are rightly 0."""
        return bool(self._forcing.exponent.max() > ZERO)

    def advance(self) -> bool:
        """Make one pass, and say whether its solver converged."""
        top = self._forcing.exponent.max()
        seeds = np.flatnonzero(self._forcing.exponent > top - self._depth)
        limit = self._hops + self._equations.reach
        distance = dijkstra(self._links, indices=seeds, min_only=True, limit=limit)
        halo = np.flatnonzero(distance <= limit)
        pending = self.pending[halo]
        inside = pending & (distance[halo] <= self._hops)
        window = self._equations.part(halo, inside)
        scale = self._equations.scale[halo]
        B = self._forcing[halo].floats(-top) * scale
        solved = solve_window(window, B, scale)

        # Past the window Y was taken as 0, which leaves a residual on the pending rows outside it.
        sizes = row_sizes(solved.Y)[:, 0]
        from_solving = max(largest(solved.missed[inside]), 2.0 ** -min(self._depth, solved.depth))
        from_cutting = largest(solved.missed[pending & ~inside])
        self.is_sure &= solved.error <= _TIE
        if not (solved.error < 1 and 0 < largest(sizes) < math.inf):
            self.is_sure = False
            return False
        # A residual causes an error up to scale/γ times its size, and with no γ perhaps any.
        gain = min(largest(scale[pending] / window.penalty[pending]), 2.0 ** (solved.depth / 2))
        self.gain = max(self.gain, solved.gain)
        gain = max(gain, self.gain)
        self.least_assumed = min(self.least_assumed, gain)
        past_solving = min(gain * from_solving / _KEPT_ACCURACY, _ALWAYS_KEPT * largest(sizes))
        past_cutting = gain * from_cutting / _KEPT_ACCURACY
        least = max(past_solving, past_cutting)
        if past_cutting > past_solving:
            self._hops *= 2 if least <= largest(sizes) else 4
        else:
            self._hops = 1 + int(1.5 * distance[halo[sizes >= least]].max())
        self._depth = solved.depth

        kept = inside & (sizes >= least)
        self.Y[halo[kept]] = Wide.by_rows(solved.Y[kept], top)
        self.pending[halo[kept]] = False
        self._forcing[halo[kept]] = Wide.of(0.0)
        is_moved = _near(window.graph.W, kept, window.reach)
        self._update_forcing(halo[is_moved & pending & ~kept])
        return True

    def _update_forcing(self, rows: Array) -> None:
        if rows.size:
            residual = self._source[rows] + self._equations.inflow(rows, self.Y)
            self._forcing[rows] = residual / Wide.of(self._equations.scale[rows])


def _links(equations: Equations) -> Weights:
    """The graph with every edge of length 1, and in both directions."""
    W = equations.graph.W
    links = sparse.csr_array((np.ones(W.nnz), W.indices, W.indptr), W.shape)
    return links if equations.graph.is_symmetric else links.maximum(links.T).tocsr()


def _near(W: Weights, mask: Array, hops: int) -> Array:
    """The mask of the vertices from which `mask` is at most so many hops away."""
    for _ in range(hops):
        mask = mask | (W @ mask.astype(float) > 0)
    return mask
