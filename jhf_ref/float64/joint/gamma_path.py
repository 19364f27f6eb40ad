"""The joint fit over a grid of γ: solving with K_UU + γI when K_UU is formed once."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from jhf_ref.float64 import limits
from jhf_ref.float64.joint.cholesky import DeltaS, delta_s
from jhf_ref.float64.joint.refinement import FirstSolve, is_final
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import SAMPLING_MARGIN
from jhf_ref.float64.system import Route, Solution, SolverOptions, System
from jhf_ref.float64.tails import steps as tails
from jhf_ref.validation import Array


class Shifts:
    """One Cholesky factorization for each γ."""

    name = "cholesky"

    def __init__(self, K_UU: DeltaS) -> None:
        self._K = K_UU.K
        self.row_scale = K_UU.row_scale

    def into(self, B: Array) -> Array:
        """B in the coordinates that `solver` works in."""
        return B

    back = into

    def solver(self, gamma: float) -> Map | None:
        """None unless K_UU + γI is positive definite."""
        return DeltaS(self._K.copy(order="F"), self.row_scale).factored(gamma)


class Tridiagonal(Shifts):
    """K_UU = QTQᵀ, once. In Q's coordinates each γ then costs O(|U|) for a right-hand side.

    Q mixes all rows, so round-off is ε‖K_UU‖ in each, however small the row's own entries.
    """

    name = "tridiagonal"

    def __init__(self, K_UU: DeltaS) -> None:
        m = len(K_UU.K)
        self._unit = K_UU.row_scale.max()
        work = int(lapack.dsytrd_lwork(m, lower=1)[0])
        packed, self._diagonal, self._beside, self._tau, _ = lapack.dsytrd(
            K_UU.K / self._unit, lower=1, lwork=work, overwrite_a=1
        )
        self._reflectors = np.asfortranarray(packed[1:, :-1])
        norm = largest(self._diagonal) + 2 * largest(self._beside)
        # Reflections err by ε‖T‖ in the 2-norm, of which each row gets a share of 1/√m.
        self.row_scale = np.full(m, self._unit * (1 + SAMPLING_MARGIN * norm / math.sqrt(m)))

    def into(self, B: Array) -> Array:
        """QᵀB."""
        return self._reflect("T", B)

    def back(self, B: Array) -> Array:
        """QB."""
        return self._reflect("N", B)

    def solver(self, gamma: float) -> Map | None:
        d, e, failed = lapack.dpttrf(self._diagonal + gamma / self._unit, self._beside)
        return None if failed else lambda B: lapack.dpttrs(d * self._unit, e, B)[0]

    def _reflect(self, transpose: str, B: Array) -> Array:
        work = 64 * (B.shape[1] + 65)
        rest = lapack.dormqr("L", transpose, self._reflectors, self._tau, B[1:], work)[0]
        return np.vstack([B[:1], rest])


def cheapest_first(K_UU: DeltaS, count: int) -> Iterator[Shifts]:
    """The ways to solve for `count` values of γ. Each takes over where the one before is unsure."""
    if count >= limits.TRIDIAGONAL_FROM and len(K_UU.K) > 1:
        yield Tridiagonal(K_UU)
    yield Shifts(K_UU)


def solve_path(system: System, grid: list[float], options: SolverOptions) -> list[Solution]:
    """One solution for each γ: from a shared decomposition where that is accurate, else alone."""
    solved: dict[float, Solution] = {}
    finite = {gamma for gamma in grid if gamma < math.inf}
    if len(finite) > 1 and system.unlabeled.size and not system.graph.is_sparse:
        for shifts in cheapest_first(delta_s(system.graph, system.unlabeled), len(finite)):
            with np.errstate(all="ignore"):
                found = {gamma: _shifted(system, shifts, gamma) for gamma in finite - set(solved)}
            solved |= {gamma: solution for gamma, solution in found.items() if solution}

    def finished(gamma: float) -> Solution:
        return tails.joint(system, gamma, solved.get(gamma) or solve_joint(system, gamma, options))

    distinct = list(dict.fromkeys(grid))
    fits = dict(zip(distinct, system.each_fit(finished, distinct), strict=True))
    return [fits[gamma] for gamma in grid]


def _shifted(system: System, shifts: Shifts, gamma: float) -> Solution | None:
    penalty = float(system.graph.scaled(gamma))
    solve = shifts.solver(penalty)
    if solve is None:
        return None

    def inverse(B: Array) -> Array:
        return shifts.back(solve(shifts.into(B)))

    first = FirstSolve.of(system, inverse, shifts.row_scale + penalty)
    if first is None:
        return None
    found = first.solution(Route(f"path/{shifts.name}"))
    goal = limits.good_enough(system.n)
    if not found.error <= goal:
        found = first.refined(Route.PATH_REFINED, inverse, penalty)
    return found if is_final(system, found, goal) else None
