"""An estimator's formula as printed: on balls, at a precision doubled as needed, or exactly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.certify.digits import refusals
from jhf_ref.certify.digits.numbers import Goal
from jhf_ref.errors import NotCertifiedError
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.digits import Certified, formulas
from jhf_ref.validation import Array

MAX_VERTICES = 1500
MAX_RATIONAL_VERTICES = 250
_FIRST_EXTRA_BITS = 128
_MAX_EXTRA_BITS = 8192
# Vertices cubed times extra bits: a few minutes of Arb.
_MAX_WORK = 5 * 10**11


def precisions(n: int, start: int) -> Iterator[int]:
    """The working precisions worth trying on n vertices."""
    extra = _FIRST_EXTRA_BITS
    while n <= MAX_VERTICES and extra <= _MAX_EXTRA_BITS and n**3 * extra <= _MAX_WORK:
        yield start + extra
        extra *= 2


def in_balls(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    """The fit, if balls meet the goal at some precision."""
    for bits in precisions(problem.n, goal.starting_bits(problem.Y_L)):
        try:
            with precision(bits):
                found = formulas.in_balls(problem, estimator)
        except UnprovedError:
            continue
        except formulas.IndefiniteError:
            raise refusals.no_minimizer_by_estimate(problem) from None
        if goal.is_met_by(found.f, found.Y):
            return found
    return None


def in_rationals(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    """The exact fit as balls, if the graph is small enough."""
    if problem.n > MAX_RATIONAL_VERTICES:
        return None
    f, Y, saddle = _as_fractions(problem, estimator)
    with precision(max(goal.starting_bits(f), goal.starting_bits(Y))):
        return Certified(balls(f), balls(Y), saddle)


def exactly(problem: Problem, estimator: Estimator) -> Certified:
    """f and Y on the reachable part, as sympy rationals."""
    f, Y, saddle = _as_fractions(problem, estimator)
    return Certified(as_sympy(f), as_sympy(Y), saddle)


def _as_fractions(problem: Problem, estimator: Estimator) -> Certified:
    part = problem.reachable_part
    try:
        return formulas.in_rationals(part, estimator)
    except formulas.IndefiniteError:
        raise refusals.no_minimizer(part, estimator.penalty) from None
    except formulas.ManySolutionsError:
        raise refusals.not_unique(problem, estimator.penalty) from None
    except formulas.NoLimitError:
        raise refusals.no_limit() from None


def as_sympy(entries: Any) -> Array:
    """From `Fraction`s, or the entries of a `RationalMatrix`."""
    return np.asarray(np.frompyfunc(_sympy_rational, 1, 1)(entries))


def _sympy_rational(x: Any) -> Any:
    return sympy.Rational(int(x.numerator), int(x.denominator))


def beyond_reach(n: int, what: str) -> NotCertifiedError:
    tried = (
        f"every precision allowed for {n:,} vertices"
        if n <= MAX_VERTICES
        else f"float64, the only factorization tried above {MAX_VERTICES:,} vertices"
    )
    return NotCertifiedError(
        f"cannot certify {what}: its system is singular, or too ill-conditioned for {tried}; "
        "a larger gamma or fewer vertices may help"
    )
