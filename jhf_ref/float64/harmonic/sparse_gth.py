"""The harmonic extension on a large sparse graph: iterate if that is accurate, else eliminate."""

import math

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.limits import EPSILON
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.conjugate_gradients import NegativeCurvatureError, Operator, step_limit
from jhf_ref.float64.linalg.gth import eliminate
from jhf_ref.float64.system import System
from jhf_ref.validation import Array, Weights

_MAX_FILL = 30_000_000  # entries held at once
_MAX_WORK = 500_000_000  # entries read in all rounds


def by_iteration(system: System) -> tuple[Array, float]:
    """f by conjugate gradients with one correction, and a bound on its error."""
    graph = system.graph

    def apply(v: Array) -> Array:
        image: Array = graph.sparse_laplacian @ v
        image[system.labeled] = 0
        return image

    noise = 2 * (np.diff(graph.edges.indptr).max() + 2) * EPSILON
    Delta_UU = Operator(apply, graph.outflow + (graph.outflow == 0), noise, step_limit(system.n))
    try:
        columns, errors = zip(*(_extend(system, Delta_UU, y) for y in system.Y(0.0).T), strict=True)
    except NegativeCurvatureError:
        return system.Y(0.0), math.inf
    return np.column_stack(columns), max(errors)


def _extend(system: System, Delta_UU: Operator, y: Array) -> tuple[Array, float]:
    """One response. Δ_UU⁻¹ ≥ 0, so any v with Δ_UU·v ≥ |residual| bounds the error."""
    f = y + Delta_UU.minimize(_imbalance(system, y)[0], 1e-12)
    residual, flow = _imbalance(system, f)
    if not largest(residual / Delta_UU.scale) < 1e-6:
        return y, math.inf
    correction = Delta_UU.minimize(residual, 1e-19)
    left = np.abs(residual - Delta_UU.apply(correction)) + Delta_UU.noise * flow
    left += Delta_UU.scale * (Delta_UU.noise * largest(correction) + 1e-19)
    left[system.labeled] = 0
    v = Delta_UU.minimize(1.25 * left, 1e-20)
    covered = Delta_UU.apply(v) - Delta_UU.noise * Delta_UU.scale * largest(v) >= left
    return f + correction, largest(v) + 2 * EPSILON if covered[system.unlabeled].all() else math.inf


def _imbalance(system: System, f: Array) -> tuple[Array, Array]:
    """−Δf on U, summed over edges so that it is accurate where f is flat, and its terms' size."""
    flows = system.graph.edges.copy()
    flows.data *= f[flows.indices] - np.repeat(f, np.diff(flows.indptr))
    net = flows.sum(axis=1)
    net[system.labeled] = 0
    return net, abs(flows).sum(axis=1)


def extend_by_sparse_gth(system: System) -> tuple[Array, Array] | None:
    """f and the pivots, by rounds of subtraction-free elimination; None if the fill is too great.

    The first column of `boundary` is each vertex's weight to L, and the others are its pull.
    """
    rows = system.graph.edges[system.unlabeled]
    edges = rows[:, system.unlabeled]
    boundary = rows[:, system.labeled] @ np.column_stack([np.ones(len(system.Y_L)), system.Y_L])
    rounds, work, random = [], 0, np.random.default_rng(0)
    while not _small_enough(edges):
        if edges.nnz > _MAX_FILL or (work := work + edges.nnz) > _MAX_WORK:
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
    for gone, links, pull, pivots in reversed(rounds):
        later, f_U = f_U, np.empty((len(gone), f_U.shape[1]))
        f_U[~gone], f_U[gone] = later, (links @ later + pull) / pivots[:, None]
    return system.Y(f_U), np.concatenate([factor.pivots, *(each[-1] for each in rounds)])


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
