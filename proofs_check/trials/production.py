"""The float64 path as a model. Each quantity that a claim reads is first held against the truth."""

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias, cast

import numpy as np

from jhf_ref import float64
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.errors import AccuracyWarning, JhfError, JhfWarning
from jhf_ref.paper import QUANTITY_NAMES, labeled_first
from jhf_ref.validation import Array
from proofs_check.language.model import AnyModel
from proofs_check.language.numbers import Number
from proofs_check.trials.float_balls import EPSILON, FloatBalls, balls
from proofs_check.trials.judges import InconclusiveError, RefutedError
from proofs_check.trials.models import NumericModel
from proofs_check.trials.values import Point

_Formula: TypeAlias = Callable[[AnyModel], Any]

_OFFERED = frozenset([*QUANTITY_NAMES, "predicted_at_vertices", "predicted_between"])
# The path need not use the paper's formula, so it may err by this multiple of that one's bound.
_ALLOWANCE = 8
# However bad the conditioning, a larger relative error than this never counts as agreement, and
# the path promises to warn of it.
_LEAST_ACCURACY = 1e-8


class Production(NumericModel[FloatBalls]):
    """Reads its quantities from the float64 path; each has its measured error as a radius."""

    def __init__(self, point: Point, referee: AnyModel, salt: str) -> None:
        problem = point.problem
        self._literal = NumericModel.at(point, FloatBalls, salt)
        super().__init__(self._literal.graph, point, salt)
        self._referee = referee
        self._order = labeled_first(problem)
        self._read = dict[str, FloatBalls]()
        self._W = problem.dense.W.astype(float)
        self._y = np.full(problem.n, np.nan)
        self._y[problem.labeled] = problem.Y_L[:, 0]
        self._gamma = float(point.gamma)
        # Once for the whole graph, because results are cached and a warning is not repeated.
        self._has_warned = False

    def __getattribute__(self, name: str) -> Any:
        if name not in _OFFERED:
            return super().__getattribute__(name)
        if name not in self._read:
            self._read[name] = self._verified(name, attrgetter(name))
        return self._read[name]

    def boundary(self, loss: FloatBalls, eta: Any = 1) -> FloatBalls:
        if isinstance(eta, Number):  # It has an error of its own, which only the formula carries.
            return super().boundary(loss, cast(Any, eta))
        return self._verified(
            "boundary", lambda g: g.boundary(_rounded(g, loss), eta), loss.middle, float(eta)
        )

    def objective(self, Y: FloatBalls, f: FloatBalls) -> FloatBalls:
        """The formula, which carries the arguments' errors. The path's own is checked beside it."""
        if Y.columns == self.Y_L.columns:
            point = (v.middle[np.argsort(self._order), 0] for v in (Y, f))
            self._verified(
                "objective", lambda g: g.objective(_rounded(g, Y), _rounded(g, f)), *point
            )
        return super().objective(Y, f)

    def _verified(self, name: str, formula: _Formula, *arguments: Any) -> FloatBalls:
        truth = FloatBalls.enclosing(formula(self._referee))
        try:
            with warnings.catch_warnings(record=True) as issued:
                warnings.simplefilter("always", JhfWarning)
                answers = list(self._answers(name, *arguments))
        except JhfError as refusal:
            if self._tolerance(formula) == np.inf:
                doubt = f"{name} inverts a matrix that is singular to round-off"
                raise InconclusiveError(doubt) from None
            message = f"the float64 path refuses {name}, which exists: {refusal}"
            raise RefutedError(message) from None
        finally:
            if any(each.category is AccuracyWarning for each in issued):
                self._has_warned = True
        values = [self._labeled_first(value, truth) for value, _ in answers]
        errors = [abs(value - truth.middle) for value in values]
        for (_, estimate), error in zip(answers, errors, strict=True):
            self._require_accuracy(name, formula, estimate, error.max(), truth)
        size = abs(truth.middle).max()
        worst = np.max(errors)
        may_be_zero = size <= truth.radius.max()  # Then only an absolute error has a meaning.
        if worst > _LEAST_ACCURACY * (1 if may_be_zero else size):
            raise InconclusiveError(f"{name} is ill-conditioned, and off by {worst:.1e}")
        return FloatBalls(balls(values[-1], errors[-1] + truth.radius), truth.rows, truth.columns)

    def _answers(self, name: str, *arguments: Any) -> Iterator[tuple[Array, float]]:
        """The quantity and its error estimate, by each way that a user has of getting it."""
        W = self._W
        y = self._y
        if not name.startswith("predicted"):
            found = getattr(self._quantities, name)
            yield np.atleast_1d(found(*arguments) if arguments else found), np.inf
        match name:
            case "f":
                yield from ((fit.f, fit.error_estimate) for fit in self._joint_fits)
            case "Y_hat_U":
                yield from ((fit.y[np.isnan(y)], np.inf) for fit in self._joint_fits)
            case "predicted_at_vertices" | "predicted_between":
                rows = W @ (W / W.sum(axis=1, keepdims=True)) if name.endswith("between") else W
                yield from ((fit.predict(rows), np.inf) for fit in self._joint_fits)
            case "f_infinity":
                fit = float64.joint_harmonic(W, y, np.inf)
                yield fit.f, fit.error_estimate
            case "f_clamped":
                fit = float64.clamped_harmonic(W, y)
                yield fit.f, fit.error_estimate
            case "f_tilde":
                fit = float64.nadaraya_watson(W, y)
                yield np.where(fit.unreachable, 0.0, fit.f), fit.error_estimate  # Remark 4

    @cached_property
    def _quantities(self) -> float64.Quantities:
        return float64.quantities(self._W, self._y, self._gamma)

    @cached_property
    def _joint_fits(self) -> list[float64.Fit]:
        fit = float64.joint_harmonic(self._W, self._y, self._gamma, allow_saddle=True)
        return [fit] if fit.saddle else [fit, float64.joint_harmonic(self._W, self._y, self._gamma)]

    def _require_accuracy(
        self, name: str, formula: _Formula, estimate: float, error: float, truth: FloatBalls
    ) -> None:
        size = abs(truth.middle).max()
        doubt = truth.radius.max()
        if error <= len(self._order) * EPSILON * size:
            return
        scale = max(size, self._W.max(), np.nanmax(abs(self._y)), 1.0)
        limits = {
            "its conditioning": self._tolerance(formula),
            "its own error estimate": estimate + doubt,
            "its silence": np.inf if self._has_warned else _LEAST_ACCURACY * scale + doubt,
        }
        for reason, limit in limits.items():
            if not error <= limit:
                raise RefutedError(
                    f"the float64 path's {name} is off by {error:.1e}; {reason} allows {limit:.1e}"
                )

    def _tolerance(self, formula: _Formula) -> float:
        try:
            return float(_ALLOWANCE * formula(self._literal).radius.max())
        except SingularError:
            return np.inf

    def _labeled_first(self, value: Array, like: FloatBalls) -> Array:
        if value.ndim == 1:
            value = value[:, None]
        if value.shape != like.middle.shape:
            message = f"the float64 path gives shape {value.shape} for {like.middle.shape}"
            raise RefutedError(message)
        if like.rows == self.W.rows:
            value = value[self._order]
        if like.columns == self.W.rows:
            value = value[:, self._order]
        return value


def _rounded(g: AnyModel, matrix: FloatBalls) -> Any:
    """The floats that the path is given, in the arithmetic of g."""
    return g.W.of(matrix.middle, matrix.rows, matrix.columns)
