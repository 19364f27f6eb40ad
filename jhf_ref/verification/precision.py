"""The tolerance that admits the round-off of a solver in single precision."""

import math
from typing import get_args

from jhf_ref.errors import InvalidInputError
from jhf_ref.methods import Estimator
from jhf_ref.oracle.options import Precision
from jhf_ref.problem import Problem

_SINGLE_ROUND_OFF = 4 * 2.0**-23
_MOST_ROUND_OFF = 0.01  # On a graph that float32 cannot solve, more would pass nearly any answer.


def check_precision(precision: object) -> None:
    if precision not in get_args(Precision):
        raise InvalidInputError(f"precision must be float64 or float32, not {precision!r}")


def tolerance_in(
    precision: Precision, tolerance: float, problem: Problem, estimator: Estimator
) -> float:
    """In float32 it is at least 4εb, for the condition b by which the oracle grades large cases."""
    if precision == "float64":
        return tolerance
    from jhf_ref.oracle.large.tier import condition  # pydantic is slow to import.

    growth = math.sqrt((problem.W != 0).sum(axis=1).max())
    if estimator.penalty < math.inf:  # At infinity the fit is one product.
        growth = max(growth, condition(problem, estimator))
    return max(tolerance, min(_SINGLE_ROUND_OFF * growth, _MOST_ROUND_OFF))
