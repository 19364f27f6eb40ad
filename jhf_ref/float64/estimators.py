"""The three estimators of the paper, as users call them."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.float64.fit import Fit, make_fit, warn_if_inaccurate
from jhf_ref.float64.harmonic.routes import solve_clamped, solve_supervised
from jhf_ref.float64.joint.gamma_path import solve_path
from jhf_ref.float64.limits import checked_problem
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.system import Options, Solution, System
from jhf_ref.problem import Problem, warn_unreachable
from jhf_ref.validation import Array, check_singular_option, checked_gamma, real_array


def joint_harmonic(
    W: Any,
    y: Any,
    gamma: float = 0.0,
    *,
    singular: Literal["raise", "limit"] = "raise",
    allow_saddle: bool = False,
) -> Fit:
    """The joint harmonic fit of Proposition 12.

    Args:
        W: Symmetric nonnegative weights, shape (n, n), dense or SciPy sparse.
        y: Responses, shape (n,) or (n, k), with NaN or None at the unlabeled vertices.
        gamma: The penalty on the estimated responses, in [0, inf].
        singular: With "limit", a singular system at γ = 0 gets the limit as γ falls to 0.
        allow_saddle: Return the paper's formula even where it is a saddle point.

    Raises:
        NotUniqueError: (ΔS)_UU + γI is singular to round-off.
        NoMinimizerError: It has a negative eigenvalue, which needs a W that is not PSD.
    """
    gammas = [checked_gamma(gamma)]
    return joint_harmonic_path(W, y, gammas, singular=singular, allow_saddle=allow_saddle)[0]


def joint_harmonic_path(
    W: Any,
    y: Any,
    gammas: Any,
    *,
    singular: Literal["raise", "limit"] = "raise",
    allow_saddle: bool = False,
) -> list[Fit]:
    """`joint_harmonic` at each of `gammas`, in their order, from one decomposition.

    A γ with no minimizer is refused, or with `allow_saddle` marked by its fit's `saddle`.
    """
    check_singular_option(singular)
    grid, problem = checked_grid(gammas).tolist(), checked_problem(W, y)
    system, options = System.of(problem), Options(singular == "limit", allow_saddle)
    solutions = solve_path(system, grid, options)
    warn_unreachable(problem.unreachable)
    return [
        _fit(f"the fit at γ = {gamma:g}", problem, system, solution, 0.0 if gamma else math.nan)
        for gamma, solution in zip(grid, solutions, strict=True)
    ]


def clamped_harmonic(W: Any, y: Any) -> Fit:
    """The harmonic function that equals the labels on L. Arguments as in `joint_harmonic`."""
    problem = checked_problem(W, y)
    system = System.of(problem)
    solution = solve_clamped(system)
    warn_unreachable(problem.unreachable)
    return _fit("the clamped fit", problem, system, solution, math.nan)


def nadaraya_watson(W: Any, y: Any) -> Fit:
    """The weighted average of each vertex's labeled neighbors. Arguments as in `joint_harmonic`."""
    problem = checked_problem(W, y)
    system = System.of(problem)
    fit = make_fit(problem, system, solve_supervised(system), math.nan)
    fit = replace(fit, unreachable=np.isnan(fit.f.reshape(problem.n, -1)[:, 0]))
    warn_unreachable(fit.unreachable)
    return fit


def checked_grid(gammas: Any) -> Array:
    """One or more values of γ."""
    grid = real_array(gammas, "gammas")
    if grid.ndim != 1 or not grid.size:
        raise InvalidInputError(f"gammas must be a list of one or more numbers, not {gammas!r}")
    return np.array([checked_gamma(gamma) for gamma in grid.tolist()])


def _fit(what: str, problem: Problem, system: System, solution: Solution, elsewhere: float) -> Fit:
    fit = make_fit(problem, system, solution, elsewhere)
    warn_if_inaccurate(what, fit.error_estimate, largest(problem.Y_L), solution.cause)
    return fit
