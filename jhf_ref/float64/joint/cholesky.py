"""The dense matrix K = ΔS, and the joint fit by LAPACK's factorization of H = K_UU + γI."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, eigvalsh, lapack

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import NEUMANN_LIMIT, factorization_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import ILL_CONDITIONED, Route, Solution, System, Verdict
from jhf_ref.validation import Array

PROBES = 8


@dataclass(frozen=True)
class DeltaS:
    """The lower triangle of a block of K = ΔS, and the size of the terms summed in each row."""

    K: Array
    row_scale: Array

    def block(self, vertices: Array) -> "DeltaS":
        return DeltaS(self.K.T[np.ix_(vertices, vertices)].T, self.row_scale[vertices])

    def columns(self, vertices: Array) -> Array:
        below = np.arange(len(self.K))[:, None] >= vertices
        return np.where(below, self.K[:, vertices], self.K[vertices].T)

    def factored(self, penalty: Array | float) -> Map | None:
        """The inverse of K + γI, unless that is not positive definite. K is overwritten."""
        self.K[np.diag_indices_from(self.K)] += penalty
        factor, failed = lapack.dpotrf(self.K, lower=1, overwrite_a=1, clean=0)
        return None if failed else lambda B: lapack.dpotrs(factor, B, lower=1)[0]

    def symmetric(self) -> Array:
        return np.asarray(np.tril(self.K) + np.tril(self.K, -1).T)


def delta_s(graph: ScaledGraph, vertices: Array, *, from_laplacian: bool = False) -> DeltaS:
    """K on the increasing `vertices`, as X − XD⁻¹X.

    Both X = W and X = Δ give K. The smaller cancels less: Δ on a narrow kernel, W on a wide one.
    """
    from_laplacian |= bool(graph.Delta_diagonal[vertices].sum() < graph.loops[vertices].sum())
    diagonal, sign = (-graph.Delta_diagonal, -1.0) if from_laplacian else (graph.loops, 1.0)
    K = np.zeros((len(vertices),) * 2, order="F")
    for rows, strip in graph.strips():
        np.fill_diagonal(strip[:, rows], diagonal[rows])
        X = strip.take(vertices, axis=1)
        start, stop = np.searchsorted(vertices, [rows.start, rows.stop])
        K.T[start:stop, start:] += sign * X[vertices[start:stop] - rows.start, start:]
        X /= np.sqrt(graph.degrees[rows, None])
        K = blas.dsyrk(-1.0, X.T, beta=1.0, c=K, lower=1, overwrite_c=1)
    return DeltaS(K, (np.maximum(np.abs(diagonal), graph.strongest) + graph.underflow)[vertices])


def solve_by_cholesky(system: System, penalty: Array) -> Verdict:
    """The fit, if H is invertible by a margin that round-off cannot close. A saddle takes LU."""
    K_UU = delta_s(system.graph, system.unlabeled)
    row_scale = K_UU.row_scale + penalty
    inverse = K_UU.factored(penalty)
    if inverse:
        return Verdict(False, solve_and_estimate(system, Route.CHOLESKY, inverse, row_scale))

    H = delta_s(system.graph, system.unlabeled).symmetric()
    rows = row_scale[:, None]
    H[np.diag_indices_from(H)] += penalty
    factor, order, failed = lapack.dgetrf(H / rows, overwrite_a=1)

    def solve(B: Array) -> Array:
        return np.asarray(lapack.dgetrs(factor, order, B / rows)[0])

    saddle = None if failed else solve_and_estimate(system, Route.LU, solve, row_scale)
    return Verdict(saddle is not None, saddle and replace(saddle, saddle=True))


def solve_and_estimate(
    system: System, route: Route, solve: Map, row_scale: Array
) -> Solution | None:
    """The fit by `solve`, or None if round-off in H could make H singular.

    Round-off moves row i of H by about `noise`·row_scale[i]. Solving for a few right-hand sides of
    that size shows how far such a change carries into Y and into f.
    """
    noise = factorization_error(system.n)
    solved = solve(np.hstack([probes(len(row_scale)) * row_scale[:, None], system.right_side]))
    responses = system.on_U(solved[:, :PROBES])
    Y = system.Y(solved[:, PROBES:])
    if not noise * largest(responses) < NEUMANN_LIMIT or largest(Y) == math.inf:
        return None
    smoothed = system.graph.smooth(np.hstack([responses, Y]))
    Y_error = noise * largest(responses) * largest(Y)
    error = (noise * largest(smoothed[:, :PROBES]) + system.averaging_error) * largest(Y)
    return Solution(route, smoothed[:, PROBES:], error, ILL_CONDITIONED, Y, Y_error)


def probes(rows: int) -> Array:
    """A constant column and seeded random ones."""
    columns = np.random.default_rng(0).standard_normal((rows, PROBES))
    columns[:, 0] = 1
    return columns


def threshold_by_eigenvalue(system: System) -> tuple[float, float]:
    """Bounds on −λ_min(K_UU), in the graph's units. By Weyl, they differ by K's round-off."""
    K_UU = delta_s(system.graph, system.unlabeled)
    least = float(eigvalsh(K_UU.K, subset_by_index=(0, 0), overwrite_a=True)[0])
    noise = factorization_error(system.n) * system.graph.Delta_diagonal[system.unlabeled].max()
    return -least - noise, -least + noise
