"""Conjugate gradients with the preconditioner that suits the graph, and the error of the result."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.iteration.equations import Equations
from jhf_ref.float64.linalg.arrays import largest, padded
from jhf_ref.float64.linalg.conjugate_gradients import (
    IsSettled,
    Map,
    Operator,
    conjugate_gradients,
    minres,
)
from jhf_ref.float64.linalg.preconditioners import band_cholesky, multigrid
from jhf_ref.float64.rounding import EPSILON, MISS, SAMPLING_MARGIN, sum_error
from jhf_ref.validation import Array

Solve = Callable[..., Array]  # of a right-hand side, a tolerance and perhaps an `IsSettled`

ROUGH = 0.25  # the residual at which a solve is good enough to measure the size of an inverse
_SETTLED = 1e-6


@dataclass(frozen=True)
class Solver:
    """A way to solve `equations`, and how far a residual of one unit moves a smooth solution."""

    equations: Equations
    name: str
    solve: Solve
    amplification: float

    @classmethod
    def measured(cls, equations: Equations, name: str, solve: Solve) -> "Solver":
        A = equations.operator
        ones = A.scale * equations.free
        return cls(equations, name, solve, amplification(A, solve(ones, ROUGH / 2), ones))

    @classmethod
    def chosen(cls, equations: Equations, max_steps: int, *, factor: bool = False) -> "Solver":
        """The first of the `_candidates` to converge on a constant right-hand side, or the last."""
        A = equations.operator
        for name, precondition, steps in _candidates(equations, max_steps, factor):
            solve = partial(conjugate_gradients, A, precondition=precondition, max_steps=steps)
            trial = cls.measured(equations, name, solve)
            if trial.amplification < math.inf:
                break
        return cls(equations, name, partial(solve, max_steps=max_steps), trial.amplification)

    @classmethod
    def of_saddle(cls, equations: Equations, max_steps: int) -> "Solver":
        solve = partial(minres, equations.operator, max_steps=max_steps)
        return cls.measured(equations, "minres", solve)

    def extend(
        self, labels: Array, roughness: float, goal: float, *, keep_signs: bool = False
    ) -> tuple[Array, Array, float]:
        """Y, f and the error of either, given Y's values off the free vertices.

        `roughness` is how far a unit residual moves the rough part of a solution. If the error is
        past `goal`, one step of refinement follows. With `keep_signs` the iteration goes on until
        even the tiniest entries stop changing, since far from all labels a classifier reads them.
        """
        equations, A, graph = self.equations, self.equations.operator, self.equations.graph
        smooth = graph.smooth if equations.smoothed else np.asarray
        # Δ_UU⁻¹ ≥ 0, so there the amplification is a bound. For H it is a sample.
        gain = (self.amplification + roughness) * (SAMPLING_MARGIN if equations.smoothed else 1)
        tolerance = goal / gain / 4
        will_refine = 2 * A.noise * gain > goal and gain < math.inf
        first_tolerance = A.noise if will_refine else min(tolerance, 16 * EPSILON) or EPSILON
        Y = labels + self.solve(-A.apply(labels), first_tolerance, _settling(0, keep_signs))
        if largest(Y) == math.inf:
            return labels, smooth(labels), math.inf
        if not will_refine:
            error = (gain + 1) * A.residual(Y, 0 * Y)
            if error <= goal or gain == math.inf:
                return Y, smooth(Y), error if gain < math.inf else math.inf

        residual, smoothing, noise = equations.accurate_residual(Y, tolerance)
        correction = self.solve(residual, tolerance, _settling(Y, keep_signs))
        if largest(correction) == math.inf:
            return Y, smooth(Y), math.inf
        # An error δ in f adds Δδ to the residual, which only the rough part of H⁻¹ amplifies.
        in_f = sum_error(graph.longest_row) * largest(smoothing) + 2 * noise
        error = gain * (A.residual(correction, residual) + noise) + 2 * EPSILON * largest(Y)
        error += (SAMPLING_MARGIN * roughness + 1) * in_f
        return Y + correction, (Y - smoothing) + smooth(correction), error


def amplification(A: Operator, X: Array, B: Array) -> float:
    """The size of A⁻¹B, from a rough solution X; infinite if X is not one.

    If A⁻¹ ≥ 0 and B is the scale, a residual ρ gives AX ≥ (1 − ρ)B, so A⁻¹B ≤ X/(1 − ρ).
    """
    residual = A.residual(X, B)
    return largest(X) / (1 - residual) if residual <= ROUGH else math.inf


def random_amplification(A: Operator, free: Array, solve: Solve) -> float:
    """How far a random residual of one unit moves a solution.

    It is infinite unless the solve goes far enough to be evidence that A is definite.
    """
    B = np.random.default_rng(0).standard_normal(free.shape) * A.scale * free
    tolerance = MISS / math.sqrt(len(B))
    X = solve(B, tolerance / 2)
    return largest(X) if largest((B - A.apply(X)) / A.scale) <= tolerance else math.inf


def _candidates(
    equations: Equations, max_steps: int, factor: bool
) -> Iterator[tuple[str, Map, int]]:
    """Each preconditioner, from the cheapest on, with its name and the steps that it may take.

    The diagonal is enough where every vertex is a few steps from a label or from γ, as in many
    dimensions, and that is where multigrid is dearest. Multigrid is built on Δ_UU + γI, which is
    within a factor μ of H if W ⪰ μD.
    """
    graph, A, U = equations.graph, equations.operator, np.flatnonzero(equations.free)

    def on_all_vertices(inverse: Map) -> Map:
        return lambda R: padded(inverse(R[U]), U, graph.n)

    if not factor:
        yield "jacobi", A.jacobi, min(max_steps, limits.JACOBI_TRIAL_STEPS)
    if factor or graph.bandwidth <= limits.NARROW_BAND:
        with suppress(np.linalg.LinAlgError):
            inverse = band_cholesky(equations.matrix(smoothed=equations.smoothed))
            yield "band", on_all_vertices(inverse), min(max_steps, limits.JACOBI_TRIAL_STEPS)
    if factor:
        yield "jacobi", A.jacobi, min(max_steps, limits.JACOBI_TRIAL_STEPS)
        return
    # SuperLU and pyamg raise these where weak links make the coarsest matrix singular.
    with suppress(RuntimeError, ValueError):
        cycle = on_all_vertices(multigrid(equations.matrix(smoothed=False)))
        # With no labels and γ = 0, H⁻¹ is Δ⁻¹ + W⁻¹. A cycle misses the second term, for which
        # the loops stand in; half of it took the fewest steps on neighbor graphs.
        loops = 2 * (np.maximum(graph.loops, graph.degrees / 16)[:, None] + equations.penalty)
        both: Map = lambda R: cycle(R) + R / loops  # noqa: E731
        yield "multigrid", both if equations.smoothed else cycle, max_steps


def _settling(start: Array | float, keep_signs: bool) -> IsSettled | None:
    if not keep_signs:
        return None
    return lambda X, step: bool((np.abs(step) <= _SETTLED * np.abs(start + X)).all())
