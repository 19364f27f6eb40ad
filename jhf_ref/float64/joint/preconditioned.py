"""The joint fit on a large dense graph, by conjugate gradients. ΔS is never formed.

H is W_UU + γI less a block of WD⁻¹W, which on a kernel has only a few eigenvalues that matter. So a
Cholesky factor of W_UU + γI preconditions H, even in float32, and it takes an eighth of the time
of forming and factoring H.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import blas, lapack

from jhf_ref.float64 import limits
from jhf_ref.float64.joint.refinement import FirstSolve, is_final, probes
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import (
    Map,
    NegativeCurvatureError,
    Operator,
    conjugate_gradients,
)
from jhf_ref.float64.rounding import MISS, SAMPLING_MARGIN, factorization_error
from jhf_ref.float64.system import Route, Solution, System, unit_of
from jhf_ref.threads import in_parallel
from jhf_ref.validation import Array

_WEAKEST_EDGE = 2.0**-20  # that a vertex may hang by, beside the largest degree
_PULL_PER_DEGREE = 2.0**-44  # A vertex's edges to the labels must weigh this share of its degree,
_PULL_PER_PENALTY = 2.0**-26  # and this share of γ.
# In float32, adding and subtracting this zeroes a weight below 2⁻⁵⁵. Subnormal products are slow.
_FLUSH = 2.0**-30
_RANDOM_PROBES = 2
# `SAMPLING_MARGIN` is for three samples. Two are as seldom both below an eighth of their spread.
_FEW_PROBES_MARGIN = 2
_ROUGH = 2.0**-6  # the residual of the constant probe
_FIRST_RESIDUAL = 2.0**-32
_LEFT = 2.0**-40  # of the error in Y, for labels of unit size
_FEWEST_STEPS = 10  # in which a probe may be solved


def solve_by_preconditioning(system: System, penalty: Array, goal: float) -> Solution | None:
    """The fit, or None where that would be no quicker, or is not enough for H or for `goal`."""
    if not _is_worth_trying(system, penalty):
        return None
    try:
        H = _Iteration(system, penalty)
        found = H.fit()
    except (np.linalg.LinAlgError, NegativeCurvatureError):
        return None
    if not is_final(system, found, goal):
        return None
    return replace(
        found,
        definiteness="established" if system.graph.dominance > 0 else "estimated",
        correct=lambda B, share: system.on_U(H.solve(B[system.unlabeled], share)),
    )


def _is_worth_trying(system: System, penalty: Array) -> bool:
    """Whether the graph is large, and unlikely to have weak links or a tail, which need H itself.

    A wrong guess costs only time.
    """
    graph = system.graph
    U = system.unlabeled
    if len(U) < limits.PRECONDITIONED_FROM or _affordable_steps(system) < _FEWEST_STEPS:
        return False
    if graph.strongest[U].min() < _WEAKEST_EDGE * graph.degrees.max():
        return False
    pull = graph.times(system.is_labeled[:, None].astype(float))[U, 0]
    return bool((pull > _PULL_PER_DEGREE * graph.degrees[U] + _PULL_PER_PENALTY * penalty).all())


def _affordable_steps(system: System) -> int:
    """If a probe takes more, then forming H is quicker than the probes and the responses."""
    k = system.Y_L.shape[1]
    columns = min(k, limits.FEW_COLUMNS + k / limits.FEW_COLUMNS)  # A block is read at once.
    return int(len(system.unlabeled) / limits.VERTICES_PER_STEP / (2.5 + 2 * columns))


class _Iteration:
    """Solves with H, on U. A residual is measured in the size of a row's largest term."""

    def __init__(self, system: System, penalty: Array) -> None:
        self._system = system
        self._penalty = penalty
        graph = system.graph
        U = system.unlabeled
        largest_term = np.maximum(np.minimum(graph.loops, graph.Delta_diagonal), graph.strongest)
        self._row_scale = (largest_term + graph.underflow)[U] + penalty
        # A product sums a whole row of W, so it rounds more than a factorization does.
        self._roughness = float(((graph.degrees[U] + penalty) / self._row_scale).max())
        noise = self._roughness * factorization_error(system.n)
        self._H = Operator(self._times, self._row_scale[:, None], noise)
        self._precondition = self._preconditioner()
        self._steps = max(_affordable_steps(system), _FEWEST_STEPS)

    def fit(self) -> Solution:
        """`LinAlgError` unless the probes are solved, and show H to be far from singular."""
        system = self._system
        B = probes(len(self._row_scale))[:, : 1 + _RANDOM_PROBES] * self._H.scale
        # Each misses negative curvature as `MISS` explains, and all of them with that chance.
        tolerance = MISS ** (1 / _RANDOM_PROBES) / math.sqrt(len(B))
        random = [self._probe(b, tolerance) for b in np.hsplit(B[:, 1:], _RANDOM_PROBES)]
        responses = np.hstack([self._probe(B[:, :1], _ROUGH), *random])
        tolerance = _LEFT / SAMPLING_MARGIN / largest(responses)
        responses[:, 1:] *= _FEW_PROBES_MARGIN
        Y_U = self.solve(system.right_side, _FIRST_RESIDUAL)
        first = FirstSolve.given(system, self._row_scale, responses, Y_U)
        if first is None:
            raise np.linalg.LinAlgError("H is singular to round-off")
        return first.refined(
            Route.PRECONDITIONED,
            lambda R: self.solve(R, tolerance),
            self._penalty,
            roughness=self._roughness,
            times=self._times,
        )

    def solve(self, B: Array, tolerance: float, steps: int | None = None) -> Array:
        blocks = np.hsplit(B, B.shape[1]) if B.shape[1] <= limits.FEW_COLUMNS else [B]
        iterate = partial(conjugate_gradients, self._H, precondition=self._precondition)
        return np.hstack(
            [iterate(b, tolerance, max_steps=steps or 4 * self._steps) for b in blocks]
        )

    def _probe(self, b: Array, tolerance: float) -> Array:
        x = self.solve(b, tolerance / 2, self._steps)
        if not largest((b - self._times(x)) / self._H.scale) <= tolerance:
            raise np.linalg.LinAlgError("the iteration is too slow")
        return x

    def _times(self, X: Array) -> Array:
        graph = self._system.graph
        Y = self._system.on_U(X)
        KY = graph.times(Y - graph.smooth(Y))
        return np.asarray(KY[self._system.unlabeled] + self._penalty[:, None] * X)

    def _preconditioner(self) -> Map:
        """With terms for the vectors on which H is far below W_UU + γI: constants and outliers."""
        graph = self._system.graph
        U = self._system.unlabeled
        try:
            inverse = _inverse_of_W(self._system, self._penalty, np.float32)
        except np.linalg.LinAlgError:
            inverse = _inverse_of_W(self._system, self._penalty, np.float64)
        energy = self._times(np.ones((len(U), 1))).sum()
        if not energy > 0:
            raise NegativeCurvatureError
        loops = graph.loops[U]
        leaving = graph.Delta_diagonal[U] / graph.degrees[U]
        lacking = (1 / (leaving * loops + self._penalty) - 1 / (loops + self._penalty))[:, None]
        return lambda R: inverse(R) + R.sum(axis=0) / energy + lacking * R


def _inverse_of_W(system: System, penalty: Array, dtype: type) -> Map:
    """About (W_UU + γI)⁻¹, or `LinAlgError`."""
    graph = system.graph
    U = system.unlabeled
    unit = float(unit_of(graph.degrees.max()))
    M: Array = np.empty((len(U), len(U)), dtype)

    def gather(start: int) -> None:
        strip = M[start : start + limits.BLOCK_ROWS, start:]
        weights = graph.W[U[start : start + limits.BLOCK_ROWS], U[start] :]
        np.multiply(weights.take(U[start:] - U[start], axis=1), graph.scale / unit, out=strip)
        strip += _FLUSH
        strip -= _FLUSH

    in_parallel(gather, range(0, len(U), limits.BLOCK_ROWS), 2 * limits.BLOCK_ROWS * len(U))
    M[np.diag_indices_from(M)] += penalty / unit
    potrf, potrs = lapack.get_lapack_funcs(("potrf", "potrs"), (M,))
    trsv = blas.get_blas_funcs("trsv", (M,))
    L, failed = potrf(M.T, lower=1, overwrite_a=1, clean=0)
    if failed:
        raise np.linalg.LinAlgError("W_UU + γI is not definite")

    def inverse(R: Array) -> Array:
        units = unit_of(np.abs(R).max(axis=0))
        B: Array = (R / units).astype(dtype)
        if B.shape[1] > 1:
            return np.asarray(potrs(L, B, lower=1)[0] * (units / unit))
        # LAPACK's solve would first copy the factor into panels.
        x = trsv(L, trsv(L, B[:, 0], lower=1), lower=1, trans=1)
        return np.asarray(x[:, None] * (units / unit))

    return inverse
