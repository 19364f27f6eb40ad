"""Why the joint problem has no unique minimizer, in words. The caller holds the proof."""

from decimal import ROUND_CEILING, Context
from fractions import Fraction

import numpy as np
from scipy import linalg

from jhf_ref.certify.digits.system import EPSILON, exponent_of, scaled
from jhf_ref.errors import NoMinimizerError, NotUniqueError, Remedy
from jhf_ref.problem import Problem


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


@np.errstate(under="ignore")
def no_minimizer(problem: Problem) -> NoMinimizerError:
    """The threshold −λ_min((ΔS)_UU) is a float64 estimate, raised to suffice as printed."""
    exponent, U = exponent_of(Fraction(problem.W.max())), problem.unlabeled
    W = scaled(problem.W, -exponent)
    degrees = W.sum(axis=1)
    E = W[:, U] / np.sqrt(np.maximum(degrees, np.finfo(float).tiny))[:, None]
    (least,) = linalg.eigvalsh(W[np.ix_(U, U)] - E.T @ E, subset_by_index=(0, 0))
    noise = 8 * problem.n * EPSILON * degrees.max()
    enough = Fraction(2) ** exponent * (Fraction(max(0.0, -least)) + Fraction(noise))
    shown = Context(4, ROUND_CEILING).divide(enough.numerator, enough.denominator)
    vaguely = "" if -least > 1000 * noise else "a threshold no larger than "
    return NoMinimizerError(
        "W is not positive semidefinite, and objective (24) is unbounded below at this gamma: "
        f"gamma must exceed {vaguely}{shown:g}",
        Remedy.LARGER_GAMMA,
        Remedy.SADDLE,
    )
