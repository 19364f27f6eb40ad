"""Calls of the float64 path, each held against the truth, and what they show of each route."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from jhf_ref import float64
from jhf_ref.errors import JhfError, JhfWarning, NoMinimizerError, NotUniqueError, silenced
from jhf_ref.float64.system import Route
from jhf_ref.methods import Estimator, method_named
from jhf_ref.validation import Array
from proofs_check.results import RouteResult, Status
from proofs_check.routes.graphs import Decaying, Instance, Lift, TrueFit

Builder: TypeAlias = Callable[[], Instance]
_QUIET = 1e-8  # Past this share of the labels' scale, a fit warns.


class MismatchError(Exception):
    """What float64 got wrong."""


@dataclass(frozen=True)
class Trial:
    """A fit, or a path or a cross-validation, which is checked at both ends of its grid and folds.

    `values` are those of the method's parameter. `meant_for` is the route that is charged with a
    failure that names none. Unless it `may_warn`, a fit must be accurate as well as honest about
    its error.
    """

    meant_for: str
    instance: Builder
    values: tuple[float, ...] = (0.0,)
    method: str = "joint"
    cross_validated: bool = False
    may_warn: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, instance: Instance, routes: list[str]) -> None:
        """Add the routes that the call takes to `routes`, and raise `MismatchError` if it errs."""
        W = instance.W
        y = instance.y
        values = self.values
        options = self.options
        method = method_named(self.method)
        ends = {end: Estimator(method, values[end]) for end in (0, len(values) - 1)}
        if self.cross_validated:
            grid = {f"{name}s": values for name in ends[0].keywords} or {"gammas": values}
            table = float64.cross_validate(W, y, folds=instance.folds, method=self.method, **grid)  # type: ignore[arg-type]
            routes += table.routes
            for end, estimator in ends.items():
                self._check_table(instance, estimator, table, end)
            return
        if len(values) > 1:
            path = float64.joint_harmonic_path(W, y, values, **options)
            fits = {estimator: path[end] for end, estimator in ends.items()}
        else:
            fits = {ends[0]: _answer(ends[0].fit, float64, W, y, **options)}
        routes += [fit.route for fit in fits.values() if not isinstance(fit, JhfError)]
        for estimator, fit in fits.items():
            self._check_fit(instance, estimator, fit)

    def _check_fit(self, instance: Instance, estimator: Estimator, fit: Any) -> None:
        truth = _answer(instance.truth, estimator, **self.options)
        if isinstance(fit, JhfError) or isinstance(truth, JhfError):
            if type(fit) is not type(truth):
                got = getattr(fit, "code", "a fit")
                due = getattr(truth, "code", "a fit")
                raise MismatchError(f"{estimator} gave {got} where {due} is due")
            return
        if fit.saddle != truth.saddle:
            raise MismatchError(f"{estimator} says saddle={fit.saddle}")
        self._compare(instance, estimator, fit.f, fit.error_estimate, truth)
        if estimator.method.is_joint and not self.may_warn:
            # Remark 5: a vertex's own row of W predicts its fit. This holds `y` to account.
            own = TrueFit(truth.f[:20], truth.radius)
            predicted = fit.predict(instance.W[:20])
            self._compare(instance, estimator, predicted, _QUIET * instance.scale, own)
        if isinstance(instance, Decaying):
            signs = instance.signs(estimator)
            _compare_signs(str(estimator), fit.f, signs)
            if estimator.method.is_joint:
                _compare_signs(f"a prediction of {estimator}", fit.predict(instance.W), signs)

    def _check_table(self, instance: Instance, estimator: Estimator, table: Any, row: int) -> None:
        marked = table.no_minimizer[row] or table.not_unique[row]
        for k in (0, len(instance.folds) - 1):
            fold = instance.folds[k]
            truth = _answer(instance.truth, estimator, k)
            if marked != isinstance(truth, JhfError):
                raise MismatchError(f"{estimator} is {'' if marked else 'not '}marked as refused")
            if not marked:
                predicted = table.predictions[row, np.searchsorted(table.labeled, fold)]
                held_out = TrueFit(truth.f[fold], truth.radius)
                self._compare(instance, estimator, predicted, table.error_estimate[row], held_out)
                if isinstance(instance, Decaying):
                    _compare_signs(str(estimator), predicted, instance.signs(estimator, k)[fold])

    def _compare(
        self, instance: Instance, estimator: Estimator, f: Array, estimate: float, truth: TrueFit
    ) -> None:
        if not np.array_equal(np.isnan(f), np.isnan(truth.f)):
            raise MismatchError(f"{estimator} is NaN at other vertices than the true fit")
        errors = np.abs(f - truth.f) - np.spacing(np.abs(truth.f)) / 2 - truth.radius
        error = errors[~np.isnan(truth.f)].max(initial=0)
        if not error <= estimate:
            raise MismatchError(f"{estimator} is off by {error:.1e}, and estimates {estimate:.1e}")
        if not (self.may_warn or estimate <= _QUIET * instance.scale):
            raise MismatchError(f"{estimator} has an error estimate of {estimate:.1e}")
        tiny = (np.abs(truth.f) < estimate) & (np.abs(truth.f) > 1e3 * truth.radius)
        if not self.may_warn and (np.sign(f) != np.sign(truth.f))[tiny].any():
            raise MismatchError(f"{estimator} has lost the sign of a tiny score")


def _compare_signs(what: str, f: Array, signs: Array) -> None:
    lost = np.count_nonzero((np.sign(f) != signs) & ~np.isnan(signs))
    if lost:
        raise MismatchError(f"{what} has lost the signs of {lost:,} tiny scores")


def _answer(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return call(*arguments, **options)
    except (NoMinimizerError, NotUniqueError) as refusal:
        return refusal


def tally(trials: Iterable[Trial]) -> list[RouteResult]:
    """A route is undecided if no trial reached it, so that a new one cannot be forgotten."""
    sizes = defaultdict[str, list[int]](list)
    failures = dict[str, str]()
    for trial in trials:
        instance = trial.instance()
        routes = list[str]()
        try:
            with silenced(JhfWarning):
                trial.run(instance, routes)
        except Exception as error:  # A crash of the code under test is a failure like any other.
            where = f"on {instance.name} {'lifted to' if isinstance(instance, Lift) else 'of'}"
            detail = f"{where} {len(instance.y):,} vertices: {type(error).__name__}: {error}"
            for route in routes or [trial.meant_for]:
                failures.setdefault(route, detail)
        for route in routes:
            sizes[route].append(len(instance.y))

    def result(route: str) -> RouteResult:
        if not (sizes[route] or route in failures):
            return RouteResult(route, "undecided", 0, 0, "no trial reached this route")
        count = len(sizes[route])
        largest = max(sizes[route], default=0)
        status: Status = "failed" if route in failures else "passed"
        return RouteResult(route, status, count, largest, failures.get(route, ""))

    return [result(str(route)) for route in Route]
