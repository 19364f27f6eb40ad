"""Why the joint problem has no unique minimizer, in words."""

from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

import numpy as np
from scipy import linalg

from jhf_ref.arithmetic.rational import RationalMatrix, definiteness
from jhf_ref.certify.digits.system import EPSILON, exponent_of, scaled
from jhf_ref.errors import NoMinimizerError, NotUniqueError, Remedy
from jhf_ref.problem import Problem

_UPWARD = Context(prec=4, rounding=ROUND_CEILING)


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


def no_minimizer(DeltaS_UU: RationalMatrix, gamma: Fraction) -> NoMinimizerError:
    return _unbounded(f"gamma = {gamma}", f"{_rounded_up(_threshold(DeltaS_UU)):g}")


@np.errstate(under="ignore")
def no_minimizer_by_estimate(problem: Problem) -> NoMinimizerError:
    """The caller holds the proof. The threshold −λ_min((ΔS)_UU) is only a float64 estimate."""
    exponent, U = exponent_of(Fraction(problem.W.max())), problem.unlabeled
    W = scaled(problem.W, -exponent)
    degrees = W.sum(axis=1)
    E = W[:, U] / np.sqrt(np.maximum(degrees, np.finfo(float).tiny))[:, None]
    (least,) = linalg.eigvalsh(W[np.ix_(U, U)] - E.T @ E, subset_by_index=(0, 0))
    noise = 8 * problem.n * EPSILON * degrees.max()
    enough = _rounded_up(Fraction(2) ** exponent * (Fraction(max(0.0, -least)) + Fraction(noise)))
    vaguely = "" if -least > 1000 * noise else "a threshold no larger than "
    return _unbounded("this gamma", f"{vaguely}{enough:g}")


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
        return definiteness(K + shift * K.identity()) >= 0

    # Bisect on the exponent first: the eigenvalue may be as small as round-off.
    low, high = -1, 1
    while suffices(Fraction(2) ** low) or not suffices(Fraction(2) ** high):
        low, high = 4 * low, 4 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if suffices(Fraction(2) ** middle) else (middle, high)
    below, above = Fraction(2) ** low, Fraction(2) ** high
    for _ in range(16):
        shift = (below + above) / 2
        below, above = (below, shift) if suffices(shift) else (shift, above)
    return above
