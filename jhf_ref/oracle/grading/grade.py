"""How close to the truth an answer has to be, and the verdict on one answer."""

import math
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np
from scipy import sparse

from jhf_ref.errors import HarnessError, NotCertifiedError
from jhf_ref.oracle.documents import excerpt
from jhf_ref.oracle.options import Precision
from jhf_ref.oracle.programs.protocol import Answer, Breakdown, Result
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.trusted.codings import Coding
from jhf_ref.trusted.rounding import check_processor
from jhf_ref.validation import Array

ILL_CONDITIONED = "ill-conditioned"  # in the names of the two such graphs in `core`
_SINGLE_OVER_DOUBLE = 2.0**29
_LEAST_ANSWER_OVER_TOLERANCE = 16
_TIE = 1e-6  # the least share of the total score that decides a class


@dataclass(frozen=True)
class Standard:
    """Round-off in `precision` is accepted, and so is `tolerance` times the case's scale."""

    precision: Precision = "float64"
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        if self.precision not in get_args(Precision):
            raise HarnessError(f"the precision must be float64 or float32, not {self.precision!r}")
        if not 0 <= self.tolerance < math.inf:
            raise HarnessError(f"the tolerance must be finite and not negative: {self.tolerance}")

    def __str__(self) -> str:
        more = f", or {self.tolerance:g} of the labels' scale" if self.tolerance else ""
        return f"{self.precision} round-off{more}"

    def options(self) -> str:
        """The flags that ask for this standard."""
        return " ".join(f"--{k} {x}" for k, x in vars(self).items() if x not in ("float64", 0))

    def keywords(self) -> str:
        """The arguments that ask for it in Python."""
        return ", ".join(f"{k}={x!r}" for k, x in vars(self).items() if x not in ("float64", 0))

    def relative(self, case: Case) -> float | None:
        """The main output's tolerance over the scale, for the response where that is most."""
        if not case.expected or not case.scale.any():
            return None
        limits = case.peaks(self.limits(case, case.operation.output))
        return float(_quotient(limits, case.scale).max())

    def limits(self, case: Case, output: str) -> Array:
        """The largest error that each entry of `output` may have, to broadcast against it."""
        expected = case.expected[output]
        round_off = expected.tolerance
        if self.precision == "float32":
            round_off = expected.float32_tolerance or _SINGLE_OVER_DOUBLE * round_off
        shares = expected.shares()
        if not self.tolerance:
            return round_off * shares
        within_response = _quotient(shares, case.peaks(shares))
        return np.asarray(
            np.maximum(round_off * shares, self.tolerance * case.scale * within_response)
        )

    def cannot_grade(self, case: Case) -> str | None:
        """Why a pass of `case` would mean nothing, or a failure would be unfair."""
        if self.precision == "float32" and case.refusals != ["invalid_input"]:
            if case.refusals:
                return "float32 cannot tell a singular matrix from its neighbors"
            if not all(map(_fits_float32, case.input.but(folds=None).arrays().values())):
                return "the input is beyond the range of float32"
        if self.tolerance and ILL_CONDITIONED in case.id:
            return "only an iteration that is run to round-off solves it"
        if case.expected:
            output = case.operation.output
            least = _LEAST_ANSWER_OVER_TOLERANCE * case.peaks(self.limits(case, output))
            largest = case.peaks(case.expected[output].array())
            # An offset that all labels share makes no answer harder to guess.
            is_faint = np.minimum(largest, case.scale) <= least
            if is_faint.all() or (is_faint & (case.scale > 0)).any():
                return "too loose to tell right from zeros"
        return None


STRICTEST = Standard()


@dataclass(frozen=True)
class Grade:
    """What is wrong with an answer, if anything.

    `fault` says the first thing in words. `faults` has each kind of thing with its size: an
    absolute error for a kind that ends in "-error", and otherwise a count. `ratio` is the worst
    error over its tolerance, and `graded` are the outputs that were compared.
    """

    fault: str | None = None
    faults: dict[str, float] = field(default_factory=dict)
    ratio: float | None = None
    graded: tuple[str, ...] = ()


def grade(case: Case, answer: Answer, standard: Standard = STRICTEST) -> Grade:
    try:
        check_processor()  # A solver in this process may have switched it.
    except NotCertifiedError as refusal:
        raise HarnessError(f"{refusal.cause}; run the solver with `jhf oracle check`") from None
    if isinstance(answer, Breakdown):
        return Grade(answer.reason, {answer.kind: 1})
    if answer.error is not None:
        return Grade(f"the program reported an error: {excerpt(answer.error, 500)}", {"error": 1})
    if answer.result is not None and case.expected:
        return _grade_result(case, answer.result, standard)
    if answer.refused in case.refusals:
        return Grade(graded=("refusals",))
    did = "gave a result"
    kind = "not-refused"
    if answer.refused is not None:
        did = f"refused with {excerpt(answer.refused)!r}"
        kind = f"refused-{answer.refused[:40]}"
    right = ["a result"] if case.expected else []
    right += [f"the refusal {code}" for code in case.refusals]
    return Grade(f"{did}, but the right answer is {' or '.join(right)}", {kind: 1})


def _grade_result(case: Case, result: Result, standard: Standard) -> Grade:
    required = case.operation.output
    if required == "classes":
        lags = case.expected[required].array()
        return _compare_choices(result, lags, float(standard.limits(case, required)))
    grades = {}
    for name, expected in case.expected.items():
        values = getattr(result, name, None)
        if values is not None:
            grades[name] = _compare(name, values, expected.array(), standard.limits(case, name))
    right = case.expected[required].array()
    has_classes = required == "f" and right.ndim == 1 and result.classes is not None
    if has_classes and (result.f is None or result.has_classes_among()):
        grades["classes"] = _compare_classes(result, right, standard.limits(case, "f"))
    elif required not in grades:
        return Grade(f"the result has no {required}", {f"{required}-missing": 1})
    for name in ("f", "classes"):
        if name in grades and not grades[name].fault:
            grades[name] = _changed(case, name, result, standard) or grades[name]
    return Grade(
        next((each.fault for each in grades.values() if each.fault), None),
        {kind: size for each in grades.values() for kind, size in each.faults.items()},
        max((each.ratio for each in grades.values() if each.ratio is not None), default=None),
        tuple(grades),
    )


def as_array(values: Any) -> Array | None:
    """An output with NaN for null; None if its rows differ in length."""
    try:
        return np.array(values, dtype=float)
    except ValueError:
        return None


def _compare(name: str, values: list[Any], right: Array, limits: Array) -> Grade:
    """The size of a fault is its error on the scale of the largest labels."""
    got = as_array(values)
    if got is None or (got.shape != right.shape and (got.size or right.size)):
        return _misshapen(name, values, right)
    got = got.reshape(right.shape)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        errors = np.nan_to_num(abs(got - right))
        ratios = np.nan_to_num(errors / limits)
        rescaled = np.nan_to_num(np.where(limits > 0, ratios * limits.max(), errors))
    ratio = float(ratios.max(initial=0))
    faults = {f"{name}-error": float(rescaled.max())} if (errors > limits).any() else {}
    misplaced = np.isnan(got) != np.isnan(right)
    if misplaced.any():
        faults[f"{name}-nulls"] = int(misplaced.sum())
        return Grade(_difference(name, got, right, misplaced), faults)
    if not faults:
        return Grade(ratio=None if np.isnan(right).all() else ratio)
    worst = ratios.argmax()
    limit = np.broadcast_to(limits, right.shape).flat[worst]
    excess = f"off by {errors.flat[worst]:.2g}, with a tolerance of {limit:.2g}"
    return Grade(f"{_difference(name, got, right, ratios)}: {excess}", faults, ratio)


def _compare_classes(result: Result, right: Array, tie: Array) -> Grade:
    """Where f is within `tie` of 0, either class is right, and so are 0 and null."""
    if not result.has_classes_among((-1, 0, 1, None)):
        return Grade("classes must be a list of −1 and 1, the signs of f", {"malformed": 1})
    got = np.array(result.classes, dtype=float)
    if len(got) != len(right):
        return _misshapen("classes", result.classes, right)
    wrong = np.where(np.isnan(right), ~np.isnan(got), (abs(right) > tie) & (got != np.sign(right)))
    if not wrong.any():
        return Grade()
    at = int(wrong.argmax())
    count = int(wrong.sum())
    where = f"classes[{at}] is {_shown(got[at])}, where f is {_shown(right[at])}"
    return Grade(f"{where}: {count} of {len(right)} classes are wrong", {"classes": count})


def _changed(case: Case, name: str, result: Result, standard: Standard) -> Grade | None:
    """The classes that an answer changes although its scores pass, as `verify` judges them.

    The class is the sign of a lone response, or the largest of several.
    """
    expected = case.expected["f"]
    if expected.totals is None:
        return None
    totals = np.abs(case.input.y or []).max() * np.abs(np.array(expected.totals, dtype=float))
    got = np.array(getattr(result, name), dtype=float).reshape(len(totals), -1)
    true = expected.array().reshape(got.shape)
    reading = Coding(slice(None), None, np.eye(got.shape[1]), None)
    rivals = reading.rivals(true)
    least_picked = np.where(reading.picked(got), rivals, math.inf).min(axis=1)
    lags = rivals.max(axis=1) - least_picked - 2 * expected.radius
    changed = lags > max(_TIE, standard.relative(case) or 0) * totals
    if not changed.any():
        return None
    at = int(np.where(changed, lags, -1).argmax())
    count = int(changed.sum())
    given, due = (", ".join(map(_shown, each[at])) for each in (got, true))
    where = f"{name}[{at}] is {given}, where f is {due}"
    return Grade(f"{where}: {count} of {len(true)} classes are changed", {"classes": count})


def _compare_choices(result: Result, lags: Array, tie: float) -> Grade:
    """A class is right if it trails the most probable one by no more than `tie`."""
    values = result.classes
    n, k = lags.shape
    if not result.has_classes_among(range(k)):
        return Grade(f"classes must be a list of the numbers 0 to {k - 1}", {"malformed": 1})
    if len(values) != n:
        return _misshapen("classes", values, lags[:, 0])
    behind = lags[np.arange(n), np.array(values, dtype=int)]
    at = int(behind.argmax())
    count = int((behind > tie).sum())
    if not count:
        return Grade(graded=("classes",))
    where = f"classes[{at}] is {values[at]}, not {lags[at].argmin()}"
    fault = f"{where}: {count} of {n} classes are wrong"
    return Grade(fault, {"classes": count}, None, ("classes",))


def _misshapen(name: str, values: list[Any], right: Array) -> Grade:
    fault = f"{name} has the wrong shape: {_shape(values)}, not {_shape(right.tolist())}"
    return Grade(fault, {f"{name}-shape": 1})


def _shape(values: list[Any]) -> str:
    """Such as "5 entries", "5 rows of 2 or 3", or "4 lists of 5 rows of 2"."""
    rows = [row for row in values if isinstance(row, list)]
    if any(row and isinstance(row[0], list) for row in rows):
        return f"{len(values)} lists of {' or '.join(sorted(set(map(_shape, rows)))[:3])}"
    widths = sorted(set(map(len, rows)))
    parts = f"rows of {' or '.join(map(str, widths[:3]))}" if widths else "entries"
    return f"{len(values)} {parts}"


def _quotient(dividends: Array, divisors: Array) -> Array:
    """With 0 for a response of zeros, which has no scale."""
    return np.asarray(dividends / np.where(divisors > 0, divisors, math.inf))


def _difference(name: str, got: Array, right: Array, badness: Array) -> str:
    at = np.unravel_index(badness.argmax(), badness.shape)
    return f"{name}{''.join(f'[{i}]' for i in at)} is {_shown(got[at])}, not {_shown(right[at])}"


def _shown(value: Any) -> str:
    return "null" if np.isnan(value) else repr(float(value))


def _fits_float32(value: Any) -> bool:
    if isinstance(value, str):
        return True
    sizes = np.abs(value.data if sparse.issparse(value) else value)
    least = float(np.finfo(np.float32).tiny)
    most = float(np.finfo(np.float32).max)
    return bool(np.all((sizes == 0) | ((least <= sizes) & (sizes <= most))))
