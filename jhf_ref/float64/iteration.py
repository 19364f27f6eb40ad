"""A sparse fit by conjugate gradients: the equations Δf + γY = 0 on U, and their solver.

The joint and the clamped fit share both, with the choice of preconditioner and the error estimate.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest, padded
from jhf_ref.float64.linalg.krylov import (
    IsSettled,
    Map,
    Operator,
    approximate_cholesky,
    conjugate_gradients,
    sparse_lu,
)
from jhf_ref.float64.rounding import EPSILON, MISS, SAMPLING_MARGIN, sum_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import System
from jhf_ref.validation import Array

Solve = Callable[..., Array]  # of a right-hand side, a tolerance and perhaps an `IsSettled`

ROUGH = 0.25  # the residual at which a solve is good enough to measure the size of an inverse
_SETTLED = 1e-6
_MOST_REFINEMENTS = 4


@dataclass(frozen=True, eq=False)
class Equations:
    """The clamped fit's equations, in which f = Y and γ = 0, so that the matrix is Δ_UU.

    `free` marks the unlabeled vertices: in one column, or in one for each column of Y. `penalty`
    is a column of γ in the graph's units. Unknowns have n rows, and are zero where not free.
    """

    graph: ScaledGraph
    free: Array
    penalty: Array

    sums: ClassVar[int] = 1  # whose round-off a product with the matrix has
    margin: ClassVar[int] = 1  # Δ_UU⁻¹ ≥ 0, so a constant right-hand side bounds its norm.

    @classmethod
    def of(cls, system: System, penalty: Array | float = 0.0) -> Self:
        ones = np.ones((len(system.unlabeled), 1))
        return cls(system.graph, system.on_U(ones) > 0, system.on_U((ones.T * penalty).T))

    def fit(self, Y: Array) -> Array:
        return Y

    def smoothing(self, Y: Array) -> Array:
        """Y − f, accurate to its own last digits."""
        return np.zeros_like(Y)

    @cached_property
    def longest_row(self) -> int:
        """The most terms in a sum that counts. A labeled hub's row is never read."""
        return int(np.diff(self.graph.W.indptr).max(initial=0, where=self.free.any(axis=1)))

    @cached_property
    def operator(self) -> Operator:
        """The matrix, by products with W. ΔS is never formed."""
        graph, penalty = self.graph, self.penalty
        held, is_penalized = ~self.free, penalty.any()
        fixed = np.flatnonzero(held) if held.shape[1] == 1 else held
        fit = replace(self).fit  # of a copy, since a cycle would keep the graph alive

        def apply(V: Array) -> Array:
            image = graph.laplacian_times(fit(V))
            if is_penalized:
                image += penalty * V
            image[fixed] = 0
            return image

        scale = (graph.Delta_diagonal + graph.underflow)[:, None] + penalty
        return Operator(apply, scale, self.sums * sum_error(self.longest_row))

    def approximate_inverse(self) -> Map:
        """From an approximate factor of Δ_UU + γI."""
        free = self.free[:, 0]
        rows = self.graph.edges[free]
        leak = rows @ (1.0 - free) + self.penalty[free, 0]
        return self._on_free_vertices(approximate_cholesky(rows[:, free], leak))

    def accurate_residual(self, Y: Array) -> tuple[Array, Array, float]:
        """−(Δf + γY), Y − f, and the round-off of the first in the operator's units.

        That is far below ε. The rounding of Y − f is left out: the residual is that of the f
        returned.
        """
        smoothing = self.smoothing(Y)
        Delta_f = _accurate_laplacian(self.graph, *_two_sum(Y, -smoothing))
        # Each of the two terms is rounded once, and so is their sum.
        terms = (np.abs(Delta_f) + self.penalty * np.abs(Y)) * self.free / self.operator.scale
        noise = 4 * sum_error(self.longest_row) ** 2 * largest(Y) + 2 * EPSILON * largest(terms)
        return -(Delta_f + self.penalty * Y) * self.free, smoothing, noise

    def _on_free_vertices(self, inverse: Map) -> Map:
        U, n = np.flatnonzero(self.free), self.graph.n
        return lambda R: padded(inverse(R.take(U, axis=0)), U, n)


class JointEquations(Equations):
    """The joint fit's equations, in which f = SY, so that the matrix is H = (ΔS)_UU + γI."""

    sums = 3  # one from Δ, and two from S, since a row of |Δ| sums to twice its diagonal
    margin = SAMPLING_MARGIN

    def fit(self, Y: Array) -> Array:
        return self.graph.smooth(Y)

    def smoothing(self, Y: Array) -> Array:
        return np.asarray(_accurate_laplacian(self.graph, Y, 0 * Y) / self.graph.degrees[:, None])

    @cached_property
    def longest_row(self) -> int:
        return self.graph.longest_row

    def approximate_inverse(self) -> Map:
        """Δ_UU + γI is within a factor μ of H if W ⪰ μD.

        With no labels and γ = 0, H⁻¹ is Δ⁻¹ + W⁻¹. The loops stand in for W in the second term;
        half of it took the fewest steps on neighbor graphs.
        """
        graph, inverse = self.graph, super().approximate_inverse()
        loops = 2 * (np.maximum(graph.loops, graph.degrees / 16)[:, None] + self.penalty)
        return lambda R: inverse(R) + R / loops

    def can_be_factored(self) -> bool:
        """Whether H and its factor stay small, which takes no large hub and no wide separator.

        A level of the breadth-first order is a separator, and so is an edge from each cycle.
        """
        graph = self.graph
        width = min(graph.bandwidth, int(np.count_nonzero(graph.edges.data)) // 2 - graph.n + 1)
        entries = max((np.diff(graph.W.indptr) ** 2.0).sum(), graph.n * min(width, 100))
        return bool(width <= limits.WIDEST_SEPARATOR and entries <= limits.MOST_FILL)

    def exact_inverse(self) -> Map:
        """From H = Δ_UU + γI − Δ_U·D⁻¹Δ_·U, which has an entry for each walk of two steps."""
        graph, U = self.graph, np.flatnonzero(self.free)
        Delta_U = (sparse.diags_array(graph.Delta_diagonal, format="csr") - graph.edges)[U]
        half = Delta_U @ sparse.diags_array(graph.degrees**-0.5)
        H = Delta_U[:, U] + sparse.diags_array(self.penalty[U, 0]) - half @ half.T
        return self._on_free_vertices(sparse_lu(H))


def _accurate_laplacian(graph: ScaledGraph, high: Array, low: Array) -> Array:
    """Δ(high + low), whose row i is Σ w_ij(v_i − v_j), in twice the working precision.

    Each term is split exactly into a rounded part and an error. The rounded parts of a row are put
    on a grid so coarse that their sum is exact. What is left is under 4(m + 1)ε‖v‖Δ_ii in a row of
    m terms, so summing it errs by under 4·sum_error(m)²‖v‖Δ_ii.

    References
    ----------
    The transformations are those of Ogita, Rump and Oishi, "Accurate Sum and Dot Product" (2005),
    as documented at https://docs.rs/accurate.
    """
    edges, product = graph.edges, np.empty(high.shape)
    grids = np.ldexp(1.0, np.frexp(4 * largest(high) * graph.Delta_diagonal)[1])
    rows = max(1, limits.CACHED_ENTRIES * graph.n // edges.nnz)
    for start in range(0, graph.n, rows):
        span, ends = slice(start, start + rows), edges.indptr[start : start + rows + 1]
        w, j = edges.data[ends[0] : ends[-1]], edges.indices[ends[0] : ends[-1]].astype(np.intp)
        counts, firsts = np.diff(ends), ends[:-1] - ends[0]
        grid, (w_high, w_low) = grids[span].repeat(counts), _halves(w)
        for column, v, v_low in zip(product.T, high.T, low.T, strict=True):
            step, step_error = _two_sum(v[span].repeat(counts), -v[j])
            step_error += v_low[span].repeat(counts) - v_low[j]
            term, (s_high, s_low) = w * step, _halves(step)
            error = w_high * s_high - term + w_high * s_low + w_low * s_high + w_low * s_low
            coarse = (grid + term) - grid
            rest = (term - coarse) + (error + w * step_error)
            column[span] = np.add.reduceat(coarse, firsts) + np.add.reduceat(rest, firsts)
    return product


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded a + b and its exact error, by Knuth's algorithm."""
    total = a + b
    b_rounded = total - a
    return total, (a - (total - b_rounded)) + (b - b_rounded)


def _halves(a: Array) -> tuple[Array, Array]:
    """Two numbers of 26 bits that sum to a, by Veltkamp's splitting. Products of such are exact."""
    shifted = (2.0**27 + 1) * a
    high = shifted - (shifted - a)
    return high, a - high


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

    @classmethod
    def measured(cls, equations: Equations, name: str, solve: Solve) -> "Solver":
        A = equations.operator
        ones = A.scale * equations.free
        return cls(equations, name, solve, inverse_norm(A, solve(ones, ROUGH / 2), ones))

    @classmethod
    def chosen(cls, equations: Equations, factor_steps: int) -> "Solver":
        """Conjugate gradients with the diagonal, if that is quick, or with an approximate factor.

        The diagonal is enough where every vertex is a few steps from a label or from γ, as in many
        dimensions, and that is where a factor is dearest. A solve with the factor is given up
        after `factor_steps`.
        """
        A, is_penalized = equations.operator, equations.penalty.any()
        max_steps = limits.step_limit(equations.graph.n, equations.graph.W.nnz)
        iterate = partial(conjugate_gradients, A, precondition=A.jacobi, max_steps=max_steps)
        if is_penalized or _may_be_near_labels(equations):
            ones = A.scale * equations.free
            X = iterate(ones, ROUGH / 2, max_steps=min(max_steps, limits.JACOBI_TRIAL_STEPS))
            if (norm := inverse_norm(A, X, ones)) < math.inf:
                precondition = A.jacobi if is_penalized else _with_slowest_mode(A, X)
                return cls(equations, "jacobi", partial(iterate, precondition=precondition), norm)
        iterate = partial(iterate, max_steps=min(max_steps, factor_steps))
        try:
            solve = partial(iterate, precondition=equations.approximate_inverse())
        except ValueError:  # The weights span more than the range of float64.
            return cls.measured(equations, "jacobi", iterate)
        return cls.measured(equations, "approximate_cholesky", solve)

    def extend(
        self, labels: Array, rough_norm: float, goal: float, *, keep_signs: bool = False
    ) -> tuple[Array, Array, float]:
        """Y, f and the error of either, given Y's values off the free vertices.

        The error is at most ‖A⁻¹·diag(s)‖∞ times the residual, and `rough_norm` is that norm on
        vectors that oscillate. If the error is past `goal`, iterative refinement follows. With
        `keep_signs` the iteration goes on until even the tiniest entries stop changing, since far
        from all labels a classifier reads them.
        """
        equations, A, smooth = self.equations, self.equations.operator, self.equations.fit
        gain = (self.inverse_norm + rough_norm) * equations.margin
        tolerance = goal / gain / 2
        will_refine = 2 * A.noise * gain > goal and gain < math.inf
        first_tolerance = A.noise if will_refine else min(tolerance, 16 * EPSILON) or EPSILON
        Y = labels + self.solve(-A.apply(labels), first_tolerance, _settling(0, keep_signs))
        if largest(Y) == math.inf:
            return labels, smooth(labels), math.inf
        if gain == math.inf:
            return Y, smooth(Y), math.inf
        f, error = smooth(Y), (gain + 1) * A.residual(Y, 0 * Y)
        for _ in range(_MOST_REFINEMENTS):
            if error <= goal:
                break
            residual, smoothing, noise = equations.accurate_residual(Y)
            correction = self.solve(residual, tolerance, _settling(Y, keep_signs))
            refined = gain * (A.residual(correction, residual) + noise) + 2 * EPSILON * largest(Y)
            # An error δ in f adds Δδ to the residual, which only the rough part of H⁻¹ amplifies.
            in_f = sum_error(equations.longest_row) * largest(smoothing) + 2 * noise
            refined += (SAMPLING_MARGIN * rough_norm + 1) * in_f
            is_stalled = not refined < error / 4
            if refined < error:
                Y, f, error = Y + correction, (Y - smoothing) + smooth(correction), refined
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


def _may_be_near_labels(equations: Equations) -> bool:
    """False of a thin graph, and of a long one with few labels, where the diagonal is no use."""
    graph = equations.graph
    is_long = graph.n > limits.JACOBI_TRIAL_STEPS * graph.bandwidth
    has_few_labels = graph.n > limits.JACOBI_TRIAL_STEPS**2 * np.count_nonzero(~equations.free)
    return graph.edges.nnz > limits.THIN_ROWS * graph.n and not (is_long and has_few_labels)


def _with_slowest_mode(A: Operator, x: Array) -> Map:
    """The diagonal preconditioner plus xxᵀ/xᵀAx, where x is near the lowest eigenvector."""
    x = x / largest(x)
    scaled = x[:, 0] / (x * A.apply(x)).sum()
    return lambda R: A.jacobi(R) + x * np.einsum("i,ij->j", scaled, R)


def _settling(start: Array | float, keep_signs: bool) -> IsSettled | None:
    if not keep_signs:
        return None
    return lambda X, step: bool((np.abs(step) <= _SETTLED * np.abs(start + X)).all())
