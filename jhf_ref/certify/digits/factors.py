"""LAPACK's proposals for the proofs about the spectrum of Ĥ."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg

from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.digits import spectrum
from jhf_ref.trusted.digits.spectrum import InverseBound
from jhf_ref.trusted.digits.system import ScaledSystem
from jhf_ref.validation import Array


class Factored(NamedTuple):
    """A proved bound on Ĥ⁻¹, and a function that approximates it."""

    inverse: InverseBound
    solve: Callable[[Array], Array]


def as_definite(system: ScaledSystem) -> Factored:
    """The σ that is tried is twice what the rounding of H̃'s own factor calls for."""
    try:
        R = linalg.cholesky(system.matrix, check_finite=False)
        sigma = 2 * (system.delta + spectrum.gram_error(R))
        A = spectrum.shifted(system, sigma)
        R_of_A = linalg.cholesky(A.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        raise UnprovedError from None
    inverse = spectrum.positive_definite(system, sigma, R_of_A)
    return Factored(inverse, partial(linalg.cho_solve, (R, False), check_finite=False))


def as_invertible(system: ScaledSystem) -> Factored:
    try:
        X = np.linalg.inv(system.matrix)
    except np.linalg.LinAlgError:
        raise UnprovedError from None
    return Factored(spectrum.invertible(system, X), X.__matmul__)


def is_proved_indefinite(system: ScaledSystem) -> bool:
    _, vectors = linalg.eigh(system.matrix, subset_by_index=(0, 0))
    return spectrum.has_negative_curvature(system, vectors[:, 0])
