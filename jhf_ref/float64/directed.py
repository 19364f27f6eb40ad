"""The harmonic extension on a directed graph: f_U = P_UU·f_U + P_UL·Y_L for the random walk P.

References
----------
C. A. O'Cinneide, "Entrywise perturbation theory and error analysis for Markov chains" (1993), for
the accuracy of elimination whose pivots are sums of weights.
"""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import bicgstab

from jhf_ref.float64 import limits
from jhf_ref.float64.harmonic import RANGE
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map, sparse_lu
from jhf_ref.float64.rounding import EPSILON, factorization_error, sum_error
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.validation import Array

_TRAPPED = "a walk on the directed graph takes too long to reach a label"


@np.errstate(all="ignore")
def solve_directed(system: System) -> Solution:
    """Every vertex has a path to a label."""
    if system.graph.is_sparse and system.unlabeled.size:
        found = Walk(system).extend()
        if found.error <= limits.WARN_PAST or system.n > limits.RESCUED_SPARSE_VERTICES:
            return found
    graph, U, L = system.dense().graph, system.unlabeled, system.labeled
    W_UL = graph.block(U, L)
    rows = np.hstack([graph.block(U, U), W_UL.sum(axis=1, keepdims=True), W_UL @ system.Y_L])
    least = [math.inf]
    f = system.Y(_absorbed(rows, len(U) + 1, least)[:, 1:] if U.size else 0.0)
    # A product that underflows loses a subnormal unit, of a weight or of a probability.
    largest_degree = np.float64(max(1.0, graph.Delta_diagonal.max()))
    underflow = system.n * math.ulp(0.0) * largest_degree / least[0]
    error = float(factorization_error(system.n) + underflow) if largest(f) < math.inf else math.inf
    return Solution(Route.DIRECTED_GTH, f, error, RANGE)


def _absorbed(A: Array, weights: int, least: list[float]) -> Array:
    """The k rows of A as averages of the columns past the first k, by GTH elimination in halves.

    The first `weights` columns are weights, and the rest right-hand sides. `least` holds the
    smallest pivot.
    """
    k, half = len(A), len(A) // 2
    if k == 1:
        pivot = A[0, 1:weights].sum()  # The loop is left out, and nothing is subtracted.
        least[0] = min(least[0], pivot)
        return np.asarray(A[:, 1:] / pivot)
    top = _absorbed(A[:half], weights, least)
    bottom = _absorbed(A[half:, half:] + A[half:, :half] @ top, weights - half, least)
    return np.vstack([top[:, k - half :] + top[:, : k - half] @ bottom, bottom])


class Walk:
    """Solves with I − P_UU: by BiCGSTAB where a walk soon meets a label, else by sparse LU."""

    def __init__(self, system: System) -> None:
        self._system, U = system, system.unlabeled
        self._P = system.graph.edges[U]
        self._lengths = np.diff(self._P.indptr)
        self._P.data /= np.repeat(system.graph.Delta_diagonal[U], self._lengths)
        self._A = sparse.eye_array(len(U), format="csr") - self._P[:, U]
        self._steps = 100 + math.isqrt(len(U))
        self.route, ones = Route.DIRECTED_BICGSTAB, np.ones((len(U), 1))
        times = self.solve(ones, 0.01 / math.sqrt(len(U)))
        if not largest(ones - self._A @ times) <= 0.25:
            self.route = Route.DIRECTED_LU
            times = self.solve(ones, 0)
        self.hitting_times = times  # (I − P_UU)⁻¹1, whose largest entry is the inverse's norm
        missed = largest(ones - self._A @ times) + 2 * self._noise * largest(times)
        self._gain = largest(times) / (1 - missed) if missed < 0.5 else math.inf

    def extend(self) -> Solution:
        """The fit, after one step of refinement against a residual that does not cancel."""
        system, U = self._system, self._system.unlabeled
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
            size, steps = largest(B) or 1.0, self._steps * (1 if share > 1e-6 else 5)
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
