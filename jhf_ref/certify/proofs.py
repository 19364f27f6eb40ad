"""The certifier's entry point, `enclose`, and its choice of proof."""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, overload

import numpy as np

from jhf_ref.arithmetic.balls import precision
from jhf_ref.certify.bounds.balls import EPSILON, Ball
from jhf_ref.certify.digits import formulas, refinement
from jhf_ref.certify.digits.numbers import Certified, Goal
from jhf_ref.certify.digits.refusals import not_unique
from jhf_ref.certify.engine import BallEngine
from jhf_ref.errors import NoMinimizerError, NotCertifiedError, NotUniqueError
from jhf_ref.fit import unreachable_by
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.tolerance import scales
from jhf_ref.validation import Array

MAX_VERTICES_FOR_DIGITS = 2_000
FINEST = 2.0**-90  # of the labels' scale: as far as a residual in 30 digits goes
_WIDE = "the problem is too ill-conditioned for a bound in float64"
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class EnclosedFit:
    """Each entry of the true fit is within `radius` of `f`. Both have shape (n, k).

    `f` is NaN where nothing determines it. `chance` bounds the probability that a randomized test
    made a radius too small. If a radius is wider than was asked, `obstacles` say why.
    """

    f: Array
    radius: Array
    chance: float = 0.0
    obstacles: tuple[str, ...] = ()


@overload
def enclose(problem: Problem, estimator: Estimator, aim: Goal | None) -> Certified: ...
@overload
def enclose(
    problem: Problem, estimator: Estimator, aim: Array, enough: Array | None = None
) -> EnclosedFit: ...
def enclose(problem: Problem, estimator: Estimator, aim: Any, enough: Any = None) -> Any:
    """The true fit, by the first of these proofs that meets `aim`, or the estimator's refusal.

    1. For a radius in each response: the bounds of `BallEngine`, in float64. A radius that is
       `enough`, by default `aim`, is not worth a dearer proof. Only a small graph goes further.
    2. For a `Goal` of any number of digits: a float64 factorization, refined in Arb's balls.
    3. The formula as printed, in balls.
    4. For None, which asks for no error at all: the formula in rationals.
    """
    if aim is None:
        return formulas.exactly(problem, estimator)
    if isinstance(aim, Goal):
        return _to_digits(problem, estimator, aim)
    return _in_float64(problem, estimator, aim, aim if enough is None else enough)


def enclose_finely(problem: Problem, estimator: Estimator) -> tuple[EnclosedFit, EnclosedFit]:
    """The fit, and the fit to labels of 1, as closely as a proof in float64 can."""
    wider = problem.with_labels(np.column_stack([problem.Y_L, np.ones(len(problem.labeled))]))
    both = enclose(wider, estimator, FINEST * scales(wider.Y_L), 1e-11 * scales(wider.Y_L))
    fit, total = (replace(both, f=both.f[:, j], radius=both.radius[:, j]) for j in np.s_[:-1, -1:])
    return fit, total


@np.errstate(all="ignore")
def _in_float64(problem: Problem, estimator: Estimator, aim: Array, enough: Array) -> EnclosedFit:
    # Dividing by a power of two brings each response's largest label into [1, 2).
    units = np.ldexp(1.0, np.frexp(np.abs(problem.Y_L).max(axis=0))[1] - 1)
    is_zero = ~problem.Y_L.any(axis=0)  # Labels of zero have the fit zero, exactly.
    scaled = problem.with_labels(problem.Y_L / units)
    aim, enough = np.where(is_zero, 1.0, np.maximum(np.array([aim, enough]) / units, 2.0**-100))
    engine = BallEngine(scaled, aim, enough)
    try:
        f = estimator.run(engine)[0]
    except (NoMinimizerError, NotUniqueError):
        # These refusals are float64's own. On a small graph digits can prove or lift them.
        if (found := _by_digits(problem, estimator, units)) is None:
            raise
        f = found
    if not (f.radius <= enough).all() and (found := _by_digits(problem, estimator, units)):
        f, engine.chance = found, 0.0
    whole, radius = np.zeros((2, problem.n, len(units)))
    whole[~problem.unreachable] = np.nan_to_num(f.high) * units * ~is_zero
    # Either product may have underflowed.
    spread = (f.spread * units + 2 * math.ulp(0.0)) * ~is_zero
    radius[~problem.unreachable] = np.nan_to_num(spread, nan=math.inf, posinf=math.inf)
    radius[np.isinf(whole)] = math.inf
    if not estimator.decays:
        whole[unreachable_by(estimator, problem)] = np.nan
    obstacles = [] if (f.radius <= enough).all() else engine.obstacles or [_WIDE]
    return EnclosedFit(whole, radius, engine.chance, tuple(dict.fromkeys(obstacles)))


def _to_digits(problem: Problem, estimator: Estimator, goal: Goal) -> Certified:
    """The fit on the reachable part of a dense problem, whose numbers are taken exactly."""
    part = problem.reachable_part
    proofs = refinement.solve, formulas.in_balls, formulas.in_rationals
    is_unpenalized = estimator.inverts_H and not estimator.penalty
    # A difference of duplicates is an eigenvector of H with the eigenvalue γ.
    if is_unpenalized and estimator.singular == "raise" and part.duplicates:
        # If H is indefinite too, give that refusal as `jhf.exact` does, where it is quick.
        with suppress(NotUniqueError):
            for proof in proofs[: 1 if part.n > formulas.MAX_RATIONAL_VERTICES else None]:
                if estimator.allow_saddle or proof(part, estimator, Goal(bits=1)):
                    break
        raise not_unique(problem, Fraction(0))
    for proof in proofs:
        if found := proof(part, estimator, goal):
            return found
    raise formulas.beyond_reach(part.n, "the fit")


def _by_digits(problem: Problem, estimator: Estimator, units: Array) -> Ball | None:
    """The fit in `units`, by ball arithmetic, which copes with near singularity."""
    if problem.n > MAX_VERTICES_FOR_DIGITS or not estimator.method.formula:
        return None
    _log.info("solving again in higher precision")
    value, fractions = estimator.value, np.frompyfunc(Fraction, 1, 1)
    exactly = Estimator(estimator.method, value if value in (None, math.inf) else Fraction(value))
    scaled = problem.dense.with_labels(np.asarray(fractions(problem.Y_L) / fractions(units)))
    with suppress(NotCertifiedError), precision(256):
        f = _to_digits(scaled, exactly, Goal(bits=110)).f
        high = f.astype(float)
        low = (f - high).astype(float)
        return Ball(high, low, EPSILON * np.abs(low) + 2.0**-108)
    return None
