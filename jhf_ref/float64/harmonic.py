"""The clamped and the Nadaraya-Watson fits, whose weights are never negative.

A dense graph is eliminated without subtraction. A sparse one is iterated on, and eliminated if that
misses the promised accuracy, as it does across weak links.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from jhf_ref.errors import NotUniqueError, Remedy
from jhf_ref.float64 import limits
from jhf_ref.float64.iteration import Equations, Solver
from jhf_ref.float64.linalg.arrays import product, row_averages
from jhf_ref.float64.linalg.gth import Elimination, eliminate
from jhf_ref.float64.linalg.krylov import NegativeCurvatureError
from jhf_ref.float64.rounding import EPSILON, average_error, factorization_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.validation import Array, Weights

_TOO_MUCH_FILL = (
    "the iteration did not converge, as happens when a graph is weakly joined, and this one is too "
    "large to eliminate"
)
_PROMISED = 1e-12
RANGE = "the weights span more than the range of float64"
_MAX_WORK = 500_000_000  # entries read in all rounds


def solve_supervised(system: System) -> Solution:
    """Display (6), with NaN at a vertex that has no labeled neighbor."""
    f = row_averages(system.graph.W[:, system.labeled], system.Y_L)
    route = Route.SUPERVISED_SPARSE if system.graph.is_sparse else Route.SUPERVISED_DENSE
    return Solution(route, f, average_error(len(system.labeled)))


def solve_clamped(system: System, tolerance: float = 0.0) -> Solution:
    """The harmonic extension of the labels, on a graph whose every component has one."""
    graph, goal, labels = system.graph, max(_PROMISED, tolerance), system.Y(0.0)
    if not graph.is_sparse:
        return extend_by_gth(system)
    if not system.unlabeled.size:
        return Solution(Route.SPARSE_GTH, labels, 0.0)
    iterated = Solution(Route.CLAMPED_JACOBI, labels, math.inf, _TOO_MUCH_FILL)
    with np.errstate(all="ignore"):
        with suppress(NegativeCurvatureError):
            solver = Solver.chosen(Equations.of(system), limits.FACTOR_STEPS)
            _, f, error = solver.extend(labels, 0.0, goal)
            route = Route(f"clamped/{solver.name}")
            iterated = Solution(route, f, error, _TOO_MUCH_FILL, correct=solver.solve)
        if iterated.error > goal:
            with suppress(np.linalg.LinAlgError):
                return extend_by_sparse_gth(system) or iterated
    return iterated


def extend_by_gth(system: System) -> Solution:
    """f_U = Δ_UU⁻¹·W_UL·Y_L."""
    W_UL = system.graph.block(system.unlabeled, system.labeled)
    factor = factor_interior(system, W_UL)
    f = system.Y(factor.solve(product(W_UL, system.Y_L)))
    error = elimination_error(system, factor.pivots)
    return Solution(Route.GTH, f, error, RANGE)


def reduced_to_labels(system: System) -> tuple[System, float]:
    """The semi-supervised graph, which has the same harmonic functions on L, and its error."""
    L = system.labeled
    W_UL = system.graph.block(system.unlabeled, L)
    factor = factor_interior(system, W_UL)
    half = factor.forward(W_UL)
    graph = ScaledGraph(system.graph.block(L, L) + product(half.T, half))
    reduced = replace(system, graph=graph, labeled=np.arange(len(L)), vertices=system.vertices[L])
    error = elimination_error(system, factor.pivots)
    return replace(reduced, weight_unit=system.graph.scale), error


def factor_interior(system: System, W_UL: Array) -> Elimination:
    """The factorization of Δ_UU."""
    U = system.unlabeled
    try:
        return eliminate(system.graph.block(U, U), W_UL.sum(axis=1))
    except np.linalg.LinAlgError:
        raise NotUniqueError(f"Δ_UU is singular to round-off: {RANGE}", Remedy.REFERENCE) from None


def elimination_error(system: System, pivots: Array) -> float:
    """The error of a harmonic extension, which is an average with weights accurate entry by entry.

    An entry of the factor that underflows loses one subnormal unit, times the root of a degree
    when it is multiplied out; beside the least pivot, that counts like one more rounding.
    """
    underflow = math.ulp(0.0) * max(1.0, math.sqrt(system.graph.degrees.max()))
    roundings = 1 + underflow / pivots.min(initial=math.inf) / EPSILON
    return float(factorization_error(system.n) * roundings)


def extend_by_sparse_gth(system: System) -> Solution | None:
    """The fit, by eliminating independent sets in rounds; None if the fill is too great.

    The first column of `boundary` is each vertex's weight to L, and the others are W_UL·Y_L.
    """
    rows = system.graph.edges[system.unlabeled]
    edges = rows[:, system.unlabeled]
    edges.eliminate_zeros()
    boundary = rows[:, system.labeled] @ np.column_stack([np.ones(len(system.Y_L)), system.Y_L])
    rounds, work, random = [], 0, np.random.default_rng(0)
    while not _small_enough(edges):
        if edges.nnz > limits.MOST_FILL or (work := work + edges.nnz) > _MAX_WORK:
            return None
        gone = _independent_set(edges, random)
        links, own, kept = edges[gone][:, ~gone], boundary[gone], edges[~gone][:, ~gone]
        pivots = links.sum(axis=1) + own[:, 0]
        rounds.append((gone, links, own[:, 1:], pivots))
        half = sparse.diags_array(pivots**-0.5) @ links
        fill = (half.T @ half).tocsr()
        edges = kept + (fill - sparse.diags_array(fill.diagonal()))
        boundary = boundary[~gone] + half.T @ (own / np.sqrt(pivots)[:, None])
    factor = eliminate(edges.toarray(), boundary[:, 0])
    f_U = factor.solve(boundary[:, 1:])
    for gone, links, right_side, pivots in reversed(rounds):
        later, f_U = f_U, np.empty((len(gone), f_U.shape[1]))
        f_U[~gone], f_U[gone] = later, (links @ later + right_side) / pivots[:, None]
    f = system.Y(f_U)
    error = elimination_error(system, np.concatenate([factor.pivots, *(r[-1] for r in rounds)]))
    return Solution(Route.SPARSE_GTH, f, error, RANGE)


def _small_enough(edges: Weights) -> bool:
    """Whether what is left is better finished as a dense matrix."""
    m = edges.shape[0]
    filled = m <= limits.RESCUED_SPARSE_VERTICES and edges.nnz > 50 * m
    return bool(m <= limits.SMALL_SPARSE_VERTICES or filled)


def _independent_set(edges: Weights, random: np.random.Generator) -> Array:
    """The mask of vertices with fewer edges than each of their neighbors; chance breaks ties."""
    counts = np.diff(edges.indptr)
    rank = 1 / (1 + counts + random.random(len(counts)))
    rivals = sparse.csr_array((rank[edges.indices], edges.indices, edges.indptr), edges.shape)
    return np.asarray(rank > rivals.max(axis=1).toarray())
