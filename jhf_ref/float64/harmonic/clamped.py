"""The clamped and the Nadaraya-Watson estimators, whose weights are never negative."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.graphs.scaled import Graph
from jhf_ref.float64.harmonic import sparse_gth as sparse_harmonic
from jhf_ref.float64.limits import EPSILON
from jhf_ref.float64.linalg.arrays import padded, product, row_averages
from jhf_ref.float64.linalg.gth import Elimination, eliminate
from jhf_ref.float64.system import Solution, System
from jhf_ref.validation import Array

RANGE = "the weights span more than the range of float64"
_TOO_MUCH_FILL = (
    "the iteration did not converge, as happens when a graph is weakly joined, and this one is too "
    "large to eliminate"
)
_PROMISED = 1e-12


def averaging_error(system: System) -> float:
    """The round-off in a weighted average of labels of unit size, underflow included."""
    with np.errstate(divide="ignore"):
        underflow = math.ulp(0.0) / system.graph.degrees.min()
    return float(2 * (system.n + 4) * (EPSILON + underflow))


def solve_supervised(system: System) -> Solution:
    """Display (6), with NaN at a vertex that has no labeled neighbor."""
    f = row_averages(system.graph.W[:, system.labeled], system.Y_L)
    Y = padded(system.Y_L, system.labeled, system.n, np.nan)
    return Solution(Y, f, 0.0, 2 * (len(system.labeled) + 4) * EPSILON)


def solve_clamped(system: System) -> Solution:
    """The harmonic extension of the labels, on a graph whose every component has one."""
    if system.graph.is_sparse:
        with np.errstate(all="ignore"):
            return _solve_sparse(system)
    W_UL = system.graph.block(system.unlabeled, system.labeled)
    factor = factor_interior(system, W_UL)
    f = system.Y(factor.solve(product(W_UL, system.Y_L)))
    error = elimination_error(system, factor.pivots)
    return Solution(f, f, error, error, RANGE)


def reduced_to_labels(system: System) -> tuple[System, float]:
    """The semi-supervised graph, which has the same harmonic functions on L, and its error."""
    L = system.labeled
    W_UL = system.graph.block(system.unlabeled, L)
    factor = factor_interior(system, W_UL)
    half = factor.forward(W_UL)
    graph = Graph(system.graph.block(L, L) + product(half.T, half))
    reduced = replace(system, graph=graph, labeled=np.arange(len(L)), vertices=system.vertices[L])
    return reduced, elimination_error(system, factor.pivots)


def _solve_sparse(system: System) -> Solution:
    f, error = sparse_harmonic.by_iteration(system)
    if not error <= _PROMISED:
        with suppress(np.linalg.LinAlgError):
            if eliminated := sparse_harmonic.extend_by_sparse_gth(system):
                f, error = eliminated[0], elimination_error(system, eliminated[1])
                return Solution(f, f, error, error, RANGE)
    return Solution(f, f, error, error, _TOO_MUCH_FILL)


def factor_interior(system: System, W_UL: Array) -> Elimination:
    """The factorization of Δ_UU."""
    U = system.unlabeled
    try:
        return eliminate(system.graph.block(U, U), W_UL.sum(axis=1))
    except np.linalg.LinAlgError:
        raise NotUniqueError(f"Δ_UU is singular to round-off: {RANGE}; use jhf.reference") from None


def elimination_error(system: System, pivots: Array) -> float:
    """The error of a harmonic extension. An entry of the factor that underflows adds to it."""
    underflow = math.ulp(0.0) * max(1.0, math.sqrt(system.graph.degrees.max()))
    return float(4 * (system.n + 4) * (EPSILON + underflow / pivots.min(initial=math.inf)))
