"""Label spreading to any number of decimal places. It has square roots, so `reference` lacks it.

With C the diagonal matrix of W's column sums and u = C^½·f, the fit solves
u − αWC⁻¹u = (1 − α)C^½·Y. No column of WC⁻¹ sums to more than 1, so a residual r leaves u within
‖r‖₁/(1 − α) of the truth. A float64 factor proposes each correction, and Arb encloses r.
"""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat
from scipy import linalg

from jhf_ref.arithmetic.balls import balls, precision, to_array
from jhf_ref.methods import SPREADING, estimator_of
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_BITS_PER_PLACE = 4
_BITS_FOR_RANGE = 2200  # The labels, and the roots of the column sums, may each span float64's.
_without_radii = np.frompyfunc(arb.mid, 1, 1)


def normalized(W: Array) -> Array:
    """C^-½·W·C^-½ in float64, where an empty column counts as 1."""
    sums = W.sum(axis=0)
    root = np.sqrt(np.where(sums > 0, sums, 1))
    return np.asarray(W / root / root[:, None])


def fit(problem: Problem, alpha: object, places: int) -> Array:
    """The fit on a dense W as `Fraction`s, each within 10^-places."""
    alpha = estimator_of(SPREADING, alpha=alpha).value
    W = problem.W
    is_read = W.any(axis=0)
    factor = linalg.lu_factor(np.eye(problem.n) - alpha * W / np.where(is_read, W.sum(axis=0), 1))
    with precision(_BITS_PER_PLACE * places + _BITS_FOR_RANGE):
        weights = balls(W)
        sums = (weights.sum(axis=0) + balls(1.0 - is_read))[:, None]
        root = np.sqrt(sums)
        rest = 1 - arb(alpha)
        source = rest * root * balls(np.nan_to_num(problem.y))
        allowed = rest * min(root.flat, key=arb.mid) / 10**places
        matrix = arb_mat(weights.tolist())
        u = balls(np.zeros(source.shape))
        previous = arb.pos_inf()
        while True:
            residual = source - u + alpha * to_array(matrix * arb_mat((u / sums).tolist()))
            norm = np.abs(residual).sum().upper()
            if norm < allowed:
                f = np.frompyfunc(_as_fraction, 1, 1)(u / root)
                return problem.shaped_like_y(np.asarray(f))
            if not 2 * norm < previous:
                raise ArithmeticError("α is too near 1 for a float64 factor")
            previous = norm
            direction = linalg.lu_solve(factor, (residual / norm).astype(float))
            u = _without_radii(u + norm * balls(direction))


def _as_fraction(x: arb) -> Fraction:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
