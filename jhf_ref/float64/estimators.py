"""The estimators in float64 as users call them: what they return, and when they warn."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from jhf_ref.errors import AccuracyWarning, InvalidInputError, NotPsdWarning, Remedy, warn
from jhf_ref.fit import BaseFit, warn_unreachable
from jhf_ref.float64.engine import solve
from jhf_ref.float64.harmonic import RANGE
from jhf_ref.float64.joint.gamma_path import solve_path
from jhf_ref.float64.limits import WARN_PAST, checked_problem
from jhf_ref.float64.linalg.arrays import largest, row_averages
from jhf_ref.float64.linalg.krylov import least_ritz_value
from jhf_ref.float64.linalg.wide import Wide, wide_averages
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import (
    NEAR_UNDERFLOW,
    Definiteness,
    Solution,
    SolverOptions,
    System,
    label_ranges,
    least_score,
)
from jhf_ref.methods import JOINT, PARAMETERS, Estimator, Method, estimator_of
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights, checked_similarities, real_array

_Y_CAUSE = "the completed response y is ill determined, even where f is not"
NOT_PSD_EFFECT = (
    "the joint scores can alternate in sign with the distance from a label, whatever γ is"
)
_ROUND_OFF = 1e-7  # of the largest degree; a PSD kernel that was stored as float32 stays within it
_CLOSE_TOGETHER = 2.0**-10  # for the spread of labels, beside their size
_QUICK_STEPS = 8  # They cost a fit little, and show an adjacency matrix for what it is.


@dataclass(frozen=True, eq=False)
class Fit(BaseFit):
    """A fit in float64, with NaN where it is undetermined. It adds these to `BaseFit`.

    Attributes
    ----------
    error_estimate : float
        An estimate from above of the largest error in `f`. It is not a proof; `verify` gives one.
    definiteness : {"established", "estimated"}
        How `saddle` was decided: by a factorization or the diagonal dominance of W, with a margin
        for round-off, or only by an iteration on a large graph.
    route : str
        The algorithm that gave the fit. The names may change with the algorithms.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> fit.y, fit.residuals, fit.route
    (array([1.        , 0.14285714]), array([0.28571429]), 'joint/cholesky')
    """

    blank = math.nan
    zero = 0.0

    error_estimate: float
    definiteness: Definiteness
    route: str
    _y_error: float = field(repr=False)
    _wide_y: Wide | None = field(repr=False)  # if some of y is too small for float64
    _least_score: float = field(repr=False)

    def _checked(self, similarities: Any, n: int) -> Any:
        return checked_similarities(similarities, n)

    def _averages(self, weights: Any, Y: Array) -> Array:
        warn_if_inaccurate("the prediction", self._y_error, largest(Y), _Y_CAUSE)
        averages = row_averages(weights.copy(), Y)
        sizes = np.abs(averages)
        # Without a tail, a response that is 0 beside larger ones is rightly so.
        least = sizes.min(axis=1) if self._wide_y else sizes.max(axis=1)
        rows = np.flatnonzero(least < NEAR_UNDERFLOW)
        if rows.size:
            y = self._wide_y[self._has_y] if self._wide_y else Wide.of(Y)
            averages[rows] = wide_averages(weights[rows], y).narrowed(self._least_score)
        return averages


def _assembled(
    problem: Problem,
    estimator: Estimator,
    system: System,
    solution: Solution,
    offsets: Array | None = None,
) -> Fit:
    """The fit in the caller's order and units, with a warning if it may be inaccurate."""
    solution = unless_too_wide(system, solution)
    response = solution.response()
    f = solution.in_units(system.units)
    y = f if response.f is solution.f else response.in_units(system.units)
    if offsets is not None:
        f = f + offsets[system.vertices]
        y = y + offsets[system.vertices]
    with np.errstate(over="ignore"):
        residuals = problem.Y_L - f[system.labeled]
    error = math.inf if np.isinf(f).any() else absolute(solution.error + problem.averaging, problem)
    warn_if_inaccurate(str(estimator), error, largest(problem.Y_L), solution.cause)
    if not solution.has_classes:
        warn_of_lost_classes(str(estimator))
    wide_y = None
    may_underflow = response.wide or system.units.min() < 1
    if may_underflow and ((np.abs(y) < NEAR_UNDERFLOW) & (y != 0)).any():
        wide_y = response.wide_in_units(system.units).padded(system.vertices, problem.n)
        if offsets is not None:
            wide_y += Wide.of(offsets)
    return Fit.assembled(
        problem,
        estimator,
        f,
        y,
        residuals,
        vertices=system.vertices,
        saddle=solution.saddle,
        error_estimate=error,
        definiteness=solution.definiteness,
        route=str(solution.route),
        _y_error=absolute(solution.Y_error, problem),
        _wide_y=wide_y,
        _least_score=least_score(system.units),
    )


def unless_too_wide(system: System, solution: Solution) -> Solution:
    """With no estimate, if its route needs one scale for weights that are too far apart."""
    if solution.route.takes_any_range or not system.graph.is_too_wide:
        return solution
    return replace(solution, error=math.inf, Y_error=math.inf, cause=RANGE)


def absolute(error: float, problem: Problem) -> float:
    """An error found for labels of unit size, in the caller's units."""
    scale = largest(problem.Y_L)
    return max(float(error) * scale, math.ulp(0.0)) if scale else 0.0


def warn_if_inaccurate(what: str, error: float, scale: float, cause: str) -> None:
    """Issue `AccuracyWarning` if `error` is large beside `scale`."""
    if not error <= WARN_PAST * scale or error == math.inf:
        amount = f"by as much as {error:.1e}" if error < math.inf else "by any amount"
        cause = cause or "it is at the edge of float64's range"
        warn(AccuracyWarning(f"{what} may be wrong {amount}: {cause}", Remedy.REFERENCE))


def warn_of_lost_classes(what: str) -> None:
    """Issue `AccuracyWarning` for a tail that could not be resolved."""
    cause = "the graph is too ill-conditioned there to resolve them"
    effect = f"{what} may give wrong classes where the scores are tiny"
    warn(AccuracyWarning(f"{effect}: {cause}", Remedy.REFERENCE))


def _offsets(problem: Problem) -> Array | None:
    """At each vertex, a label of its component if those are close together, and else 0.

    A fit that does not decay moves with an offset in the labels, and has more digits without it.
    The subtraction is exact, by Sterbenz's lemma. None stands for all zeros.
    """
    least, most = label_ranges(problem)
    with np.errstate(all="ignore"):
        is_offset = (least < most) & (most - least < _CLOSE_TOGETHER * np.abs(least))
    return np.where(is_offset, least, 0.0)[problem.component] if is_offset.any() else None


def _fit(estimator: Estimator, W: Any, y: Any) -> Fit:
    method = estimator.method
    problem = checked_problem(W, y, directed=method.takes_directed, keeps_sinks=method.sums_columns)
    options = SolverOptions.of(estimator.singular, estimator.allow_saddle)
    # The limit of a singular problem has the shortest Y, which an offset would change.
    offsets = None if estimator.decays or options.limit else _offsets(problem)
    if offsets is None:
        system = System.of(problem)
    else:
        system = System.of(problem.with_labels(problem.Y_L - offsets[problem.labeled]))
    fit = _assembled(problem, estimator, system, solve(estimator, system, options), offsets)
    if estimator.method.is_joint and not estimator.allow_saddle:
        _warn_if_plainly_not_psd(problem.W)
    warn_unreachable(fit.unreachable)
    return fit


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
    options = SolverOptions.of(singular, allow_saddle)
    grid = checked_grid(JOINT, gammas).tolist()
    problem = checked_problem(W, y)
    system = System.of(problem)
    solutions = zip(grid, solve_path(system, grid, options), strict=True)
    if not allow_saddle:
        _warn_if_plainly_not_psd(problem.W)
    warn_unreachable(problem.unreachable)
    return [_assembled(problem, Estimator(JOINT, gamma), system, each) for gamma, each in solutions]


def checked_grid(method: Method, values: Any) -> Array:
    """One or more values of the method's parameter. Without one they only count the rows."""
    name = (method.parameter or PARAMETERS["gamma"]).name
    grid = real_array(values, f"{name}s")
    if grid.ndim != 1 or not grid.size:
        raise InvalidInputError(f"{name}s must be a list of one or more numbers, not {values!r}")
    owner = method if method.parameter else JOINT
    return np.array([estimator_of(owner, **{name: value}).value for value in grid.tolist()])


@np.errstate(all="ignore")
def negative_eigenvalue(W: Weights, steps: int = 100) -> float | None:
    """A Ritz value below 0 by more than round-off, which refutes the hypothesis that W is PSD."""
    times = ScaledGraph(W, scale=1.0).times
    degrees = times(np.ones((W.shape[0], 1)))[:, 0]
    size = float(degrees.max())
    is_dominant = (2 * W.diagonal() >= degrees).all()
    if is_dominant or not 1e-300 < size < 1e300:  # Gershgorin; or products would leave the range
        return None
    start = np.random.default_rng(0).standard_normal((len(degrees), 1))
    lowest = least_ritz_value(lambda V: times(V) / size, start, steps)
    return lowest * size if lowest < -_ROUND_OFF else None


def _warn_if_plainly_not_psd(W: Weights) -> None:
    if negative_eigenvalue(W, _QUICK_STEPS):
        warn(NotPsdWarning(f"W is not PSD, so {NOT_PSD_EFFECT}", "pass jhf.lazy_graph(W)"))
