"""Every constant of the error estimates, each with its derivation.

One operation has a relative error of at most u = ε/2, unless it underflows. The error of a sum is
bounded for the worst case and never taken to average out: equal weights all round the same way.
"""

from typing import Any

EPSILON = 2.0**-52
SMALLEST_NORMAL = 2.0**-1022

# If round-off E has ‖H⁻¹E‖ ≤ ρ < 1, then H + E is invertible, and by Neumann's series the error is
# at most 1/(1 − ρ) times its first-order term. This ρ stays below 1 if a probe sees an eighth.
NEUMANN_LIMIT = 0.125

# A probe or a perturbed run samples an error and does not bound it. A normal sample is below a
# quarter of its spread one time in five, so three of them all are less than once in a hundred;
# and what they sample is the worst case, which real rounding seldom comes within a tenth of.
SAMPLING_MARGIN = 4

# How far an operand is moved to imitate round-off: the bound of `sum_error` on 28 terms, or the
# spread of independent roundings over 12,000 terms, which is u·√(terms/3).
PERTURBATION = 32 * EPSILON

# Conjugate gradients cannot shrink a residual's part along an eigenvector whose eigenvalue is not
# positive without meeting negative curvature. That part of a normal vector is below t with a
# chance under t, and the 2-norm is at most √n times the max-norm. So a random right-hand side
# solved to MISS/√n hides such an eigenvalue with a chance under MISS.
MISS = 1e-6


def sum_error(terms: Any) -> Any:
    """The error of a quotient of two sums of `terms` products, relative to its terms' sizes.

    In any order, each product meets at most `terms` roundings in a sum, which is 2·terms·u for
    both sums. The other 8u cover the division, scalings, and terms of second order.
    """
    return (terms + 4) * EPSILON


def average_error(terms: int) -> float:
    """The error of a weighted average of labels scaled as in `System`, which are below 2."""
    return float(2 * sum_error(terms))


def factorization_error(n: int) -> float:
    """The backward error of a solve with a matrix built from W, relative to a row's largest term.

    An entry passes through four stages of at most n terms each: the degrees, the product that
    forms the matrix, the factorization, and the substitutions.
    """
    return float(4 * sum_error(n))
