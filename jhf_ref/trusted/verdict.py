"""The one rule: right means that every graded score is within its tolerance, and every class is
proved to be kept or tied.
"""

import math
import sys
from typing import Literal, TypeAlias

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted.classes import Range
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON
from jhf_ref.validation import Array

Verdict: TypeAlias = Literal["right", "wrong", "undecided"]

_DISTANCE_ERROR = 2 * EPSILON  # for one subtraction and three sums


def graded_entries(problem: Problem, answer: Array, true: Enclosure) -> Array:
    """Those that a label determines. Where none reaches and the fit is 0, NaN is no error."""
    is_abstention = np.isnan(answer) & problem.unreachable[:, None]
    return np.asarray(~np.isnan(true.middle) & ~is_abstention)


def errors(answer: Array, rounding: Array, true: Enclosure, graded: Array) -> Range:
    """The error of each entry of an answer that is within `rounding` of `answer`; 0 if ungraded."""
    true.check_common_scale()
    distance = np.abs(answer - true.middle)
    radius = true.radius + rounding
    finite = np.minimum(distance, sys.float_info.max)  # If it overflowed, it is at least this.
    from_rounding = _DISTANCE_ERROR * finite + _DISTANCE_ERROR * radius
    low = np.fmax(finite - radius - from_rounding, 0)
    high = distance + radius + from_rounding
    is_no_number = ~np.isfinite(answer)
    low[is_no_number] = math.inf
    high[is_no_number | np.isnan(high)] = math.inf
    low[~graded] = high[~graded] = 0
    return Range(low, high)


def error_before_rounding(lower: Array, rounding: Array) -> Array:
    """A lower bound on each response's error, from one for the answer as rounded to float64."""
    return np.asarray(lower - rounding.max(axis=0) - _DISTANCE_ERROR * lower)


def verdict_on(found: Range, allowed: Array | float) -> Verdict:
    """On errors of scores, or on shares of classes."""
    if (found.low > allowed).any():
        return "wrong"
    if ((found.high <= allowed) & (found.high < math.inf)).all():
        return "right"
    return "undecided"


def verdict_on_all(verdicts: list[Verdict]) -> Verdict:
    if "wrong" in verdicts:
        return "wrong"
    return "undecided" if "undecided" in verdicts else "right"
