"""A sparse fit by a factor or by conjugate gradients: which is quicker, and the error estimate."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.equations import Equations
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map, Operator, conjugate_gradients
from jhf_ref.float64.linalg.preconditioners import (
    approximate_cholesky,
    keeps_digits,
    strongest_forest,
)
from jhf_ref.float64.rounding import EPSILON, MISS, SAMPLING_MARGIN, sum_error
from jhf_ref.float64.system import NEAR_UNDERFLOW
from jhf_ref.validation import Array

Solve = Callable[..., Array]  # of a right-hand side and a tolerance

ROUGH = 0.25  # the residual at which a solve is good enough to measure the size of an inverse
_MOST_REFINEMENTS = 4
_ROUGH_SOLVES = 5  # A whole solve takes as long as so many rough ones.
_EXACT = 2.0**-14  # A factor whose round-off leaves less of a residual needs no iteration.
_FEW_COLUMNS = 3  # For these the trial of the diagonal costs no more than predicting the fill.


@dataclass(frozen=True)
class Solver:
    """A way to solve `equations`, and an estimate of ‖A⁻¹·diag(s)‖∞ on smooth vectors.

    A is their matrix, and s its scale. At γ = 0 that norm is the longest that a random walk takes
    to reach a label, on average.
    """

    equations: Equations
    name: str
    solve: Solve
    inverse_norm: float
    is_direct: bool = False

    @classmethod
    def measured(cls, equations: Equations, name: str, solve: Solve) -> "Solver":
        A = equations.operator
        ones = A.scale * equations.free
        return cls(equations, name, solve, inverse_norm(A, solve(ones, ROUGH / 2), ones))

    @classmethod
    def chosen(
        cls, equations: Equations, columns: int = 1, has_fallback: Callable[[], bool] = lambda: True
    ) -> "Solver":
        """The quickest for so many columns: the diagonal, an exact factor or an approximate one.

        The diagonal is enough where every vertex is a few steps from a label or from γ, as in many
        dimensions, and that is where a factor is dearest. If the weights there are uneven, a forest
        is. A solve with the approximate factor is given up early if the caller `has_fallback`,
        which is asked only then.
        """
        A = equations.operator
        is_penalized = equations.penalty.any()
        max_steps = limits.step_limit(equations.graph.n, equations.graph.W.nnz)
        iterate = partial(conjugate_gradients, A, precondition=A.jacobi, max_steps=max_steps)
        trial_steps = min(max_steps, _trial_steps(equations, columns))
        if trial_steps:
            ones = A.scale * equations.free
            X = iterate(ones, ROUGH / 2, max_steps=trial_steps)
            norm = inverse_norm(A, X, ones)
            if norm < math.inf:
                precondition = A.jacobi if is_penalized else _with_slowest_mode(A, X)
                return cls(equations, "jacobi", partial(iterate, precondition=precondition), norm)
        if equations.is_worth_factoring(columns):
            with suppress(np.linalg.LinAlgError):
                inverse = equations.exact_inverse
                factored = cls.measured(equations, "sparse_lu", lambda B, _: inverse(B))
                if A.noise * factored.inverse_norm <= _EXACT:
                    return replace(factored, is_direct=True)
        if columns > limits.FEW_COLUMNS:  # For fewer, the approximate factor is as quick.
            with suppress(np.linalg.LinAlgError):
                forest = equations.approximate_inverse(strongest_forest)
                solve = partial(iterate, precondition=forest)
                trial = partial(solve, max_steps=limits.FOREST_TRIAL_STEPS)
                tried = cls.measured(equations, "forest", trial)
                if tried.inverse_norm < math.inf:
                    return replace(tried, solve=solve)
        if has_fallback():
            iterate = partial(iterate, max_steps=min(max_steps, limits.FACTOR_STEPS))
        try:
            inverse = equations.approximate_inverse(approximate_cholesky)
        except ValueError:  # The weights span more than the range of float64.
            return cls.measured(equations, "jacobi", iterate)
        return cls.measured(
            equations, "approximate_cholesky", partial(iterate, precondition=inverse)
        )

    def least_resolved(self, rough_norm: float) -> float:
        """The size down to which each entry of a solution has its leading digits, if any."""
        if not (self.is_direct and keeps_digits(self.inverse_norm + rough_norm)):
            return math.inf
        # An entry is multiplied by weights and by their ratios, which must not underflow either.
        scale = self.equations.scale[self.equations.free]
        return float(NEAR_UNDERFLOW * max(scale.max(), 1) / scale.min())

    def extend(self, labels: Array, rough_norm: float, goal: float) -> tuple[Array, Array, float]:
        """Y, f and the error of either, given Y's values off the free vertices.

        The error is at most ‖A⁻¹·diag(s)‖∞ times the residual, and `rough_norm` is that norm on
        vectors that oscillate. If the error is past `goal`, iterative refinement follows.
        """
        blocks = self._blocks(*labels.shape)
        if len(blocks) == 1:
            return self._extend_block(labels, rough_norm, goal)
        Y = np.empty(labels.shape)
        f = Y if self.equations.reach == 1 else np.empty(labels.shape)

        def solve(block: slice) -> float:
            own = np.ascontiguousarray(labels[:, block])
            Y[:, block], f[:, block], error = self._extend_block(own, rough_norm, goal)
            return error

        errors = limits.each_block(solve, blocks, labels.size)
        return Y, f, largest(np.array(errors))

    def solve_in_blocks(self, B: Array, tolerance: float) -> Array:
        """`solve`, for any number of columns."""
        blocks = self._blocks(*B.shape)

        def solve(block: slice) -> Array:
            return self.solve(np.ascontiguousarray(B[:, block]), tolerance)

        return np.hstack(limits.each_block(solve, blocks, B.size))

    def _blocks(self, n: int, k: int) -> list[slice]:
        # NumPy and SciPy are slow on rows of a few entries.
        is_singly = k <= limits.FEW_COLUMNS and not self.is_direct
        return [slice(j, j + 1) for j in range(k)] if is_singly else limits.column_blocks(n, k)

    def _extend_block(
        self, labels: Array, rough_norm: float, goal: float
    ) -> tuple[Array, Array, float]:
        equations = self.equations
        A = self.equations.operator
        smooth = self.equations.fit
        gain = (self.inverse_norm + rough_norm) * equations.margin
        tolerance = goal / gain / 2
        will_refine = 2 * A.noise * gain > goal and gain < math.inf
        attainable = max(16 * EPSILON, A.noise / 16)
        first_tolerance = A.noise if will_refine else min(tolerance, attainable) or EPSILON
        Y = labels + self.solve(-A.apply(labels), first_tolerance)
        if largest(Y) == math.inf:
            return labels, smooth(labels), math.inf
        if gain == math.inf:
            return Y, smooth(Y), math.inf
        f = smooth(Y)
        error = (gain + 1) * A.residual(Y, 0 * Y)
        for _ in range(_MOST_REFINEMENTS):
            if error <= goal:
                break
            residual, smoothing, noise = equations.accurate_residual(Y, tolerance / 8)
            correction = self.solve(residual, tolerance)
            refined = gain * (A.residual(correction, residual) + noise) + 2 * EPSILON * largest(Y)
            # An error δ in f adds Δδ to the residual, which only the rough part of H⁻¹ amplifies.
            in_f = sum_error(equations.longest_row) * largest(smoothing) + 2 * noise
            refined += (SAMPLING_MARGIN * rough_norm + 1) * in_f
            is_stalled = not refined < error / 4
            if refined < error:
                f = (Y - smoothing) + smooth(correction)
                Y = Y + correction
                error = refined
            if is_stalled:
                break
        return Y, f, error


def inverse_norm(A: Operator, X: Array, B: Array) -> float:
    """The size of A⁻¹B, from a rough solution X; infinite if X is not one.

    If A⁻¹ ≥ 0 and B is the scale, a residual ρ gives AX ≥ (1 − ρ)B, so A⁻¹B ≤ X/(1 − ρ).
    """
    residual = A.residual(X, B)
    return largest(X) / (1 - residual) if residual <= ROUGH else math.inf


def sampled_inverse_norm(A: Operator, free: Array, solve: Solve) -> float:
    """An estimate of ‖A⁻¹·diag(s)‖∞ for the scale s, from a random right-hand side.

    It is infinite unless the solve goes far enough to be evidence that A is definite.
    """
    B = np.random.default_rng(0).standard_normal(free.shape) * A.scale * free
    tolerance = MISS / math.sqrt(len(B))
    X = solve(B, tolerance / 2)
    return largest(X) if largest((B - A.apply(X)) / A.scale) <= tolerance else math.inf


def diagonal_steps(equations: Equations, columns: int) -> float:
    """The steps within which the diagonal must finish a rough solve, to beat a factor."""
    return equations.factor_steps(columns) / _ROUGH_SOLVES


def _trial_steps(equations: Equations, columns: int) -> int:
    """The same, where that is worth trying and the fill worth predicting."""
    graph = equations.graph
    if columns <= _FEW_COLUMNS:
        if not (equations.penalty.any() or _may_be_near_labels(equations)):
            return 0
        if graph.edges.nnz > limits.THIN_ROWS * graph.n:
            return limits.JACOBI_TRIAL_STEPS
    return int(min(limits.JACOBI_TRIAL_STEPS, diagonal_steps(equations, columns)))


def _may_be_near_labels(equations: Equations) -> bool:
    """False where the diagonal is no use: on a thin graph, and on a long one with few labels."""
    graph = equations.graph
    has_hub = equations.longest_row > limits.HUB_SHARE * graph.n
    is_thin = graph.edges.nnz <= limits.THIN_ROWS * graph.n and not has_hub
    U = np.flatnonzero(equations.free)
    bandwidth = (U - graph.W.indices[graph.W.indptr[U]]).max(initial=0)
    is_long = graph.n > limits.JACOBI_TRIAL_STEPS * bandwidth
    has_few_labels = graph.n > limits.JACOBI_TRIAL_STEPS**2 * np.count_nonzero(~equations.free)
    return not is_thin and not (is_long and has_few_labels)


def _with_slowest_mode(A: Operator, x: Array) -> Map:
    """The diagonal preconditioner plus xxᵀ/xᵀAx, where x is near the lowest eigenvector."""
    x = x / largest(x)
    scaled = x[:, 0] / (x * A.apply(x)).sum()
    return lambda R: A.jacobi(R) + x * np.einsum("i,ij->j", scaled, R)
