"""The joint fits of all folds of a dense graph, from one factorization for each γ."""

import math

import numpy as np
from scipy.linalg import lapack

from jhf_ref.float64.joint.cholesky import PROBES, DeltaS, probes
from jhf_ref.float64.joint.gamma_path import Shifts
from jhf_ref.float64.linalg.arrays import largest, product
from jhf_ref.float64.rounding import NEUMANN_LIMIT, factorization_error
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.float64.tails import doubt
from jhf_ref.validation import Array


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

    def solve(self, gamma: float) -> list[Solution | None]:
        """The fit of each fold, or None where it is not surely an accurate minimizer."""
        penalty = float(self.system.graph.scaled(gamma))
        solve = self.shifts.solver(penalty)
        if solve is None:
            return [None] * len(self.folds)
        probes_U = self.probes_U * (self.shifts.row_scale + penalty)[:, None]
        coupling = solve(self.K_UL)
        responses = solve(probes_U)
        solved = np.hsplit(solve(np.hstack(self.right_sides)), len(self.folds))
        return [
            self._fold(F, Y_L, penalty, coupling[:, F], np.hstack([responses, Y_U]))
            for F, Y_L, Y_U in zip(self.folds, self.kept, solved, strict=True)
        ]

    def _fold(self, F: Array, Y_L: Array, gamma: float, X: Array, x_U: Array) -> Solution | None:
        """Given X = H⁻¹K_UF, and H⁻¹ times the U rows of the probes and of the right-hand side."""
        K_FU = self.K_UL[:, F].T
        K_FL = self.K_LL[F]
        probes_F = self.probes_L[F] * (self.row_scale_L[F, None] + gamma)
        sides = np.hstack([probes_F, -product(K_FL, Y_L)]) - product(K_FU, x_U)
        complement = K_FL[:, F] + gamma * np.eye(len(F)) - product(K_FU, X)
        _, x_F, failed = lapack.dposv(complement, sides)
        if failed:
            return None
        x_U = x_U - product(X, x_F)
        smoothed = product(self.S_LL[np.ix_(F, F)], x_F) + product(self.S_LU[F], x_U)
        f = smoothed[:, PROBES:] + product(self.S_LL[F], Y_L)
        error = self._error(x_F, x_U, smoothed)
        found = Solution(Route(f"folds/{self.shifts.name}"), f, error)
        has_classes = doubt.keeps_held_out_classes(self.system, found, self.system.labeled[F])
        return found if has_classes and error <= self.tolerance else None

    def _error(self, x_F: Array, x_U: Array, smoothed: Array) -> float:
        """As in `solve_and_estimate`, with the root mean square of Y_U, which Q preserves."""
        noise = factorization_error(self.system.n)
        if not noise * max(largest(x_F[:, :PROBES]), largest(x_U[:, :PROBES])) < NEUMANN_LIMIT:
            return math.inf
        Y_U = largest(np.linalg.norm(x_U[:, PROBES:], axis=0)) / math.sqrt(len(x_U))
        size = max(largest(self.system.Y_L), largest(x_F[:, PROBES:]), Y_U)
        # Round-off enters twice: in the solves with H, and in the complement.
        return 2 * size * (noise * largest(smoothed[:, :PROBES]) + self.system.averaging_error)
