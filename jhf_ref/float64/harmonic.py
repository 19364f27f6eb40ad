"""The clamped and the Nadaraya-Watson fits, whose weights are never negative.

A dense graph is eliminated without subtraction. A sparse one is factored or iterated on, and
eliminated if that misses the promised accuracy, as it does across weak links.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from jhf_ref.errors import NotUniqueError, Remedy
from jhf_ref.float64.equations import Equations
from jhf_ref.float64.iteration import Solver
from jhf_ref.float64.linalg import sparse_gth
from jhf_ref.float64.linalg.arrays import largest, product, row_averages
from jhf_ref.float64.linalg.directed_gth import Absorbed
from jhf_ref.float64.linalg.gth import Elimination, eliminate
from jhf_ref.float64.linalg.krylov import NegativeCurvatureError
from jhf_ref.float64.linalg.wide import Wide, wide_product
from jhf_ref.float64.rounding import average_error, factorization_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.validation import Array

_TOO_MUCH_FILL = (
    "the iteration did not converge, as happens when a graph is weakly joined, and this one is too "
    "large to eliminate"
)
_PROMISED = 1e-12
RANGE = "the weights span more than the range of float64"


def solve_supervised(system: System) -> Solution:
    """Display (6), with NaN at a vertex that has no labeled neighbor."""
    f = row_averages(system.graph.W[:, system.labeled], system.Y_L)
    route = Route.SUPERVISED_SPARSE if system.graph.is_sparse else Route.SUPERVISED_DENSE
    return Solution(route, f, average_error(len(system.labeled)))


@np.errstate(all="ignore")
def solve_clamped(system: System, tolerance: float = 0.0) -> Solution:
    """The harmonic extension of the labels, on a graph whose every component has one."""
    if not system.graph.is_sparse:
        return extend_by_gth(system)
    if not system.unlabeled.size:
        return Solution(Route.SPARSE_GTH, system.Y(0.0), 0.0)
    goal = max(_PROMISED, tolerance)
    iterated = _extend_by_iteration(system, goal)
    if iterated.error <= goal:
        return iterated
    found = extend_by_sparse_gth(system)
    return found if found and found.error < math.inf else iterated


def _extend_by_iteration(system: System, goal: float) -> Solution:
    labels = system.Y(0.0)
    try:
        solver = Solver.chosen(Equations.of(system), labels.shape[1])
        _, f, error = solver.extend(labels, 0.0, goal)
    except NegativeCurvatureError:
        return Solution(Route.CLAMPED_JACOBI, labels, math.inf, _TOO_MUCH_FILL)
    route = Route(f"clamped/{solver.name}")
    resolved = solver.least_resolved(0.0)
    return Solution(route, f, error, _TOO_MUCH_FILL, correct=solver.solve, least_resolved=resolved)


def extend_by_gth(system: System) -> Solution:
    """f_U = Δ_UU⁻¹·W_UL·Y_L."""
    W_UL = system.graph.block(system.unlabeled, system.labeled)
    factor = factor_interior(system, W_UL)
    f_U = factor.solve(product(W_UL, system.Y_L))
    found = Absorbed(f_U, factor.underflow(system.graph.degrees.max()))

    def correct(B: Array, _: float) -> Array:
        return system.on_U(factor.solve(B[system.unlabeled]))

    return replace(eliminated(system, Route.GTH, found), correct=correct)


def reduced_to_labels(system: System) -> tuple[System, float]:
    """The semi-supervised graph, which has the same harmonic functions on L, and its error."""
    L = system.labeled
    W_UL = system.graph.block(system.unlabeled, L)
    factor = factor_interior(system, W_UL)
    half = factor.forward(W_UL)
    graph = ScaledGraph(system.graph.block(L, L) + product(half.T, half))
    reduced = System(graph, np.arange(len(L)), system.Y_L, system.units_at(L), system.vertices[L])
    error = elimination_error(system, factor)
    return replace(reduced, weight_unit=system.graph.scale), error


def factor_interior(system: System, W_UL: Array) -> Elimination:
    """The factorization of Δ_UU."""
    U = system.unlabeled
    try:
        return eliminate(system.graph.block(U, U), W_UL.sum(axis=1))
    except np.linalg.LinAlgError:
        raise NotUniqueError(f"Δ_UU is singular to round-off: {RANGE}", Remedy.REFERENCE) from None


def elimination_error(system: System, factor: Elimination) -> float:
    """The error of a harmonic extension, an average whose weights are accurate entry by entry."""
    return factorization_error(system.n) + factor.underflow(system.graph.degrees.max())


def extend_by_sparse_gth(system: System) -> Solution | None:
    """W may be directed. None if the fill is too great."""
    W_U = sparse.csr_array(system.graph.W)[system.unlabeled] * system.graph.scale
    boundary = wide_product(W_U[:, system.labeled], Wide.of(with_ones(system.Y_L)))
    found = sparse_gth.solve(W_U[:, system.unlabeled], boundary, symmetric=not system.directed)
    route = Route.DIRECTED_SPARSE_GTH if system.directed else Route.SPARSE_GTH
    return found and eliminated(system, route, found)


def eliminated(system: System, route: Route, found: Absorbed) -> Solution:
    is_finite = largest(found.X) < math.inf
    error = factorization_error(system.n) + found.underflow if is_finite else math.inf
    return Solution(route, system.Y(found.X), error, RANGE, underflow=found.underflow)


def with_ones(Y_L: Array) -> Array:
    """W_UL times this is each vertex's weight to L, and then the right-hand sides."""
    return np.column_stack([np.ones(len(Y_L)), Y_L])
