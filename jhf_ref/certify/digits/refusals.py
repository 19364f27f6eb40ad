"""Why the joint problem has no unique minimizer, in words."""

from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

import numpy as np
from scipy import linalg

from jhf_ref.arithmetic.rational import NOT_PSD, RationalMatrix, definiteness
from jhf_ref.errors import NoMinimizerError, NotUniqueError, Remedy
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.trusted.digits.system import exponent_of, scaled
from jhf_ref.trusted.rounding import EPSILON

_UPWARD = Context(prec=4, rounding=ROUND_CEILING)
_BISECTIONS = 16  # of an interval [x, 2x], for four digits
_CLEAR_OF_NOISE = 1000  # An eigenvalue this many times its round-off is good to three digits.


def not_unique(problem: Problem, gamma: Fraction) -> NotUniqueError:
    pair = problem.duplicates if gamma == 0 else None
    cause = (
        f"unlabeled vertices {pair[0]} and {pair[1]} have duplicate rows in W"
        if pair
        else "W is singular or not positive semidefinite"
    )
    return NotUniqueError(
        f"(ΔS)_UU + γI is singular at gamma = {gamma}, because {cause}",
        Remedy.LARGER_GAMMA,
        Remedy.LIMIT,
    )


def no_limit() -> NoMinimizerError:
    return NoMinimizerError(
        "(ΔS)_UU + γI is singular and the fit grows without bound near this gamma",
        Remedy.LARGER_GAMMA,
    )


def no_minimizer(problem: Problem, gamma: Fraction) -> NoMinimizerError:
    """The caller holds the proof. The threshold −λ_min((ΔS)_UU) is found in rationals."""
    paper = Paper(numeric_graph(RationalMatrix, problem))
    threshold = _rounded_up(_threshold(paper.DeltaS.UU))
    return _unbounded(f"gamma = {gamma}", f"{threshold:g}")


@np.errstate(under="ignore")
def no_minimizer_by_estimate(problem: Problem) -> NoMinimizerError:
    """The caller holds the proof. The threshold −λ_min((ΔS)_UU) is only a float64 estimate."""
    U = problem.unlabeled
    exponent = exponent_of(Fraction(problem.W.max()))
    W = scaled(problem.W, -exponent)
    degrees = W.sum(axis=1)
    E = W[:, U] / np.sqrt(np.maximum(degrees, np.finfo(float).tiny))[:, None]
    (least,) = linalg.eigvalsh(W[np.ix_(U, U)] - E.T @ E, subset_by_index=(0, 0))
    noise = 8 * problem.n * EPSILON * degrees.max()
    scaled_threshold = Fraction(max(0.0, -least)) + Fraction(noise)
    threshold = _rounded_up(Fraction(2) ** exponent * scaled_threshold)
    if -least > _CLEAR_OF_NOISE * noise:
        return _unbounded("this gamma", f"{threshold:g}")
    return _unbounded("this gamma", f"a threshold no larger than {threshold:g}")


def _unbounded(where: str, threshold: str) -> NoMinimizerError:
    return NoMinimizerError(
        f"W is not positive semidefinite, and objective (24) is unbounded below at {where}: "
        f"gamma must exceed {threshold}",
        Remedy.LARGER_GAMMA,
        Remedy.SADDLE,
    )


def _rounded_up(value: Fraction) -> Decimal:
    """To four digits, so that a threshold still suffices as it is printed."""
    return _UPWARD.divide(value.numerator, value.denominator)


def _threshold(K: RationalMatrix) -> Fraction:
    """An upper bound, good to four digits, on −λ_min of an indefinite K."""

    def suffices(shift: Fraction) -> bool:
        return definiteness(K + shift * K.identity()) != NOT_PSD

    # Bisect on the exponent first: the eigenvalue may be as small as round-off.
    low = -1
    high = 1
    while suffices(Fraction(2) ** low) or not suffices(Fraction(2) ** high):
        low *= 4
        high *= 4
    while high - low > 1:
        middle = (low + high) // 2
        if suffices(Fraction(2) ** middle):
            high = middle
        else:
            low = middle

    below = Fraction(2) ** low
    above = Fraction(2) ** high
    for _ in range(_BISECTIONS):
        shift = (below + above) / 2
        if suffices(shift):
            above = shift
        else:
            below = shift
    return above
