"""Why the joint problem has no unique minimizer, in words."""

from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

from jhf_ref.arithmetic.definiteness import definiteness
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.errors import NoMinimizerError, NotUniqueError, Remedy
from jhf_ref.exact.twins import first_twins, pair_among
from jhf_ref.problem import Problem

_UPWARD = Context(prec=4, rounding=ROUND_CEILING)


def not_unique(problem: Problem, gamma: Fraction) -> NotUniqueError:
    reached = problem.unlabeled[~problem.unreachable[problem.unlabeled]]
    twins = pair_among(reached, first_twins(problem.W)) if gamma == 0 else None
    cause = (
        f"unlabeled vertices {twins[0]} and {twins[1]} have duplicate rows in W"
        if twins
        else "W is singular or not positive semidefinite"
    )
    return NotUniqueError(
        f"(ΔS)_UU + γI is singular at gamma = {gamma}, because {cause}",
        Remedy.LARGER_GAMMA,
        Remedy.LIMIT,
    )


def no_minimizer(DeltaS_UU: RationalMatrix, gamma: Fraction) -> NoMinimizerError:
    rounded = rounded_up(_threshold(DeltaS_UU))
    return NoMinimizerError(
        f"W is not positive semidefinite, and (24) is unbounded below at gamma = {gamma}: "
        f"gamma must exceed {rounded:g}",
        Remedy.LARGER_GAMMA,
        Remedy.SADDLE,
    )


def rounded_up(value: Fraction) -> Decimal:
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
