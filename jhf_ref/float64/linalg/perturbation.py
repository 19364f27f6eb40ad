"""Monte Carlo arithmetic: one formula run on a stack of matrices, to see which digits hold.

Sample 0 is the plain float64 computation. In the others each operand is moved at random by a few
units in its last place, so their distance from sample 0 shows what round-off can do.
"""

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.gth import eliminate
from jhf_ref.float64.rounding import PERTURBATION, SAMPLING_MARGIN
from jhf_ref.validation import Array

_SAMPLES = 4
# A determinant or pivot that the perturbation moves by this share of itself may as well be zero.
_UNSETTLED = 0.25


def perturbed(A: Array, salt: str) -> Array:
    """A stack of samples of A, which may be a stack already. `salt` seeds the disturbance."""
    random = np.random.default_rng(list(salt.encode()))
    moves = random.uniform(-PERTURBATION, PERTURBATION, (_SAMPLES, *A.shape[-2:]))
    moves[0] = 0
    return np.asarray(A + A * moves)


def spread(A: Array) -> float:
    """The estimated error of sample 0, in the max-norm."""
    return SAMPLING_MARGIN * largest(A - A[0])


def solve(A: Array, B: Array, name: str) -> Array:
    """A⁻¹B in each sample. `name` is what a refusal calls A."""
    A = perturbed(A, name)
    exponents = -np.frexp(np.abs(A[0]).max(axis=1, keepdims=True, initial=0.0))[1]
    A, B = np.ldexp(A, exponents), np.ldexp(B, exponents)
    signs, logarithms = np.linalg.slogdet(A)
    if (signs != signs[0]).any() or not largest(logarithms - logarithms[0]) < _UNSETTLED:
        raise singular(name)
    return np.asarray(np.linalg.solve(A, B))


def inverse_by_elimination(A: Array, row_sums: Array, name: str) -> Array:
    """A⁻¹ in each sample, for a symmetric A whose row sums are known better than its diagonal."""
    try:
        factors = [eliminate(-a, sums[:, 0]) for a, sums in zip(A, row_sums, strict=True)]
    except np.linalg.LinAlgError:
        raise singular(name) from None
    if not all(largest(each.pivots / factors[0].pivots - 1) < _UNSETTLED for each in factors):
        raise singular(name)
    return np.array([factor.solve(np.eye(A.shape[-1])) for factor in factors])


def singular(name: str) -> NotUniqueError:
    return NotUniqueError(f"{name} is singular to round-off; jhf.exact can tell whether it is")
