"""What a verdict is asked about, checked: the estimator, the problem and the answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref import validation
from jhf_ref.alignment import answer_in_order, in_vertex_order
from jhf_ref.certify import provable_problem
from jhf_ref.errors import InvalidInputError
from jhf_ref.methods import Estimator, estimator_of
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

MAX_SCORES = 50_000_000  # vertices times classes
_BEYOND_RANGE = "f has an entry beyond the range of float64"
_MARK_THEM = "mark the unlabeled vertices with None or NaN"


class NoGapError(InvalidInputError):
    """The labels have no gap, so some value probably stands for one."""


@dataclass(frozen=True, eq=False)
class GivenScores:
    """The answer in float64, as (n, k), and a bound on what that conversion lost of each entry."""

    problem: Problem
    answer: Array
    rounding: Array
    unrounded: Array  # in the caller's type, in which a score may be too small for float64


@dataclass(frozen=True, eq=False)
class GivenClasses:
    """The problem has one indicator for each of the `classes`.

    `numbers` is a column of the answer's places among those, with NaN for any other name.
    """

    problem: Problem
    classes: tuple[Any, ...]
    answer: Array
    numbers: Array

    @property
    def picked(self) -> Array:
        return np.asarray(self.numbers == range(len(self.classes)))


def given_scores(W: Any, y: Any, f: Any, estimator: Estimator) -> GivenScores:
    problem = _problem(W, y, estimator)
    unrounded = validation.real_array(answer_in_order(f, y, W), "f")
    answer, rounding = _checked_answer(unrounded, problem)
    return GivenScores(problem, answer, rounding, unrounded.reshape(answer.shape))


def given_classes(W: Any, labels: Any, predicted: Any, estimator: Estimator) -> GivenClasses:
    classes, numbers = class_numbers(W, labels)
    n = len(numbers)
    predicted = answer_in_order(predicted, labels, W, ("predicted", "labels"))
    answer = _names(predicted, n, "predicted")
    scores = n * len(classes)
    validation.refuse_past(scores, MAX_SCORES, "scores", "verify each component on its own")
    y = np.where(np.isnan(numbers)[:, None], np.nan, numbers[:, None] == range(len(classes)))
    problem = _problem(W, y, estimator)
    return GivenClasses(problem, classes, answer, _numbers(answer, classes)[:, None])


def class_numbers(W: Any, labels: Any) -> tuple[tuple[Any, ...], Array]:
    """The classes in order, and each vertex's place among them, or NaN if it is unlabeled."""
    names = _names(in_vertex_order(labels, W), validation.vertex_count(W), "labels")
    classes = _classes_in(names)
    return classes, _numbers(names, classes)


def checked_request(
    method: object, gamma: Any, tolerance: Any, parameters: Mapping[str, Any]
) -> tuple[Estimator, float]:
    """The estimator and the tolerance. Every method takes a γ of 0."""
    if strays := parameters.keys() & {"rational", "singular", "allow_saddle"}:
        raise TypeError(f"a verdict takes no {strays.pop()}")
    if gamma := validation.checked_gamma(gamma):
        parameters = {**parameters, "gamma": gamma}
    estimator = estimator_of(method, **parameters)
    tolerance = validation.checked_number(
        tolerance, "tolerance", "[0, inf)", lambda x: 0 <= x < math.inf
    )
    return estimator, tolerance


def _problem(W: Any, y: Any, estimator: Estimator) -> Problem:
    method = estimator.method
    problem = provable_problem(
        W, y, directed=method.takes_directed, keeps_sinks=method.sums_columns
    )
    # A single vertex has no room for a gap, so its label cannot stand for one.
    if estimator.method.keeps_labels and problem.n > 1 and not problem.unlabeled.size:
        cause = "no vertex is unlabeled (0 is a label too), so the clamped fit is only the labels"
        raise NoGapError(cause, _MARK_THEM)
    return problem


def _checked_answer(given: Array, problem: Problem) -> tuple[Array, Array]:
    """The answer in float64, as (n, k), and a bound on what that conversion lost of each entry."""
    n = problem.n
    k = problem.Y_L.shape[1]
    if given.shape != (n, k) and not (k == 1 and given.shape == (n,)):
        due = (n,) if problem.single_response else (n, k)
        raise InvalidInputError(
            f"f must be shaped like y, {due}, with the labeled vertices too, not {given.shape}"
        )
    given = given.reshape(n, k)
    if given.dtype == np.float64:
        return given, np.broadcast_to(0.0, given.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        try:
            rounded = given.astype(float)
        except OverflowError:
            raise InvalidInputError(_BEYOND_RANGE) from None
        is_inexact = (rounded != given) & ~np.isnan(rounded)
        if (is_inexact & np.isinf(rounded)).any():
            raise InvalidInputError(_BEYOND_RANGE)
        if given.dtype.kind != "f":  # NumPy compares a long integer only after rounding it.
            is_inexact |= np.isfinite(rounded) & (np.abs(rounded) >= 2.0**53)
        return rounded, np.where(is_inexact, np.spacing(np.abs(rounded)), 0.0)


def _names(values: Any, n: int, name: str) -> Array:
    """One Python object for each vertex, with None for any kind of gap."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy(object, na_value=None)
    array = np.array(validation.unmasked(values), dtype=object)
    if array.shape not in ((n,), (n, 1)):
        raise InvalidInputError(
            f"{name} must hold one class for each of the {n} vertices, not shape {array.shape}"
        )
    names = (x.item() if isinstance(x, np.generic) else x for x in array.flat)
    return np.fromiter((None if x != x or x == "" else x for x in names), dtype=object, count=n)


def _classes_in(labels: Array) -> tuple[Any, ...]:
    found = dict.fromkeys(labels.tolist())
    if None not in found and -1 in found and set(found) != {-1, 1}:
        raise NoGapError(
            "labels has no gap but holds −1, which scikit-learn uses for one", _MARK_THEM
        )
    if found.keys() <= {None}:
        raise InvalidInputError("labels has no class: every entry is None or NaN")
    return tuple(sorted(found.keys() - {None}, key=lambda x: (isinstance(x, str), x)))


def _numbers(names: Array, classes: tuple[Any, ...]) -> Array:
    places = {name: j for j, name in enumerate(classes)}
    return np.array([places.get(name, np.nan) for name in names], dtype=float)
