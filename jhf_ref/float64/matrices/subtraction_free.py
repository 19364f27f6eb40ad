"""The paper's matrices that need no subtraction, and so are accurate on every graph."""

from functools import cached_property

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.estimators import warn_if_inaccurate
from jhf_ref.float64.harmonic import RANGE, elimination_error, factor_interior
from jhf_ref.float64.linalg.arrays import laplacian
from jhf_ref.float64.linalg.gth import Elimination
from jhf_ref.float64.system import System
from jhf_ref.problem import Problem
from jhf_ref.validation import Array


class SubtractionFreeQuantities:
    """Sections 2 to 4. Private blocks are in the graph's scaled units, public ones are not."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._system = problem, System.on(problem, np.arange(problem.n))
        self._graph, self._L, self._U = self._system.graph, problem.labeled, problem.unlabeled
        self._W_LL = self._graph.block(self._L, self._L)
        self._W_UL = self._graph.block(self._U, self._L)
        self.W: Array = problem.W.copy()
        self.Y_L = problem.shaped_like_y(problem.Y_L)

    @cached_property
    def D(self) -> Array:
        return np.diag(self._graph.degrees / self._graph.scale)

    @cached_property
    def Delta(self) -> Array:
        return laplacian(self.W)

    @cached_property
    def S(self) -> Array:
        return _stochastic(self.W * self._graph.scale)

    @cached_property
    def D_tilde_LL(self) -> Array:
        return self._row_sums(self._L, self._L)

    @cached_property
    def D_tilde_LU(self) -> Array:
        return self._row_sums(self._L, self._U)

    @cached_property
    def D_tilde_UL(self) -> Array:
        return self._row_sums(self._U, self._L)

    @cached_property
    def D_tilde_UU(self) -> Array:
        return self._row_sums(self._U, self._U)

    @cached_property
    def Delta_tilde_LL(self) -> Array:
        return laplacian(self._W_LL) / self._graph.scale

    @cached_property
    def S_tilde_LL(self) -> Array:
        return _stochastic(self._W_LL)

    @cached_property
    def S_tilde_UL(self) -> Array:
        return _stochastic(self._W_UL)

    @cached_property
    def Q_L(self) -> Array:
        return np.diag(self._W_LL.sum(axis=1) / self._graph.degrees[self._L])

    @cached_property
    def Q_U(self) -> Array:
        W_UU = self._graph.block(self._U, self._U)
        return np.diag(W_UU.sum(axis=1) / self._graph.degrees[self._U])

    @cached_property
    def W_LUL(self) -> Array:
        return self._W_LUL / self._graph.scale

    @cached_property
    def Delta_LUL(self) -> Array:
        return laplacian(self._W_LUL) / self._graph.scale

    @cached_property
    def S_LUL(self) -> Array:
        return _stochastic(self._W_LUL)

    @cached_property
    def W_semi_LL(self) -> Array:
        return np.asarray((self._W_LL + self._W_LUL) / self._graph.scale)

    @cached_property
    def Delta_star_LL(self) -> Array:
        return laplacian(self._W_LL + self._W_LUL) / self._graph.scale

    @cached_property
    def M_LL(self) -> Array:
        return np.asarray((self._W_LL + self._W_LUL) / self._graph.degrees[self._L, None])

    @cached_property
    def semi_supervised_boundary(self) -> Array:
        return np.asarray(self.M_LL @ self.Y_L)

    @cached_property
    def extension_UL(self) -> Array:
        return self._interior.solve(self._W_UL)

    @cached_property
    def P(self) -> Array:
        return self._interior.solve(np.diag(self._W_UL.sum(axis=1)))

    def harmonic(self, f_L: Array) -> Array:
        """The harmonic function with boundary `f_L`, in vertex order."""
        f = np.empty((self._problem.n, *np.shape(f_L)[1:]))
        f[self._L], f[self._U] = f_L, self.extension_UL @ f_L
        return f

    @cached_property
    def _W_LUL(self) -> Array:
        half = self._interior.forward(self._W_UL)
        return np.asarray(half.T @ half)

    @cached_property
    def _interior(self) -> Elimination:
        self._need_labels_everywhere("Δ_UU")
        factor = factor_interior(self._system, self._W_UL)
        warn_if_inaccurate("Δ_UU⁻¹", elimination_error(self._system, factor.pivots), 1.0, RANGE)
        return factor

    def _need_labels_everywhere(self, matrix: str) -> None:
        if self._problem.unreachable.any():
            vertex = self._problem.unreachable.argmax()
            raise NotUniqueError(f"{matrix} is singular: vertex {vertex}'s component has no label")

    def _row_sums(self, rows: Array, columns: Array) -> Array:
        return np.diag(self.W[np.ix_(rows, columns)].sum(axis=1))


def _stochastic(weights: Array) -> Array:
    """Each row over its sum; a zero row stays zero, as in Remark 4."""
    sums = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(sums > 0, sums, 1.0))
