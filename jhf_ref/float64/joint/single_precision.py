"""The joint fit on a large dense graph, from a Cholesky factor in float32, at half the cost.

The factor is that of H + E, where E is float32's round-off. Each step of iterative refinement
multiplies the error by (H + E)⁻¹E. If that shrinks the solutions for random probes, then E is too
small to have changed the sign of an eigenvalue, and H is definite as H + E is.
"""

from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.joint.cholesky import delta_s, padded_solver
from jhf_ref.float64.joint.refinement import FirstSolve, is_final
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.system import Route, Solution, System, unit_of
from jhf_ref.validation import Array

_WEAKEST_EDGE = 2.0**-20  # that a vertex may hang by, beside the largest degree
_PULL_PER_DEGREE = 2.0**-44  # A vertex's edges to the labels must weigh this share of its degree,
_PULL_PER_PENALTY = 2.0**-26  # and this share of γ.
_CONTRACTION = 0.25  # Each step must shrink so, and then all later ones sum to less than the last.
_ROUGH = 2.0**-13  # the last step of a first solve, beside the solution
_LEFT = 2.0**-40  # of the error in Y, for labels of unit size


def solve_in_single_precision(system: System, penalty: Array, goal: float) -> Solution | None:
    """The fit, or None where float32 would be no quicker, or is not enough for H or for `goal`."""
    if not _is_worth_trying(system, penalty):
        return None
    graph = system.graph
    unit = float(unit_of(graph.degrees.max()))
    K_UU = delta_s(graph, system.unlabeled, single_in=unit)
    inverse = K_UU.factored(penalty / unit)
    if inverse is None:
        return None
    H = _Refinement(system, penalty, inverse, unit)
    row_scale = K_UU.row_scale * unit + penalty
    # A residual in float64 sums a whole row of W, so it rounds more than a factorization does.
    roughness = float(((graph.degrees[system.unlabeled] + penalty) / row_scale).max())
    try:
        first = FirstSolve.of(system, H.rough_solve, row_scale)
        if first is None:
            return None
        found = first.refined(Route.SINGLE, H.solve, penalty, roughness=roughness, left=_LEFT)
    except np.linalg.LinAlgError:
        return None
    if not is_final(system, found, goal):
        return None
    return replace(found, correct=padded_solver(system, H.rough_solve))


def _is_worth_trying(system: System, penalty: Array) -> bool:
    """Whether the graph is large, and unlikely to have weak links or a tail, which need float64.

    A wrong guess costs only time.
    """
    graph = system.graph
    U = system.unlabeled
    if len(U) < max(limits.SINGLE_FROM, limits.SINGLE_PER_RESPONSE * system.Y_L.shape[1]):
        return False
    if graph.strongest[U].min() < _WEAKEST_EDGE * graph.degrees.max():
        return False
    pull = graph.times(system.is_labeled[:, None].astype(float))[U, 0]
    return bool((pull > _PULL_PER_DEGREE * graph.degrees[U] + _PULL_PER_PENALTY * penalty).all())


@dataclass(frozen=True)
class _Refinement:
    """Solves with H, given the inverse of H/`unit` in float32. A stall raises `LinAlgError`."""

    system: System
    penalty: Array
    inverse: Map
    unit: float

    def rough_solve(self, B: Array) -> Array:
        """H⁻¹B to four digits or more, and so with at least one step that tests the factor."""
        X = self._step(B)
        return self._refined(B, X, _ROUGH * _sizes(X))

    def solve(self, B: Array) -> Array:
        """H⁻¹B, to within `_LEFT` and the round-off of a residual."""
        return self._refined(B, self._step(B), _LEFT)

    def _refined(self, B: Array, X: Array, left: Array | float) -> Array:
        sizes = _sizes(X)
        while not (sizes <= left).all():
            allowed = np.maximum(_CONTRACTION * sizes, left)
            step = self._step(B - self._times(X))
            sizes = _sizes(step)
            if not (sizes <= allowed).all():
                raise np.linalg.LinAlgError("float32 is too coarse for H")
            X = X + step
        return X

    def _step(self, R: Array) -> Array:
        units = unit_of(_sizes(R))
        return np.asarray(self.inverse((R / units).astype(np.float32)) * (units / self.unit))

    def _times(self, X: Array) -> Array:
        graph = self.system.graph
        Y = self.system.on_U(X)
        KY = graph.times(Y - graph.smooth(Y))
        return np.asarray(KY[self.system.unlabeled] + self.penalty[:, None] * X)


def _sizes(X: Array) -> Array:
    return np.asarray(np.abs(X).max(axis=0))
