"""The dense matrix K = ΔS, and the joint fit by LAPACK's factorization of H = K_UU + γI."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, eigvalsh, lapack

from jhf_ref.float64.joint.refinement import FirstSolve, is_final
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import SAMPLING_MARGIN, factorization_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Route, Solution, System, Verdict
from jhf_ref.validation import Array

_TAIL_MOVE = 1e-7  # A lead of a millionth of the scores must survive round-off, at any size.
_MEASURED_ERROR = 1e-10  # An estimate that is this sharp must itself keep the promise.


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
    roots = np.sqrt(graph.degrees)
    for rows in graph.strips:
        strip = graph.edges_in(rows, slice(0, graph.n))
        np.fill_diagonal(strip[:, rows], diagonal[rows])
        X = strip.take(vertices, axis=1)
        start, stop = np.searchsorted(vertices, [rows.start, rows.stop])
        K.T[start:stop, start:] += sign * X[vertices[start:stop] - rows.start, start:]
        X /= roots[rows, None]
        K = blas.dsyrk(-1.0, X.T, beta=1.0, c=K, lower=1, overwrite_c=1)
    row_scale = np.maximum(np.abs(diagonal), graph.strongest) + graph.underflow
    return DeltaS(K, row_scale[vertices])


def solve_by_cholesky(system: System, penalty: Array, goal: float) -> Verdict:
    """The fit, if H is invertible by a margin that round-off cannot close. A saddle takes LU.

    A minimizer whose error may be above `goal` is refined.
    """
    K_UU = delta_s(system.graph, system.unlabeled)
    row_scale = K_UU.row_scale + penalty
    inverse = K_UU.factored(penalty)
    if inverse:
        first = FirstSolve.of(system, inverse, row_scale)
        if first is None:
            return Verdict(False, None)
        found = first.solution(Route.CHOLESKY)
        if found.error > goal:
            found = _improved(first, first.refined(Route.REFINED, inverse, penalty))
        U = system.unlabeled
        return Verdict(False, replace(found, correct=lambda B, _: system.on_U(inverse(B[U]))))

    H = delta_s(system.graph, system.unlabeled).symmetric()
    rows = row_scale[:, None]
    H[np.diag_indices_from(H)] += penalty
    factor, order, failed = lapack.dgetrf(H / rows, overwrite_a=1)

    def solve(B: Array) -> Array:
        return np.asarray(lapack.dgetrs(factor, order, B / rows)[0])

    saddle = None if failed else FirstSolve.of(system, solve, row_scale)
    if saddle is None:
        return Verdict(False, None)
    return Verdict(True, replace(saddle.solution(Route.LU), saddle=True))


def _improved(first: FirstSolve, refined: Solution) -> Solution:
    """The `refined` fit, if it is the better one and has no tail.

    Only the first is known to keep the digits of a tail. Its distance from the refined one measures
    its error, which spares an elimination if the tail is well conditioned too.
    """
    found = first.solution(Route.CHOLESKY)
    if is_final(first.system, refined, found.error):
        return refined
    error = refined.error + SAMPLING_MARGIN * largest(found.f - refined.f)
    Y_error = refined.Y_error + SAMPLING_MARGIN * largest(found.Y - refined.Y)
    if first.Y_move <= _TAIL_MOVE and error <= min(found.error, _MEASURED_ERROR):
        return replace(found, error=error, Y_error=Y_error)
    return found


def threshold_by_eigenvalue(system: System) -> tuple[float, float]:
    """Bounds on −λ_min(K_UU), in the graph's units. By Weyl, they differ by K's round-off."""
    K_UU = delta_s(system.graph, system.unlabeled)
    least = float(eigvalsh(K_UU.K, subset_by_index=(0, 0), overwrite_a=True)[0])
    noise = factorization_error(system.n) * system.graph.Delta_diagonal[system.unlabeled].max()
    return -least - noise, -least + noise
