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
from proofs_check.routes.graphs import Instance, Lift, TrueFit

Builder: TypeAlias = Callable[[], Instance]
_QUIET = 1e-8  # Past this share of the labels' scale, a fit warns.


class MismatchError(Exception):
    """What float64 got wrong."""


@dataclass(frozen=True)
class Trial:
    """A fit, or a path or a cross-validation, which is checked at both ends of its grid and folds.

    `gammas` are values of the method's parameter. `meant_for` is the route that is charged with a
    failure that names none. Unless it `may_warn`, a fit must be accurate as well as honest about
    its error.
    """

    meant_for: str
    instance: Builder
    gammas: tuple[float, ...] = (0.0,)
    method: str = "joint"
    cross_validated: bool = False
    may_warn: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, instance: Instance, routes: list[str]) -> None:
        """Add the routes that the call takes to `routes`, and raise `MismatchError` if it errs."""
        W, y, gammas, options = instance.W, instance.y, self.gammas, self.options
        if self.cross_validated:
            grid = {f"{name}s": gammas for name in self._at(0).keywords} or {"gammas": gammas}
            table = float64.cross_validate(W, y, folds=instance.folds, method=self.method, **grid)  # type: ignore[arg-type]
            routes += table.routes
            self._check_table(instance, table)
            return
        if len(gammas) > 1:
            fits = float64.joint_harmonic_path(W, y, gammas, **options)
        else:
            fits = [_answer(self._at(gammas[0]).fit, float64, W, y, **options)]
        ends = {gammas[end]: fits[end] for end in (0, -1)}
        routes += [fit.route for fit in ends.values() if not isinstance(fit, JhfError)]
        for gamma, fit in ends.items():
            self._check_fit(instance, gamma, fit)

    def _at(self, value: float) -> Estimator:
        return Estimator(method_named(self.method), value)

    def _check_fit(self, instance: Instance, gamma: float, fit: Any) -> None:
        truth = _answer(instance.truth, self._at(gamma), **self.options)
        if isinstance(fit, JhfError) or isinstance(truth, JhfError):
            if type(fit) is not type(truth):
                got, due = (getattr(each, "code", "a fit") for each in (fit, truth))
                raise MismatchError(f"at γ = {gamma:g} it gave {got} where {due} is due")
            return
        if fit.saddle != truth.saddle:
            raise MismatchError(f"at γ = {gamma:g} it says saddle={fit.saddle}")
        self._compare(instance, gamma, fit.f, fit.error_estimate, truth)
        if method_named(self.method).needs_psd and not self.may_warn:
            # Remark 5: a vertex's own row of W predicts its fit. This holds `y` to account.
            own, predicted = TrueFit(truth.f[:20], truth.radius), fit.predict(instance.W[:20])
            self._compare(instance, gamma, predicted, _QUIET * instance.scale, own)

    def _check_table(self, instance: Instance, table: Any) -> None:
        for g in sorted({0, len(self.gammas) - 1}):
            gamma, marked = self.gammas[g], table.no_minimizer[g] or table.not_unique[g]
            for k in (0, len(instance.folds) - 1):
                fold = instance.folds[k]
                truth = _answer(instance.truth, self._at(gamma), k)
                if marked != isinstance(truth, JhfError):
                    raise MismatchError(f"γ = {gamma:g} is {'' if marked else 'not '}marked")
                if not marked:
                    predicted = table.predictions[g, np.searchsorted(table.labeled, fold)]
                    held_out = TrueFit(truth.f[fold], truth.radius)
                    self._compare(instance, gamma, predicted, table.error_estimate[g], held_out)

    def _compare(
        self, instance: Instance, gamma: float, f: Array, estimate: float, truth: TrueFit
    ) -> None:
        at = f"at γ = {gamma:g}"
        if not np.array_equal(np.isnan(f), np.isnan(truth.f)):
            raise MismatchError(f"{at} it is NaN at other vertices than the true fit")
        errors = np.abs(f - truth.f) - np.spacing(np.abs(truth.f)) / 2 - truth.radius
        error = errors[~np.isnan(truth.f)].max(initial=0)
        if not error <= estimate:
            raise MismatchError(f"{at} it is off by {error:.1e}, and estimates {estimate:.1e}")
        if not (self.may_warn or estimate <= _QUIET * instance.scale):
            raise MismatchError(f"{at} its error estimate is {estimate:.1e}")
        tiny = (np.abs(truth.f) < estimate) & (np.abs(truth.f) > 1e3 * truth.radius)
        if not self.may_warn and (np.sign(f) != np.sign(truth.f))[tiny].any():
            raise MismatchError(f"{at} a tiny score has lost its sign")


def _answer(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return call(*arguments, **options)
    except (NoMinimizerError, NotUniqueError) as refusal:
        return refusal


def tally(trials: Iterable[Trial]) -> list[RouteResult]:
    """A route is undecided if no trial reached it, so that a new one cannot be forgotten."""
    sizes, failures = defaultdict[str, list[int]](list), dict[str, str]()
    for trial in trials:
        instance, routes = trial.instance(), list[str]()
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
        count, largest = len(sizes[route]), max(sizes[route], default=0)
        status: Status = "failed" if route in failures else "passed"
        return RouteResult(route, status, count, largest, failures.get(route, ""))

    return [result(str(route)) for route in Route]
