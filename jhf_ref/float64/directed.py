"""The harmonic extension on a directed graph: f_U = P_UU·f_U + P_UL·Y_L for the random walk P."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import bicgstab

from jhf_ref.float64 import limits
from jhf_ref.float64.harmonic import eliminated, extend_by_sparse_gth, with_ones
from jhf_ref.float64.linalg import directed_gth
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.linalg.preconditioners import sparse_lu
from jhf_ref.float64.rounding import EPSILON, sum_error
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.validation import Array

_TRAPPED = "a walk on the directed graph takes too long to reach a label"


@np.errstate(all="ignore")
def solve_directed(system: System) -> Solution:
    """The first route that is accurate, or else the best. Every vertex has a path to a label."""
    if not system.unlabeled.size:
        return Solution(Route.DIRECTED_GTH, system.Y(0.0), 0.0)
    first = Walk(system).extend() if system.graph.is_sparse else _by_dense_gth(system)
    if first.error <= limits.WARN_PAST:
        return first
    second = extend_by_sparse_gth(system)
    return second if second and second.error <= first.error else first


def _by_dense_gth(system: System) -> Solution:
    U = system.unlabeled
    boundary = system.graph.block(U, system.labeled) @ with_ones(system.Y_L)
    found = directed_gth.solve_directed(system.graph.block(U, U), boundary)
    return eliminated(system, Route.DIRECTED_GTH, found)


class Walk:
    """Solves with I − P_UU: by BiCGSTAB where a walk soon meets a label, else by sparse LU."""

    def __init__(self, system: System) -> None:
        self._system = system
        U = system.unlabeled
        self._P = system.graph.edges[U]
        self._lengths = np.diff(self._P.indptr)
        self._P.data /= np.repeat(system.graph.Delta_diagonal[U], self._lengths)
        self._A = sparse.eye_array(len(U), format="csr") - self._P[:, U]
        self._steps = 100 + math.isqrt(len(U))
        self.route = Route.DIRECTED_BICGSTAB
        ones = np.ones((len(U), 1))
        times = self.solve(ones, 0.01 / math.sqrt(len(U)))
        if not largest(ones - self._A @ times) <= 0.25:
            self.route = Route.DIRECTED_LU
            times = self.solve(ones, 0)
        self.hitting_times = times  # (I − P_UU)⁻¹1, whose largest entry is the inverse's norm
        missed = largest(ones - self._A @ times) + 2 * self._noise * largest(times)
        self._gain = largest(times) / (1 - missed) if missed < 0.5 else math.inf

    def extend(self) -> Solution:
        """The fit, after one step of refinement against a residual that does not cancel."""
        system = self._system
        U = self._system.unlabeled
        f = system.Y(self.solve(self._P @ system.Y(0.0), 1e-9))
        residual, sizes = np.empty((2, len(U), f.shape[1]))
        for j, column in enumerate(f.T):
            terms = self._P.data * (column[self._P.indices] - np.repeat(column[U], self._lengths))
            residual[:, j] = np.add.reduceat(terms, self._P.indptr[:-1])
            sizes[:, j] = np.add.reduceat(np.abs(terms), self._P.indptr[:-1])
        step = self.solve(residual, 1e-8)
        left = largest(residual - self._A @ step) + self._noise * largest(sizes + 2 * largest(step))
        error = self._gain * left + 2 * EPSILON if self._gain < math.inf else math.inf
        f[U] += step
        return Solution(self.route, f, error, _TRAPPED)

    def solve(self, B: Array, share: float) -> Array:
        """(I − P_UU)⁻¹B, with at most about `share` of the residual left."""
        if self.route == Route.DIRECTED_BICGSTAB:
            size = largest(B) or 1.0
            steps = self._steps * (1 if share > 1e-6 else 5)
            solved = [bicgstab(self._A, b, rtol=share, maxiter=steps) for b in B.T / size]
            if not any(failed for _, failed in solved):
                return np.asarray(size * np.column_stack([x for x, _ in solved]))
            self.route = Route.DIRECTED_LU
        with suppress(np.linalg.LinAlgError):  # The matrix is singular to round-off.
            return self._inverse(B)
        return np.zeros_like(B)

    @cached_property
    def _inverse(self) -> Map:
        return sparse_lu(self._A)  # An M-matrix needs no pivoting, and its pivots are positive.

    @property
    def _noise(self) -> float:
        return float(sum_error(self._lengths.max()))
