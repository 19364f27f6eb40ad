"""The fast route to the joint fit: form H = (ΔS)_UU + γI and hand it to LAPACK."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import eigvalsh, lapack

from jhf_ref.float64.harmonic.clamped import averaging_error
from jhf_ref.float64.joint.delta_s import DeltaS, delta_s
from jhf_ref.float64.limits import EPSILON
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.system import ILL_CONDITIONED, Solution, System, Verdict
from jhf_ref.validation import Array

PROBES = 8


def solve_by_cholesky(system: System, penalty: Array) -> Verdict:
    """The fit, if H is invertible by a margin that round-off cannot close."""
    H, row_scale = _penalized(system, penalty)
    factor, failed = lapack.dpotrf(H.K, lower=1, overwrite_a=1, clean=0)
    if failed:
        saddle = _by_pivoting(system, penalty)
        return Verdict(saddle is not None, saddle and replace(saddle, saddle=True))
    return Verdict(
        False, solve_and_estimate(system, lambda B: lapack.dpotrs(factor, B, lower=1)[0], row_scale)
    )


def lowest_eigenvalue(system: System) -> float:
    """That of K_UU, in the graph's units."""
    K_UU = delta_s(system.graph, system.unlabeled).K
    return float(eigvalsh(K_UU, subset_by_index=(0, 0), overwrite_a=True)[0])


def _by_pivoting(system: System, penalty: Array) -> Solution | None:
    H, row_scale = _penalized(system, penalty)
    rows = row_scale[:, None]
    factor, order, failed = lapack.dgetrf(H.symmetric() / rows, overwrite_a=1)
    if failed:
        return None
    return solve_and_estimate(
        system, lambda B: lapack.dgetrs(factor, order, B / rows)[0], row_scale
    )


def solve_and_estimate(
    system: System, solve: Callable[[Array], Array], row_scale: Array
) -> Solution | None:
    """The fit by `solve`, or None if round-off in H could make H singular.

    Round-off moves an entry in row i of H by about ε·row_scale[i]. Solving for a few right-hand
    sides of that size shows how far such a change carries into Y and into f.
    """
    solved = solve(np.hstack([probes(len(row_scale)) * row_scale[:, None], system.pull]))
    responses, Y = system.on_U(solved[:, :PROBES]), system.Y(solved[:, PROBES:])
    if not noise(system.n) * largest(responses) < 0.125 or largest(Y) == math.inf:
        return None
    smoothed = system.graph.smooth(np.hstack([responses, Y]))
    Y_error = noise(system.n) * largest(responses) * largest(Y)
    error = (noise(system.n) * largest(smoothed[:, :PROBES]) + averaging_error(system)) * largest(Y)
    return Solution(Y, smoothed[:, PROBES:], Y_error, error, ILL_CONDITIONED)


def probes(rows: int) -> Array:
    """A constant column and seeded random ones."""
    columns = np.random.default_rng(0).standard_normal((rows, PROBES))
    columns[:, 0] = 1
    return columns


def noise(n: int) -> float:
    """The round-off in a row of H, relative to its largest term."""
    return 4 * (n + 4) * EPSILON


def _penalized(system: System, penalty: Array) -> tuple[DeltaS, Array]:
    H = delta_s(system.graph, system.unlabeled)
    H.K[np.diag_indices_from(H.K)] += penalty
    return H, H.row_scale + penalty
