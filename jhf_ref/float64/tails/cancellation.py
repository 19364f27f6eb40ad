"""Where the terms of a joint fit cancel, so that round-off may decide the class of a tiny score.

That needs entries of both signs in K, and so an edge with Sᵢᵢ + Sⱼⱼ ≤ 1.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from jhf_ref.float64.linalg.arrays import row_sizes
from jhf_ref.float64.linalg.wide import Wide, wide_product
from jhf_ref.float64.system import Solution, System
from jhf_ref.float64.tails import doubt
from jhf_ref.float64.tails.leaky import Leaky
from jhf_ref.float64.two_steps import TwoSteps
from jhf_ref.validation import Array

_CANCELLED = 2.0**-30  # A smaller share of its terms leaves a difference under seven digits.
_STEEP = 2.0**-20  # of γ; past a vertex with less weight, scores fall by as much


@np.errstate(divide="ignore", invalid="ignore")
def needs_exact_entries(system: System, found: Solution) -> bool:
    """Whether a fit has a tail that the round-off of K may have swamped.

    K_ij has the term W_ij(1 − S_ii − S_jj), which cancels where loops are half of each degree, or
    one is nearly all of it and the other nearly none. Only the sweep finds that term exactly.
    """
    graph = system.graph
    past_half = graph.stay - 1 / 2
    if past_half.min() > _CANCELLED or past_half.max() < -_CANCELLED:
        return False
    rows = np.flatnonzero(doubt.has_tiny_response(system, found) & ~system.is_labeled)
    places, heads = graph.W[rows].nonzero()
    tails = rows[places]
    cancels = np.abs(past_half[tails] + past_half[heads]) < _CANCELLED
    return bool((cancels & (tails != heads)).any())


@np.errstate(all="ignore")
def loses_a_leading_term(system: System, gamma: float, Y: Solution) -> bool:
    """Whether the first term of some vertex's scores, as a series in 1/γ, cancels to round-off.

    Whole numbers, or weights far apart in size, can make it so. If scores of opposite signs cancel
    and their total does not, that is only a tie.
    """
    graph = system.graph
    is_steep = ~system.is_labeled & (graph.Delta_diagonal < _STEEP * graph.scaled(gamma))
    if not (graph.stay[is_steep] + graph.stay.min() < 1).any():
        return False
    leaky = Leaky.joint(graph, system.is_labeled, gamma)
    K = TwoSteps.of(leaky.equations.graph)
    cancels = partial(_is_cancelled, leaky, replace(K, C=abs(K.C)), np.flatnonzero(is_steep))
    is_cancelled = cancels(Y.scores().aligned())
    if not is_cancelled.any():
        return False
    total = leaky.solve(Wide.of(row_sizes(system.Y(0.0))))
    return bool((is_cancelled & cancels(total)).any())


def _is_cancelled(leaky: Leaky, unsigned_K: TwoSteps, steep: Array, Y: Wide) -> Array:
    """Where SY is far below its terms, with each `steep` row of Y taken apart into its own."""
    graph = leaky.equations.graph
    sizes = Wide(row_sizes(Y.mantissa), Y.exponent.copy())
    inflow = unsigned_K.inflow(steep, sizes)
    sizes[steep] = sizes[steep] + inflow / leaky.weight[steep]
    terms = wide_product(graph.W, sizes)
    sums = wide_product(graph.W, Y)
    return np.asarray(sums.exponent < terms.exponent + math.log2(_CANCELLED))[:, 0]
