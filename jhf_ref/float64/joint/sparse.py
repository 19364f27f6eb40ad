"""The joint fit on a large sparse graph, by products with Δ. ΔS is never formed."""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import linalg

from jhf_ref.float64 import limits
from jhf_ref.float64.limits import EPSILON
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.conjugate_gradients import (
    NOT_CONVERGED,
    NegativeCurvatureError,
    Operator,
    step_limit,
)
from jhf_ref.float64.system import ILL_CONDITIONED, Solution, System, Verdict
from jhf_ref.validation import Array

_RANDOM_PROBES = 2
_MISS = 1e-3  # the chance that one random probe overlooks an eigenvalue that is not positive


def by_iteration(system: System, penalty: Array, allow_saddle: bool) -> Verdict:
    """The fit by conjugate gradients, or by MINRES once H has shown itself indefinite."""
    H = _operator(system, penalty)
    try:
        return Verdict(False, _solve(system, H, H.minimize, saddle=False))
    except NegativeCurvatureError:
        return Verdict(True, _solve(system, H, H.stationary, saddle=True) if allow_saddle else None)


def lowest_eigenvalue(system: System) -> float:
    """That of K_UU, in the graph's units; 0 if Lanczos's iteration does not find it."""
    H, unit = _operator(system, np.zeros(len(system.unlabeled))), system.graph.outflow.max()
    K = linalg.LinearOperator((system.n,) * 2, lambda v: H.apply(v) / unit, dtype=float)
    start = system.on_U(np.random.default_rng(0).standard_normal(len(system.unlabeled)))
    try:
        return float(unit * linalg.eigsh(K, 1, which="SA", v0=start, tol=1e-7, maxiter=200)[0][0])
    except linalg.ArpackError:
        return 0.0


def _operator(system: System, penalty: Array) -> Operator:
    """H, on vectors of length n that are zero on L."""
    graph, gamma = system.graph, system.on_U(penalty)
    Delta, penalized = graph.sparse_laplacian, bool(penalty.any())

    def apply(v: Array) -> Array:
        Sv = Delta @ v
        Sv /= graph.degrees
        Hv: Array = Delta @ np.subtract(v, Sv, out=Sv)
        if penalized:
            Hv += np.multiply(gamma, v, out=Sv)
        Hv[system.labeled] = 0
        return Hv

    patience = limits.PATIENCE // Delta.nnz if system.n > limits.RESCUED_SPARSE_VERTICES else 0
    noise = 4 * math.sqrt(np.diff(Delta.indptr).max() + 4) * EPSILON
    steps = max(step_limit(system.n), patience)
    return Operator(apply, graph.outflow + gamma + graph.underflow, noise, steps)


def _solve(system: System, H: Operator, solve: Callable[..., Array], saddle: bool) -> Solution:
    sides = system.on_U(system.pull).T.copy()
    columns = [solve(b, EPSILON, every_entry=True) for b in sides]
    Y = system.Y(np.nan_to_num(np.column_stack(columns)[system.unlabeled], posinf=0, neginf=0))
    residual = max(map(H.residual, columns, sides)) + H.noise
    error = 4 * (_amplification(system, H, solve) + 1) * residual if residual < 1e-3 else math.inf
    cause = ILL_CONDITIONED if error < math.inf and residual < 1e-12 else NOT_CONVERGED
    return Solution(Y, system.graph.smooth(Y), error, error, cause, saddle, "estimated")


def _amplification(system: System, H: Operator, solve: Callable[..., Array]) -> float:
    """How far a unit residual moves Y, from a constant probe and random ones.

    Conjugate gradients cannot shrink a residual's part along an eigenvector whose eigenvalue is not
    positive without meeting negative curvature. So a random probe that converges is also the
    evidence that H is definite.
    """
    m, tolerance = len(system.unlabeled), _MISS / math.sqrt(system.n)
    random, worst = np.random.default_rng(0), 0.0
    probes = [(random.standard_normal(m), tolerance) for _ in range(_RANDOM_PROBES)]
    for probe, allowed in [*probes, (np.ones(m), 0.01)]:
        b = system.on_U(probe) * H.scale
        x = solve(b, allowed / 2)
        if not H.residual(x, b) <= allowed:
            return math.inf
        worst = max(worst, largest(x))
    return worst
