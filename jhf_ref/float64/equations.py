"""The equations Δf + γY = 0 on U of a sparse graph, which the joint and the clamped fit share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.accurate import AccurateLaplacian, two_sum
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.fill import Fill, step_time
from jhf_ref.float64.linalg.krylov import Map, Operator
from jhf_ref.float64.linalg.preconditioners import sparse_lu
from jhf_ref.float64.linalg.wide import Wide, wide_product
from jhf_ref.float64.rounding import EPSILON, SAMPLING_MARGIN, sum_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import System
from jhf_ref.float64.two_steps import TwoSteps
from jhf_ref.threads import computed_once
from jhf_ref.validation import Array, Weights

_Laplacian = Callable[[Array, Array | float], Array]  # Δ times the sum of a high and a low part
_Approximation = Callable[[Weights, Array], Map]  # of an inverse, from the edges and the leak


@dataclass(frozen=True, eq=False)
class Equations:
    """The clamped fit's equations, in which f = Y and γ = 0, so that the matrix is Δ_UU.

    `free` marks the unlabeled vertices: in one column, or in one for each column of Y. `penalty`
    is a column of γ in the graph's units. Unknowns have n rows, and are zero where not free.
    """

    graph: ScaledGraph
    free: Array
    penalty: Array

    reach: ClassVar[int] = 1  # how many hops apart the unknowns of one equation are
    sums: ClassVar[int] = 1  # whose round-off a product with the matrix has
    margin: ClassVar[int] = 1  # Δ_UU⁻¹ ≥ 0, so a constant right-hand side bounds its norm.

    @classmethod
    def of(cls, system: System, penalty: Array | float = 0.0) -> Self:
        ones = np.ones((len(system.unlabeled), 1))
        return cls(system.graph, system.on_U(ones) > 0, system.on_U((ones.T * penalty).T))

    def part(self, vertices: Array, free: Array) -> Self:
        """The equations at the `free` ones of some `vertices`, which include all in their reach."""
        if len(vertices) == self.graph.n and np.array_equal(free, self.free[:, 0]):
            return self  # with any factor that it has
        return type(self)(self.graph.part(vertices), free[:, None], self.penalty[vertices])

    def fit(self, Y: Array) -> Array:
        return Y

    def outflow(self, Y: Array) -> Array:
        """Δf, with a round-off in proportion to `term_sizes`."""
        return self.graph.laplacian_times(Y)

    def term_sizes(self, sizes: Array) -> Array:
        """For each row of Δf, the sum of its terms' sizes, given those of Y's rows."""
        return np.asarray(self.graph.Delta_diagonal[:, None] * sizes + self.graph.edges @ sizes)

    def inflow(self, rows: Array, Y: Wide) -> Wide:
        """−Δf at `rows`, for a Y that is 0 there."""
        return wide_product(self.graph.edges[rows], Y)

    def accurate_fit(self, Y: Array, laplacian: _Laplacian) -> tuple[Array, Array]:
        """Y − f, accurate to its own last digits, and Δf."""
        return np.zeros((1, 1)), laplacian(Y, 0.0)

    @property
    def loses_terms(self) -> bool:
        """Whether one underflows to 0, as it may at a scale that has room for a huge γ."""
        return bool(self.graph.W.data.min() * self.graph.scale == 0)

    @cached_property
    def longest_row(self) -> int:
        """The most terms in a sum that counts. A labeled hub's row is never read."""
        return int(np.diff(self.graph.W.indptr).max(initial=0, where=self.free.any(axis=1)))

    @cached_property
    def scale(self) -> Array:
        """The size of each row's entries, as a column."""
        diagonal = self.graph.Delta_diagonal + self.graph.underflow
        return np.asarray(diagonal[:, None] + self.penalty)

    @cached_property
    def operator(self) -> Operator:
        """The matrix, by products with W. ΔS is never formed."""
        graph = self.graph
        penalty = self.penalty
        held = ~self.free
        is_penalized = penalty.any()
        fixed = np.flatnonzero(held) if held.shape[1] == 1 else held
        fit = replace(self).fit  # of a copy, since a cycle would keep the graph alive

        def apply(V: Array) -> Array:
            image = graph.laplacian_times(fit(V))
            if is_penalized:
                image += penalty * V
            image[fixed] = 0
            return image

        return Operator(apply, self.scale, self.sums * sum_error(self.longest_row))

    def rows(self) -> Weights:
        """The free rows of the matrix that takes Y to Δf. Each sums to 0."""
        diagonal = sparse.diags_array(self.graph.Delta_diagonal, format="csr")
        return (diagonal - self.graph.edges)[np.flatnonzero(self.free)]

    def matrix(self) -> Weights:
        """The matrix on the free vertices."""
        U = np.flatnonzero(self.free)
        return self.rows()[:, U] + sparse.diags_array(self.penalty[U, 0])

    @computed_once
    def fill(self) -> Fill:
        """Of an exact factor. A held vertex joins no others unless an equation reaches past it."""
        W = self.graph.W
        if self.reach == 1:
            U = np.flatnonzero(self.free)
            W = W[U][:, U]
        return Fill.of(W, symmetric=self.graph.is_symmetric, reach=self.reach)

    def factor_steps(self, columns: int) -> float:
        """How many steps of an iteration on so many columns take as long as an exact factor."""
        return self.fill.time(2 * columns) / (columns * self.reach * step_time(self.graph.W))

    def is_worth_factoring(self, columns: int) -> bool:
        """Whether an exact factor is quicker than an approximate one."""
        steps = limits.APPROXIMATE_STEPS * (1 + 1 / columns)
        return self.reach * self.factor_steps(columns) <= steps

    def can_be_factored(self) -> bool:
        """Whether an exact factor is bearable as a last resort."""
        fits = self.fill.entries <= limits.MOST_FILL * limits.MOST_FILL_MULTIPLE
        return fits and self.fill.factoring <= limits.LONGEST_FACTORING

    @computed_once
    def exact_inverse(self) -> Map:
        """From a factor. `LinAlgError` if its pivots show that the matrix is not definite."""
        return self.on_free_vertices(sparse_lu(self.matrix(), check_signs=self.reach > 1))

    def approximate_inverse(self, approximation: _Approximation) -> Map:
        """Of Δ_UU + γI."""
        free = self.free[:, 0]
        rows = self.graph.edges[free]
        leak = rows @ (1.0 - free) + self.penalty[free, 0]
        return self.on_free_vertices(approximation(rows[:, free], leak))

    def accurate_residual(self, Y: Array, allowed: float = 0.0) -> tuple[Array, Array, float]:
        """−(Δf + γY), Y − f, and the round-off of the first in the operator's units.

        That is far below ε, and is found more quickly if as much as `allowed` will do. The rounding
        of Y − f is left out: the residual is that of the f returned.
        """
        size = largest(Y)
        share = allowed / size if size else math.inf
        noise = AccurateLaplacian.noise(self.longest_row, share) * size
        laplacian = partial(self._accurate_laplacian.times, allowed=share)
        smoothing, image = self.accurate_fit(Y, laplacian)
        # Each of the two terms is rounded once, and so is their sum.
        terms = np.abs(image)
        if self.penalty.any():
            terms += self.penalty * np.abs(Y)
            image += self.penalty * Y
        terms *= self.free / self.scale
        image *= -1.0 * self.free
        return image, smoothing, noise + 2 * EPSILON * largest(terms)

    @cached_property
    def _accurate_laplacian(self) -> AccurateLaplacian:
        return AccurateLaplacian(self.graph.edges, self.graph.Delta_diagonal)

    def on_free_vertices(self, inverse: Map) -> Map:
        U = np.flatnonzero(self.free)
        held = np.flatnonzero(~self.free)
        place = np.cumsum(self.free) - 1

        def solve(R: Array) -> Array:
            # Gathering rows is three times as fast as scattering them.
            X: Array = inverse(R.take(U, axis=0)).take(place, axis=0)
            X[held] = 0
            return X

        return solve


class JointEquations(Equations):
    """The joint fit's equations, in which f = SY, so that the matrix is H = (ΔS)_UU + γI."""

    reach = 2
    sums = 3  # one from Δ, and two from S, since a row of |Δ| sums to twice its diagonal
    margin = SAMPLING_MARGIN

    def fit(self, Y: Array) -> Array:
        return self.graph.smooth(Y)

    def accurate_fit(self, Y: Array, laplacian: _Laplacian) -> tuple[Array, Array]:
        smoothing = laplacian(Y, 0.0) / self.graph.degrees[:, None]
        return smoothing, laplacian(*two_sum(Y, -smoothing))

    def outflow(self, Y: Array) -> Array:
        return self.K.times(Y)

    def term_sizes(self, sizes: Array) -> Array:
        return self.K.term_sizes(sizes)

    def inflow(self, rows: Array, Y: Wide) -> Wide:
        return self.K.inflow(rows, Y)

    @property
    def loses_terms(self) -> bool:
        return super().loses_terms or self.K.underflows

    @cached_property
    def K(self) -> TwoSteps:
        return TwoSteps.of(self.graph)

    @cached_property
    def longest_row(self) -> int:
        return self.graph.longest_row

    def approximate_inverse(self, approximation: _Approximation) -> Map:
        """Δ_UU + γI is within a factor μ of H if W ⪰ μD.

        With no labels and γ = 0, H⁻¹ is Δ⁻¹ + W⁻¹. The loops stand in for W in the second term.
        """
        graph = self.graph
        inverse = super().approximate_inverse(approximation)
        loops = np.maximum(graph.loops, graph.degrees / 16)[:, None] + self.penalty
        return lambda R: inverse(R) + R / loops

    def rows(self) -> Weights:
        return self.K.rows(np.flatnonzero(self.free))
