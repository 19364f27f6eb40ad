"""`cross_validate`: its folds, and the table of losses."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from jhf_ref.errors import (
    InvalidInputError,
    JhfError,
    NoMinimizerError,
    NotUniqueError,
    Remedy,
    UnreachableWarning,
    warn,
)
from jhf_ref.float64.cross_validation import held_out
from jhf_ref.float64.estimators import (
    absolute,
    checked_grid,
    unless_too_wide,
    warn_if_inaccurate,
    warn_of_lost_classes,
)
from jhf_ref.float64.limits import checked_problem
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.system import Solution, SolverOptions, System, unit_of
from jhf_ref.methods import PARAMETERS, Estimator, Method, method_named
from jhf_ref.methods.declared import GridAttributes, Grids
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, real_array


@dataclass(frozen=True, eq=False)
class CrossValidation(GridAttributes):
    """Held-out fits, with one row for each value of the method's parameter.

    Attributes
    ----------
    grid : ndarray of shape (g,)
        The values, in the caller's order. It also goes by the parameter's name, as `gammas` or
        `etas`, and so does `best`, as `best_gamma` or `best_eta`.
    labeled : ndarray of shape (l,)
        The labeled vertices, in increasing order.
    predictions : ndarray of shape (g, l) or (g, l, k)
        At `[g, i]`, f at `labeled[i]` when its fold is hidden. It is NaN at a marked γ, for a
        label in no fold, and where f is undetermined.
    loss : ndarray of shape (g,)
        The mean squared error of the held-out labels, NaN at a marked γ. An undetermined
        prediction counts as Remark 4's 0.
    no_minimizer : ndarray of bool, shape (g,)
        Marks each γ at which some fold, or the whole problem, has no minimizer.
    not_unique : ndarray of bool, shape (g,)
        Marks each other γ at which one of them is singular to round-off.
    error_estimate : ndarray of shape (g,)
        An estimate from above of the largest error in a prediction.
    routes : tuple of str
        The algorithms that gave the predictions, as in `Fit.route`.
    """

    grid: Array
    labeled: Array
    predictions: Array
    loss: Array
    no_minimizer: Array
    not_unique: Array
    error_estimate: Array
    routes: tuple[str, ...]
    _unit_loss: Array = field(repr=False)  # for labels of unit size, so it is always in range
    _name: str = field(repr=False)

    if not TYPE_CHECKING:  # `GridAttributes` declares these names, and no others exist.

        def __getattr__(self, name: str) -> Any:
            own = vars(self).get("_name")
            if name == f"{own}s":
                return self.grid
            if name == f"best_{own}":
                return self.best
            raise AttributeError(f"a CrossValidation has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), f"{self._name}s", f"best_{self._name}"]

    @property
    def best(self) -> float:
        """The first value with the least loss. A marked γ is never chosen."""
        if self.no_minimizer.all():
            raise NoMinimizerError(
                "no γ in the grid has a minimizer: W is not PSD", Remedy.LARGER_GAMMA
            )
        if np.isnan(self._unit_loss).all():
            raise NotUniqueError("no γ in the grid has a unique minimizer", Remedy.LARGER_GAMMA)
        return float(self.grid[np.nanargmin(self._unit_loss)])


def cross_validate(
    W: Any,
    y: Any,
    gammas: Any = None,
    folds: Any = 5,
    *,
    method: str = "joint",
    singular: Literal["raise", "limit"] = "raise",
    **grids: Unpack[Grids],
) -> CrossValidation:
    """Predict each fold's labels from the other labels, at every γ. Hidden vertices stay in W.

    Parameters
    ----------
    W, y, singular
        As in `joint_harmonic`.
    gammas : array_like of shape (g,)
        The grid, in [0, inf]; by default 0 alone. Only the joint estimator depends on γ.
    folds : int or list of array_like
        A count, to which the labeled vertices are dealt out in order, or disjoint lists of
        labeled vertices. As many as there are labels, or more, is leave-one-out.
    method : str
        The estimator, such as "clamped" or "soft".
    **grids : array_like of shape (g,)
        The grid of its own parameter, as `etas` or `alphas`. Each has a default.

    Returns
    -------
    CrossValidation
        A γ with no unique minimizer is marked in it, and not refused.

    Raises
    ------
    InvalidInputError, TooLargeError
        As `joint_harmonic` does, or if the folds overlap or leave no label.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> W = jhf.kernel_graph([[0], [1], [2], [7], [8], [9]], bandwidth=1)
    >>> result = jhf.cross_validate(W, [1, None, 1, -1, None, -1], gammas=[0, 10], folds=4)
    >>> result.labeled, result.predictions.shape, result.best_gamma
    (array([0, 2, 3, 5]), (2, 4), 0.0)
    """
    known = method_named(method)
    given = {"gammas": gammas, **grids}
    parameter = known.parameter or PARAMETERS["gamma"]
    values = given.pop(f"{parameter.name}s", None)
    strays = [name for name, grid in given.items() if grid is not None]
    if strays:
        raise InvalidInputError(f"{strays[0]} is given, but the {known.name} method has none")
    values = parameter.grid if values is None else values
    return validated(W, y, values, folds, known, SolverOptions.of(singular))


def validated(
    W: Any, y: Any, values: Any, folds: Any, method: Method, options: SolverOptions
) -> CrossValidation:
    """`cross_validate`, for a caller within the package that may settle for fewer digits."""
    grid = checked_grid(method, values)
    problem = checked_problem(W, y)
    hidden = _checked_folds(folds, problem)
    solved = hidden if method.is_local else _still_reachable(problem.reachable_part, hidden)
    system = System.of(problem)
    outcomes = _outcomes(system, solved, grid.tolist(), method, options)
    fitted = {
        g: [unless_too_wide(system, fit) for fit in fits]
        for g, fits in enumerate(outcomes)
        if isinstance(fits, list)
    }

    predictions = np.full((len(grid), *problem.Y_L.shape), np.nan)
    unit_loss = np.full(len(grid), np.nan)
    errors = np.full(len(grid), np.nan)
    held = np.concatenate(hidden)
    unit = unit_of(largest(problem.Y_L))
    for g, fits in fitted.items():
        predictions[g, held] = 0.0 if method.decays(grid[g]) else np.nan
        for F, fit in zip(solved, fits, strict=False):
            predictions[g, F] = fit.in_units(system.units_at(system.labeled[F]))
        misses = np.nan_to_num(predictions[g, held]) / unit - problem.Y_L[held] / unit
        unit_loss[g] = np.mean(misses**2)
        errors[g] = absolute(max((fit.error for fit in fits), default=0.0), problem)
    if fitted:  # One warning of each kind serves the whole grid.
        worst = int(np.nanargmax(errors))
        _warn(problem, Estimator(method, grid[worst]), fitted[worst], len(held), errors[worst])
    with np.errstate(over="ignore"):
        loss = unit_loss * unit * unit
    return CrossValidation(
        grid=grid,
        labeled=problem.labeled,
        predictions=predictions[..., 0] if problem.single_response else predictions,
        loss=loss,
        no_minimizer=np.array([isinstance(each, NoMinimizerError) for each in outcomes]),
        not_unique=np.array([isinstance(each, NotUniqueError) for each in outcomes]),
        error_estimate=errors,
        routes=tuple(sorted({str(fit.route) for fits in fitted.values() for fit in fits})),
        _unit_loss=unit_loss,
        _name=(method.parameter or PARAMETERS["gamma"]).name,
    )


def _still_reachable(problem: Problem, hidden: list[Array]) -> list[Array]:
    """The folds, less the labels of any component that a fold would leave with none.

    Those stay labeled in the solve, where they touch nothing else, and are not predicted.
    """
    component = problem.component[problem.labeled]
    folds = [F[np.isin(component[F], np.delete(component, F))] for F in hidden]
    return [F for F in folds if F.size]


def _outcomes(
    system: System, folds: list[Array], grid: list[float], method: Method, options: SolverOptions
) -> Sequence[list[Solution] | JhfError]:
    if method.is_joint:
        # With nothing to predict, a fold that hides nothing still finds which γ are marked.
        found = dict(held_out.joint(system, folds or [np.arange(0)], grid, options))
        return [found[gamma] for gamma in grid]
    if not method.parameter:
        return held_out.refitted(system, folds, [Estimator(method)], options) * len(grid)
    return held_out.refitted(system, folds, [Estimator(method, x) for x in grid], options)


def _warn(problem: Problem, at: Estimator, fits: list[Solution], held: int, error: float) -> None:
    stranded = held - sum(np.count_nonzero(~np.isnan(fit.f[:, 0])) for fit in fits)
    if stranded:
        cause = f"no other label reaches {stranded} of the held-out vertices"
        warn(UnreachableWarning(f"{cause}, so their predictions say nothing"))
    cause = max(fits, key=lambda fit: fit.error).cause if fits else ""
    warn_if_inaccurate(f"the predictions of {at}", error, largest(problem.Y_L), cause)
    if not all(fit.has_classes for fit in fits):
        warn_of_lost_classes(f"the predictions of {at}")


def _checked_folds(folds: Any, problem: Problem) -> list[Array]:
    """Each fold as increasing positions among the labeled vertices."""
    count = len(problem.labeled)
    if count < 2:
        raise InvalidInputError("cross-validation needs at least 2 labels, and y has 1")
    if isinstance(folds, numbers.Integral) and int(folds) >= 2:
        step = min(int(folds), count)
        return [np.arange(start, count, step) for start in range(step)]
    listed = list(folds) if np.iterable(folds) and not isinstance(folds, str) else []
    if not listed:
        raise InvalidInputError(
            f"folds must be a count of at least 2 or a list of arrays of vertices, not {folds!r}"
        )
    hidden = [_checked_fold(fold, f"folds[{i}]", problem) for i, fold in enumerate(listed)]
    repeated = problem.labeled[np.bincount(np.concatenate(hidden), minlength=count) > 1]
    if repeated.size:
        raise InvalidInputError(f"vertex {repeated[0]} is held out more than once")
    return hidden


def _checked_fold(fold: Any, name: str, problem: Problem) -> Array:
    vertices = real_array(fold, name)
    if vertices.ndim != 1 or not vertices.size or vertices.dtype.kind not in "iu":
        raise InvalidInputError(f"{name} must be a list of one or more vertex indices")
    strays = np.setdiff1d(vertices, problem.labeled)
    if strays.size:
        raise InvalidInputError(f"{name} holds {strays[0]}, which is not a labeled vertex")
    if np.isin(problem.labeled, vertices).all():
        raise InvalidInputError(f"{name} hides every label")
    return np.searchsorted(problem.labeled, np.sort(vertices))
