"""The harmonic extension on a directed graph: f_U = P_UU·f_U + P_UL·Y_L for the random walk P."""

import math
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, bicgstab

from jhf_ref.float64 import limits
from jhf_ref.float64.harmonic import eliminated, extend_by_sparse_gth, with_ones
from jhf_ref.float64.linalg import directed_gth
from jhf_ref.float64.linalg.arrays import largest, row_sizes
from jhf_ref.float64.linalg.fill import Fill, step_time
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.linalg.preconditioners import keeps_digits, sparse_lu
from jhf_ref.float64.rounding import EPSILON, sum_error
from jhf_ref.float64.system import NEAR_UNDERFLOW, Route, Solution, System
from jhf_ref.validation import Array, Weights

_TRAPPED = "a walk on the directed graph takes too long to reach a label"
_ROUGH_SOLVES = 4  # The two solves of a fit take as many steps as so many rough ones.
_WHOLE_SOLVE = 5  # times the steps of the first trial, before a solve is given up
_PARTIAL_STEPS = 300  # The factor of a part may take as long as so many steps.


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
    """Solves with I − P_UU: by BiCGSTAB where a walk soon meets a label, else by sparse LU.

    If that would fill, the thin parts of the graph alone are factored, to precondition BiCGSTAB.
    """

    def __init__(self, system: System) -> None:
        self._system = system
        U = system.unlabeled
        self._P = system.graph.edges[U]
        self._lengths = np.diff(self._P.indptr)
        self._P.data /= np.repeat(system.graph.Delta_diagonal[U], self._lengths)
        self._A = sparse.eye_array(len(U), format="csr") - self._P[:, U]
        self._inverse: Map = np.asarray
        self._fill = Fill.of(self._A, symmetric=False)
        self._steps = 100 + math.isqrt(len(U))
        self.route = Route.DIRECTED_BICGSTAB
        columns = system.Y_L.shape[1]
        step = 2 * step_time(self._A)  # BiCGSTAB has two products in a step.
        break_even = self._fill.time(2 * columns) / (_ROUGH_SOLVES * columns * step)
        ones = np.ones((len(U), 1))
        times = self.solve(ones, 0.01 / math.sqrt(len(U)), int(min(self._steps, break_even)))
        while not largest(ones - self._A @ times) <= 0.25 and self._factor_more():
            times = self.solve(ones, 0.01 / math.sqrt(len(U)))
        self.hitting_times = times  # (I − P_UU)⁻¹1, whose largest entry is the inverse's norm
        missed = largest(ones - self._A @ times) + 2 * self._noise * largest(times)
        self._gain = largest(times) / (1 - missed) if missed < 0.5 else math.inf

    def extend(self) -> Solution:
        """The fit, after one step of refinement against a residual that does not cancel."""
        U = self._system.unlabeled
        f = self._system.Y(0.0)
        was_factored = self.route == Route.DIRECTED_LU
        if self._gain == math.inf and not was_factored:
            return Solution(self.route, f, math.inf, _TRAPPED)
        links = np.arange(self._P.nnz)
        sums = sparse.csr_array((self._P.data, links, self._P.indptr), (len(U), len(links)))
        tails = np.repeat(U, self._lengths)
        left = np.zeros((len(U), 1))
        for block in limits.column_blocks(*f.shape):  # in turn, since a solve may change the route
            own = np.ascontiguousarray(f[:, block])
            own[U] = self.solve(self._P @ own, 1e-9)
            rises = own.take(self._P.indices, axis=0)
            rises -= own.take(tails, axis=0)
            residual = sums @ rises
            sizes = sums @ np.abs(rises, out=rises)
            step = self.solve(residual, 1e-8)
            noise = self._noise * (sizes + 2 * largest(step))
            left = np.maximum(left, row_sizes(np.abs(residual - self._A @ step) + noise))
            own[U] += step
            f[:, block] = own
        resolved = NEAR_UNDERFLOW if was_factored and keeps_digits(self._gain) else math.inf
        error = self._amplified(left) + 2 * EPSILON
        return Solution(self.route, f, error, _TRAPPED, least_resolved=resolved)

    def solve(self, B: Array, share: float, steps: int | None = None) -> Array:
        """(I − P_UU)⁻¹B, with at most about `share` of the residual left if any route can."""
        if self.route == Route.DIRECTED_LU:
            return self._inverse(B)
        size = largest(B) or 1.0
        steps = _WHOLE_SOLVE * self._steps if steps is None else max(steps, 1)
        M = LinearOperator(self._A.shape, self._inverse, dtype=float)
        iterate = partial(bicgstab, self._A, rtol=share, maxiter=steps, M=M)
        solved = limits.each_block(iterate, list(B.T / size), B.size)
        if any(failed for _, failed in solved) and self._factor_more():
            return self.solve(B, share)
        return np.asarray(size * np.column_stack([x for x, _ in solved]))

    def _amplified(self, residual: Array) -> float:
        """A bound on (I − P_UU)⁻¹ times a column that is not negative."""
        if self._gain == math.inf:
            return math.inf
        bound = self._gain * largest(residual)
        if bound <= limits.good_enough(len(residual)):
            return bound
        # The residual may be small where the walk lingers, as on a chain.
        X = self.solve(residual, 1e-4)
        left = largest(residual - self._A @ X) + 2 * self._noise * largest(X)
        return min(bound, largest(X) + self._gain * left)

    def _factor_more(self) -> bool:
        """Move on to the next route, and say whether there is one."""
        if self.route == Route.DIRECTED_LU:
            return False
        step = step_time(self._A)
        iterating = 2 * _WHOLE_SOLVE * self._steps * step * self._system.Y_L.shape[1]
        is_dear = self._fill.factoring > min(iterating, limits.LONGEST_FACTORING)
        if self.route == Route.DIRECTED_BICGSTAB and is_dear:
            self.route = Route.DIRECTED_PARTIAL_LU
            self._inverse = _inverse(self._thin_parts(_PARTIAL_STEPS * step))
            return True
        if self._fill.factoring > limits.LONGEST_FACTORING:
            return False
        self.route = Route.DIRECTED_LU
        self._inverse = _inverse(self._A)
        return True

    def _thin_parts(self, budget: float) -> Weights:
        """I − P_UU with only the links among as many vertices as can be factored in that time.

        A walk is slow where few vertices are at one distance from the labels, so those come first.
        """
        system = self._system
        hops = dijkstra(system.graph.W.T, indices=system.labeled, unweighted=True, min_only=True)
        _, level, counts = np.unique(hops, return_inverse=True, return_counts=True)
        widths = counts[level[system.unlabeled]]
        is_kept = widths < widths.max()
        while is_kept.any():
            if Fill.of(self._A[is_kept][:, is_kept], symmetric=False).time(1) <= budget:
                break
            is_kept = widths <= widths[is_kept].max() // 2
        kept = sparse.diags_array(is_kept.astype(float))
        return kept @ self._A @ kept + sparse.diags_array(1.0 - is_kept)

    @property
    def _noise(self) -> float:
        return float(sum_error(self._lengths.max()))


def _inverse(A: Weights) -> Map:
    """An M-matrix needs no pivoting, and its pivots are positive."""
    with suppress(np.linalg.LinAlgError):  # The matrix is singular to round-off.
        return sparse_lu(A, check_signs=False)
    return np.zeros_like
