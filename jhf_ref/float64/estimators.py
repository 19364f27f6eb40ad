"""The three estimators of the paper, as users call them."""

import math
from collections.abc import Callable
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
from jhf_ref.options import Method
from jhf_ref.problem import Problem, warn_unreachable
from jhf_ref.validation import Array, check_singular_option, checked_gamma, real_array

__all__ = ["clamped_harmonic", "joint_harmonic", "joint_harmonic_path", "nadaraya_watson"]

# The estimators that have no γ.
SOLVERS: dict[Method, Callable[[System], Solution]] = {
    "clamped": solve_clamped,
    "supervised": solve_supervised,
}


def joint_harmonic(
    W: Any,
    y: Any,
    gamma: float = 0.0,
    *,
    singular: Literal["raise", "limit"] = "raise",
    allow_saddle: bool = False,
) -> Fit:
    """The joint harmonic fit of Proposition 12.

    It minimizes objective (24) over both the fit f and the unlabeled part of the response Y::

        (Y − f)ᵀ W (Y − f) + fᵀ Δ f + γ Y_Uᵀ Y_U

    Here Y equals the labels on the labeled vertices L, U is the rest, D is the diagonal matrix of
    W's row sums, and Δ = D − W. With S = D⁻¹W and H = (ΔS)_UU + γI, the minimizer is f = SY, where
    H·Y_U = −(ΔS)_UL·Y_L.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph, of shape (n, n)
        Symmetric nonnegative weights, used as given. They should be positive semidefinite (PSD),
        which `kernel_graph`, `neighbor_graph` and `lazy_graph` ensure.
    y : array_like of shape (n,) or (n, k)
        The labels of k responses, with NaN or None at the unlabeled vertices.
    gamma : float in [0, inf]
        The penalty γ. At 0 the fit is harmonic on U, and at infinity it is supervised.
    singular : {"raise", "limit"}
        With "limit", a singular H at γ = 0 gets the limit of the fit as γ falls to 0.
    allow_saddle : bool
        Return the solution of the equations even where it is a saddle point.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`.

    Raises
    ------
    InvalidInputError
        If an argument is outside the model. The message names the entry.
    NotUniqueError
        If H is singular to round-off.
    NoMinimizerError
        If H has a negative eigenvalue, which takes a W that is not PSD.
    TooLargeError
        If W is past a limit of size.

    Warns
    -----
    UnreachableWarning
        If a component has no label.
    AccuracyWarning
        If the error may be past 1e-8 of the largest label.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1).f
    array([0.71428571, 0.42857143])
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
    """`joint_harmonic` at several values of γ, from one decomposition if W is dense.

    Parameters
    ----------
    W, y, singular, allow_saddle
        As in `joint_harmonic`.
    gammas : array_like of shape (g,)
        Values of γ in [0, inf].

    Returns
    -------
    list of Fit
        One for each γ, in their order.

    Raises
    ------
    JhfError
        As `joint_harmonic` does, at the first γ that it would refuse.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fits = jhf.joint_harmonic_path([[1, 0.5], [0.5, 1]], [1, None], [0, 1, float("inf")])
    >>> [fit.f.round(2).tolist() for fit in fits]
    [[1.0, 1.0], [0.71, 0.43], [0.67, 0.33]]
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
    """The f that equals the labels on L and minimizes fᵀΔf.

    Each unlabeled vertex gets the weighted average of its neighbors. W need not be PSD, and its
    diagonal has no effect.

    Parameters
    ----------
    W, y
        As in `joint_harmonic`.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`, and NaN on a component with no label.

    Raises
    ------
    InvalidInputError, TooLargeError
        As `joint_harmonic` does.
    NotUniqueError
        If the weights span more than the range of float64.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> W, y = [[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1]
    >>> jhf.clamped_harmonic(W, y).f
    array([ 1. , -0.5, -1. ])
    """
    problem = checked_problem(W, y)
    system = System.of(problem)
    solution = solve_clamped(system)
    warn_unreachable(problem.unreachable)
    return _fit("the clamped fit", problem, system, solution, math.nan)


def nadaraya_watson(W: Any, y: Any) -> Fit:
    """The supervised fit (6): at each vertex, the weighted average of its labeled neighbors.

    Parameters
    ----------
    W, y
        As in `joint_harmonic`. A labeled vertex with a loop is its own neighbor.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`, and NaN at a vertex with no labeled neighbor.

    Raises
    ------
    InvalidInputError, TooLargeError
        As `joint_harmonic` does.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.nadaraya_watson([[1, 1, 0], [1, 1, 3], [0, 3, 1]], [1, None, -1]).f
    array([ 1. , -0.5, -1. ])
    """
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
