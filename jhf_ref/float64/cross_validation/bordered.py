"""The joint fits of all folds of a dense graph, from one factorization for each γ."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from jhf_ref.float64.joint.cholesky import DeltaS
from jhf_ref.float64.joint.gamma_path import Shifts, Tridiagonal
from jhf_ref.float64.joint.refinement import PROBES, FirstSolve, is_final, probes
from jhf_ref.float64.linalg.arrays import largest, product
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import NEUMANN_LIMIT, factorization_error
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.float64.tails import doubt
from jhf_ref.validation import Array

# From the F rows of a right-hand side and H⁻¹ times its U rows, to the solution's F and U rows.
_Bordered = Callable[[Array, Array], tuple[Array, Array]]

_ROUNDINGS = 2  # Round-off enters in the solves with H, and in the complement.


class BorderedFolds:
    """Each fold's fit, from solves with the whole problem's H alone.

    Hiding the labels F borders H with their rows of K, and eliminating U leaves a system of order
    |F|. U is in the coordinates of `shifts`.
    """

    def __init__(
        self, system: System, K: DeltaS, shifts: Shifts, folds: list[Array], tolerance: float
    ) -> None:
        self.system = system
        self.shifts = shifts
        self.folds = folds
        self.tolerance = tolerance
        L = system.labeled
        U = system.unlabeled
        graph = system.graph
        K_L = K.columns(L)
        S_L = graph.block(L, np.arange(system.n)) / graph.degrees[L, None]
        self.K_LL = K_L[L]
        self.S_LL = S_L[:, L]
        self.row_scale_L = K.row_scale[L]
        turned = np.asfortranarray(shifts.into(np.hstack([K_L[U], S_L[:, U].T])))
        self.K_UL = turned[:, : len(L)]
        self.S_LU = turned[:, len(L) :].T
        self.probes_L, self.probes_U = np.vsplit(probes(system.n), [len(L)])
        self.kept = [system.hiding(F).Y(0.0)[L] for F in folds]
        self.right_sides = [-product(self.K_UL, Y_L) for Y_L in self.kept]

    def solve(self, gamma: float, known: list[Solution | None]) -> list[Solution | None]:
        """The `known` fits of the folds, and each other that is surely an accurate minimizer."""
        penalty = float(self.system.graph.scaled(gamma))
        solve = self.shifts.solver(penalty)
        if solve is None:
            return known
        probes_U = self.probes_U * (self.shifts.row_scale + penalty)[:, None]
        coupling = solve(self.K_UL)
        responses = solve(probes_U)
        solved = np.hsplit(solve(np.hstack(self.right_sides)), len(self.folds))
        return [
            old or self._fold(F, Y_L, penalty, solve, coupling[:, F], np.hstack([responses, Y_U]))
            for old, F, Y_L, Y_U in zip(known, self.folds, self.kept, solved, strict=True)
        ]

    def _fold(
        self, F: Array, Y_L: Array, gamma: float, solve: Map, X: Array, solved: Array
    ) -> Solution | None:
        """Given X = H⁻¹K_UF, and H⁻¹ times the U rows of the probes and of the right-hand side."""
        K_FU = self.K_UL[:, F].T
        K_FL = self.K_LL[F]
        complement = K_FL[:, F] + gamma * np.eye(len(F)) - product(K_FU, X)
        factor, failed = lapack.dpotrf(complement)
        if failed:
            return None

        def bordered(B_F: Array, solved_U: Array) -> tuple[Array, Array]:
            x_F = lapack.dpotrs(factor, B_F - product(K_FU, solved_U))[0]
            return x_F, solved_U - product(X, x_F)

        probes_F = self.probes_L[F] * (self.row_scale_L[F, None] + gamma)
        x_F, x_U = bordered(np.hstack([probes_F, -product(K_FL, Y_L)]), solved)
        smoothed = product(self.S_LL[np.ix_(F, F)], x_F) + product(self.S_LU[F], x_U)
        f = smoothed[:, PROBES:] + product(self.S_LL[F], Y_L)
        error = self._error(x_F, x_U, smoothed)
        if error <= self.tolerance:
            found = Solution(Route(f"folds/{self.shifts.name}"), f, error)
            hidden = self.system.labeled[F]
            return found if doubt.keeps_held_out_classes(self.system, found, hidden) else None
        # One Cholesky factor is yet to be tried for all folds, which is cheaper than refining each.
        if isinstance(self.shifts, Tridiagonal) or error == math.inf:
            return None
        return self._refined(F, gamma, solve, bordered)

    def _refined(self, F: Array, gamma: float, solve: Map, bordered: _Bordered) -> Solution | None:
        """The fold as a problem of its own, solved and refined with the shared Cholesky factor."""
        fold = self.system.hiding(F)
        hidden = self.system.labeled[F]
        is_hidden = self.system.is_labeled[fold.unlabeled]
        rows_F = np.searchsorted(fold.unlabeled, hidden)

        def inverse(B: Array) -> Array:
            x = np.empty_like(B)
            x[rows_F], x[~is_hidden] = bordered(B[rows_F], solve(B[~is_hidden]))
            return x

        row_scale = np.empty(len(fold.unlabeled))
        row_scale[rows_F] = self.row_scale_L[F]
        row_scale[~is_hidden] = self.shifts.row_scale
        first = FirstSolve.of(fold, inverse, _ROUNDINGS * (row_scale + gamma))
        if first is None:
            return None
        found = first.refined(Route.FOLDS_REFINED, inverse, gamma)
        return found.at(hidden) if is_final(fold, found, self.tolerance) else None

    def _error(self, x_F: Array, x_U: Array, smoothed: Array) -> float:
        """As in `FirstSolve`, with the root mean square of Y_U, which Q preserves."""
        noise = factorization_error(self.system.n)
        if not noise * max(largest(x_F[:, :PROBES]), largest(x_U[:, :PROBES])) < NEUMANN_LIMIT:
            return math.inf
        Y_U = largest(np.linalg.norm(x_U[:, PROBES:], axis=0)) / math.sqrt(len(x_U))
        size = max(largest(self.system.Y_L), largest(x_F[:, PROBES:]), Y_U)
        moved = noise * largest(smoothed[:, :PROBES])
        return _ROUNDINGS * size * (moved + self.system.averaging_error)
