"""The float64 solvers as guesses for `jhf_ref.certify`, which checks whatever they return."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from jhf_ref.float64.directed import Walk
from jhf_ref.float64.equations import Equations, JointEquations
from jhf_ref.float64.harmonic import solve_clamped
from jhf_ref.float64.iteration import Solver
from jhf_ref.float64.joint.cholesky import delta_s
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.linalg.arrays import largest, padded
from jhf_ref.float64.linalg.krylov import NegativeCurvatureError, least_ritz_value
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import SolverOptions, System
from jhf_ref.problem import Problem
from jhf_ref.threads import computed_once
from jhf_ref.validation import Array

_Solve = Callable[[Array, float], Array]

_LANCZOS_STEPS = 80
# The proof refines the fit itself, so the fit need not do so.
_FIRST_GUESS = 1e-9


class Proposal:
    """The clamped fit, and the means to correct it.

    Arrays are on the reachable part of `problem`, in its order. Below, A is the matrix of the fit's
    equations, and its scale is the diagonal of Δ + γI.
    """

    _equations = Equations

    def __init__(self, problem: Problem, gamma: float = 0.0) -> None:
        self._system = system = System.of(problem)
        self._vertices = (np.cumsum(~problem.unreachable) - 1)[system.vertices]
        graph = system.graph
        self._penalty = graph.scaled(np.full(len(system.unlabeled), gamma))
        self._scale = (graph.Delta_diagonal + system.on_U(self._penalty) + graph.underflow)[:, None]
        Y, self._correct = self._fit(gamma)
        self.Y = self._in_order(Y * system.units)

    def _fit(self, gamma: float) -> tuple[Array, _Solve | None]:
        found = solve_clamped(self._system, _FIRST_GUESS)
        return found.f, found.correct

    def potential(self) -> Array:
        """A positive v for which Δ_UU·v is about the scale."""
        return self._in_order(self._solve(self._scale, 0.125))

    def correction(self, R: Array, share: float) -> Array:
        """About A⁻¹R, with `share` of the residual left."""
        B = R[self._vertices] * self._system.graph.scale
        return self._in_order(self._solve(B, share))

    def _solve(self, B: Array, share: float) -> Array:
        B = self._system.on_U(B[self._system.unlabeled])
        size = largest(B / self._scale)
        with suppress(NegativeCurvatureError, np.linalg.LinAlgError):
            if 0 < size < math.inf:
                return size * self._solver(B / size, share)
        return np.zeros_like(B)

    @computed_once
    def _solver(self) -> _Solve:
        system = self._system
        if self._correct:
            return self._correct
        if system.graph.is_sparse:
            equations = self._equations.of(system, self._penalty)
            return Solver.chosen(equations, system.Y_L.shape[1]).solve
        # Only a joint fit may come without its factor.
        inverse = delta_s(system.graph, system.unlabeled).factored(self._penalty) or np.zeros_like
        return lambda B, _: system.on_U(inverse(B[system.unlabeled]))

    def _in_order(self, values: Array) -> Array:
        return padded(values, self._vertices, self._system.n)


class JointProposal(Proposal):
    _equations = JointEquations

    def potential(self) -> Array:
        """A positive v for which Δ_UU·v + γv is about the scale."""
        return self._in_order(self._system.graph.smooth(self._solve(self._scale, 0.125)))

    def missing_part(self, label_rest: Array, f_rest: Array, r: Array, share: float) -> Array:
        """What Y lacks on U, given what it lacks on L, `f_rest` = SY − f and r = −(Δf + γY)."""
        graph = self._system.graph
        rest = graph.smooth(label_rest[self._vertices]) + f_rest[self._vertices]
        # Δ is formed without the loops, which could swamp the edges.
        Delta_rest = self._sparse_graph.laplacian_times(rest)
        return self._in_order(self._solve(r[self._vertices] * graph.scale - Delta_rest, share))

    @cached_property
    def _sparse_graph(self) -> ScaledGraph:
        return self._system.graph.sparse()

    def least_eigenvalue(self) -> float:
        """About the largest θ with H ⪰ θ times the scale, by inverse iteration."""
        x = np.random.default_rng(0).standard_normal(self._scale.shape) + 0.5
        for _ in range(3):
            B = self._scale * x / largest(x)
            x = self._solve(B, 1e-3)
        return float((B * x).sum() / (self._scale * x * x).sum())

    def least_walk_eigenvalue(self) -> float:
        """About the largest μ with W ⪰ μD, from above."""
        graph = self._system.graph
        root = np.sqrt(graph.degrees)[:, None]
        start = np.random.default_rng(0).standard_normal(root.shape)
        return least_ritz_value(lambda V: root * graph.smooth(V / root), start, _LANCZOS_STEPS)

    def _fit(self, gamma: float) -> tuple[Array, _Solve | None]:
        found = solve_joint(self._system, gamma, SolverOptions(tolerance=_FIRST_GUESS))
        return found.Y, found.correct


class DirectedProposal:
    """The clamped fit on a sparse directed graph in which every vertex has a path to a label."""

    def __init__(self, problem: Problem) -> None:
        self._system = system = System.of(problem)
        self._walk = Walk(system)
        self.Y = self._walk.extend().f * system.units

    def correction(self, R: Array, share: float) -> Array:
        graph = self._system.graph
        U = self._system.unlabeled
        B = R[U] * graph.scale / graph.Delta_diagonal[U, None]
        return self._system.on_U(self._walk.solve(B, share))

    def potential(self) -> Array:
        return self._system.on_U(self._walk.hitting_times)
