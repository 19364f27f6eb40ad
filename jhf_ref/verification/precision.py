"""The tolerance that admits the round-off of a solver in single precision."""

import math
from typing import get_args

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.methods import Estimator
from jhf_ref.oracle.options import SINGLE_ROUND_OFF, Precision
from jhf_ref.problem import Problem
from jhf_ref.trusted.tolerance import LabelRange, scales
from jhf_ref.validation import Array

# The tolerance also holds at the labels and beside them, where round-off is far less than at worst.
_MOST_ROUND_OFF = 1e-4


def check_precision(precision: object) -> None:
    if precision not in get_args(Precision):
        raise InvalidInputError(f"precision must be float64 or float32, not {precision!r}")


def tolerance_in(
    precision: Precision, tolerance: float, problem: Problem, estimator: Estimator
) -> float:
    """In float32 it is at least the round-off of the component and response that have the least.

    One tolerance holds for the whole answer, so any more would let one part excuse another.
    """
    if precision == "float64":
        return tolerance
    scale = np.broadcast_to(scales(problem), problem.y.shape)
    size = np.maximum(LabelRange.by_component(problem).size, scale)
    round_off = SINGLE_ROUND_OFF * _growth(problem, estimator)[:, None]
    counts = (scale > 0) & ~problem.unreachable[:, None]
    if not counts.any():
        return tolerance
    shares = (round_off * (size / np.where(counts, scale, 1)))[counts]
    return max(tolerance, min(float(shares.min()), _MOST_ROUND_OFF))


def _growth(problem: Problem, estimator: Estimator) -> Array:
    """At each vertex, the condition of its component, by which the oracle grades large cases."""
    from jhf_ref.oracle.large.tier import conditions  # pydantic is slow to import.

    own = np.sqrt((problem.W != 0).sum(axis=1))
    if estimator.penalty < math.inf:  # At infinity the fit is one product.
        own = np.maximum(own, conditions(problem, estimator))
    largest = np.ones(problem.component.max() + 1)
    np.maximum.at(largest, problem.component, own)
    return np.asarray(largest[problem.component])
