"""The joint fit over a grid of γ."""

import math

import numpy as np

from jhf_ref.float64.joint.cholesky import solve_and_estimate
from jhf_ref.float64.joint.delta_s import delta_s
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.joint.shifts import Shifts, cheapest_first
from jhf_ref.float64.limits import good_enough
from jhf_ref.float64.system import Options, Route, Solution, System


def solve_path(system: System, grid: list[float], options: Options) -> list[Solution]:
    """One solution for each γ: from a shared decomposition where that is accurate, else alone."""
    solved: dict[float, Solution] = {}
    finite = {gamma for gamma in grid if gamma < math.inf}
    if len(finite) > 1 and system.unlabeled.size and not system.graph.is_sparse:
        for shifts in cheapest_first(delta_s(system.graph, system.unlabeled), len(finite)):
            with np.errstate(all="ignore"):
                found = {gamma: _shifted(system, shifts, gamma) for gamma in finite - set(solved)}
            solved |= {gamma: solution for gamma, solution in found.items() if solution}
    return [solved.get(gamma) or solve_joint(system, gamma, options) for gamma in grid]


def _shifted(system: System, shifts: Shifts, gamma: float) -> Solution | None:
    penalty = float(system.graph.scaled(gamma))
    if (solve := shifts.solver(penalty)) is None:
        return None
    found = solve_and_estimate(
        system,
        Route(f"path/{shifts.name}"),
        lambda B: shifts.back(solve(shifts.into(B))),
        shifts.row_scale + penalty,
    )
    if found is None or not found.error <= good_enough(system.n):
        return None
    return found if shifts.keeps_signs or np.abs(found.f).max(axis=1).min() > found.error else None
