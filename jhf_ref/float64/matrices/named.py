"""The paper's named quantities in float64, for checking its claims and other implementations."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.estimators import absolute, unless_too_wide, warn_if_inaccurate
from jhf_ref.float64.harmonic import (
    RANGE,
    elimination_error,
    factor_interior,
    solve_clamped,
    solve_supervised,
)
from jhf_ref.float64.joint.cholesky import delta_s
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.limits import MAX_QUANTITIES_VERTICES
from jhf_ref.float64.linalg.arrays import laplacian, largest
from jhf_ref.float64.linalg.gth import Elimination
from jhf_ref.float64.matrices.cancelling import CancellingQuantities, spread
from jhf_ref.float64.system import Solution, SolverOptions, System
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, checked_finite_gamma, refuse_past, vertex_count

# The quantities whose terms cancel. An error counts beside the value's own size, and beside that of
# the matrix named here.
_CANCELLING = {
    **dict.fromkeys(("C_gamma", "W_inverse_UU_gamma", "Delta_inverse_UU_gamma"), None),
    **dict.fromkeys(("Gamma_LL", "Gamma_LL_gamma", "A"), "I"),
    **dict.fromkeys(("W_star_LL", "W_star_LL_gamma"), "W"),
    **dict.fromkeys(("joint_boundary", "harmonic_part", "supervised_part"), "Y_L"),
    "Delta_star_LL_gamma": "Delta",
}


def quantities(W: Any, y: Any, gamma: float = 0.0) -> "Quantities":
    """The paper's matrices and fits on one graph, each computed when first read.

    An axis over all vertices is in the caller's order, and one over L or U in increasing order.

    Parameters
    ----------
    W, y
        As in `joint_harmonic`. A sparse W is made dense.
    gamma : float
        A finite γ.

    Returns
    -------
    Quantities
        Its attributes are named as in `jhf_ref.paper.Paper`; docs/api.md lists them.

    Raises
    ------
    InvalidInputError, TooLargeError
        As `joint_harmonic` does.
    NotUniqueError
        On reading a quantity whose formula inverts a singular matrix.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.quantities([[1, 1], [1, 3]], [1, None]).S
    array([[0.5 , 0.5 ],
           [0.25, 0.75]])
    """
    refuse_past(vertex_count(W), MAX_QUANTITIES_VERTICES, "vertices", "use the estimators")
    gamma = checked_finite_gamma(gamma)
    return Quantities(Problem.of(W, y).dense, gamma)


class Quantities:
    """The attributes are named as in `jhf_ref.paper.Paper`, which has their formulas.

    The matrices of sections 2 to 4 need no subtraction, and so are accurate on every graph. Private
    blocks are in the graph's scaled units, and public ones are not.
    """

    # These involve cancellation.
    C_gamma: Array
    W_inverse_UU_gamma: Array
    Delta_inverse_UU_gamma: Array
    Gamma_LL: Array
    Gamma_LL_gamma: Array
    A: Array
    W_star_LL: Array
    W_star_LL_gamma: Array
    joint_boundary: Array
    harmonic_part: Array
    supervised_part: Array
    Delta_star_LL_gamma: Array

    def __init__(self, problem: Problem, gamma: float) -> None:
        self._gamma = gamma
        # Each quantity is computed when first read, and by then the caller may have edited W.
        self._problem = replace(problem, W=problem.W.copy())
        self._system = System.on(self._problem, np.arange(problem.n))
        self._graph = self._system.graph
        self._L = problem.labeled
        self._U = problem.unlabeled
        self._W_LL = self._graph.block(self._L, self._L)
        self._W_UL = self._graph.block(self._U, self._L)
        self.W: Array = self._problem.W.copy()
        self.Y_L = problem.shaped_like_y(problem.Y_L)

    if not TYPE_CHECKING:  # Type checkers would admit any name. They read the list above.

        def __getattr__(self, name: str) -> Array:
            if name not in _CANCELLING:
                raise AttributeError(f"the paper has no quantity named {name!r}")
            vars(self)[name] = self._settled(name, _CANCELLING[name], attrgetter(name))
            return np.asarray(vars(self)[name])

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *_CANCELLING}]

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
        f[self._L] = f_L
        f[self._U] = self.extension_UL @ f_L
        return f

    @cached_property
    def f(self) -> Array:
        return self._fitted("f", self._joint)

    @cached_property
    def Y_hat_U(self) -> Array:
        Y = self._joint.Y * self._system.units
        error = absolute(self._joint.Y_error, self._problem)
        warn_if_inaccurate("Y_hat_U", error, largest(Y), self._joint.cause)
        return self._problem.shaped_like_y(Y[self._U])

    @cached_property
    def f_clamped(self) -> Array:
        self._need_labels_everywhere("Δ_UU")
        return self._fitted("f_clamped", solve_clamped(self._system))

    @cached_property
    def f_tilde(self) -> Array:
        return np.nan_to_num(self._fitted("f_tilde", solve_supervised(self._system)))

    @cached_property
    def f_infinity(self) -> Array:
        return self._fitted("f_infinity", solve_joint(self._system, math.inf, SolverOptions()))

    @cached_property
    def DeltaS(self) -> Array:
        return delta_s(self._graph, np.arange(self._problem.n)).symmetric() / self._graph.scale

    @cached_property
    def G(self) -> Array:
        return self._gamma * np.eye(len(self._U))

    @cached_property
    def H(self) -> Array:
        return np.asarray(self.DeltaS[np.ix_(self._U, self._U)] + self.G)

    def boundary(self, loss: Any, eta: float = 1) -> Array:
        """The solution of (19) for the quadratic loss (Y_L − f_L)ᵀ·loss·(Y_L − f_L)."""
        form, weight = self._problem.checked_loss(loss, eta)
        return self._settled("the boundary", "Y_L", lambda q: q.boundary(form, weight))

    def objective(self, Y: Any, f: Any) -> Any:
        """Display (24) at Y and f, each shaped like y: one value for each response."""
        Y = self._problem.checked_like_y(Y, "Y")
        f = self._problem.checked_like_y(f, "f")
        # Summing over edges keeps the weak ones, which fᵀΔf would round away.
        energy = sum((f - at).T * row @ (f - at) for at, row in zip(f, self.W, strict=True)) / 2
        loss = (Y - f).T @ self.W @ (Y - f)
        penalty = self._gamma * Y[self._U].T @ Y[self._U]
        value = loss + energy + penalty
        return float(value[0, 0]) if self._problem.single_response else value.diagonal().copy()

    @cached_property
    def _joint(self) -> Solution:
        if self._gamma == 0:
            self._need_labels_everywhere("(ΔS)_UU")
        found = solve_joint(self._system, self._gamma, SolverOptions(saddle=True))
        return unless_too_wide(self._system, found)

    @cached_property
    def _cancelling(self) -> CancellingQuantities:
        return CancellingQuantities(self, self._problem, self._gamma)

    def _fitted(self, name: str, solution: Solution) -> Array:
        error = absolute(solution.error, self._problem)
        warn_if_inaccurate(name, error, largest(self.Y_L), solution.cause)
        return self._problem.shaped_like_y(solution.f * self._system.units)

    def _settled(
        self, name: str, beside: str | None, compute: Callable[[CancellingQuantities], Array]
    ) -> Array:
        """The quantity, with a warning if it moves much when its operands are perturbed."""
        with np.errstate(all="ignore"):
            samples = compute(self._cancelling)
            error = spread(samples)
        scale = largest(samples[0])
        if beside is not None:
            scale = max(1.0 if beside == "I" else largest(getattr(self, beside)), scale)
        cause = "its formula inverts a nearly singular matrix, or its terms cancel"
        warn_if_inaccurate(name, error, scale, cause)
        plain = np.array(samples[0])
        return self._problem.shaped_like_y(plain) if beside == "Y_L" else plain

    @cached_property
    def _W_LUL(self) -> Array:
        half = self._interior.forward(self._W_UL)
        return np.asarray(half.T @ half)

    @cached_property
    def _interior(self) -> Elimination:
        self._need_labels_everywhere("Δ_UU")
        factor = factor_interior(self._system, self._W_UL)
        warn_if_inaccurate("Δ_UU⁻¹", elimination_error(self._system, factor), 1.0, RANGE)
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
