"""Why the joint problem has no minimizer, in words. The callers hold the proofs."""

from fractions import Fraction

import numpy as np
from scipy import linalg

from jhf_ref.errors import NoMinimizerError, Remedy
from jhf_ref.exact.refusals import rounded_up
from jhf_ref.problem import Problem
from jhf_ref.reference._system import EPSILON, exponent_of, scaled


def no_minimizer(problem: Problem) -> NoMinimizerError:
    threshold, noise = _threshold(problem)
    enough = rounded_up(threshold + noise)
    value = f"{enough:g}" if threshold > 1000 * noise else f"a threshold no larger than {enough:g}"
    return NoMinimizerError(
        "W is not positive semidefinite, and objective (24) is unbounded below at this gamma: "
        f"gamma must exceed {value}",
        Remedy.LARGER_GAMMA,
        Remedy.SADDLE,
    )


@np.errstate(under="ignore")
def _threshold(problem: Problem) -> tuple[Fraction, Fraction]:
    """A float64 estimate of −λ_min((ΔS)_UU), and the size of its round-off."""
    exponent, U = exponent_of(Fraction(problem.W.max())), problem.unlabeled
    W = scaled(problem.W, -exponent)
    degrees = W.sum(axis=1)
    E = W[:, U] / np.sqrt(np.maximum(degrees, np.finfo(float).tiny))[:, None]
    (least,) = linalg.eigvalsh(W[np.ix_(U, U)] - E.T @ E, subset_by_index=(0, 0))
    noise, scale = 8 * problem.n * EPSILON * degrees.max(), Fraction(2) ** exponent
    return scale * Fraction(max(0.0, -least)), scale * Fraction(noise)
