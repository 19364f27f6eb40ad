"""Proofs about the spectrum of the true Ĥ, from a proposed factor, vector or inverse.

Each is checked by a matrix product whose rounding is bounded: step 3 of docs/reference.md.
"""

from dataclasses import dataclass

import numpy as np

from jhf_ref.trusted import require
from jhf_ref.trusted.digits.system import ScaledSystem, nu
from jhf_ref.trusted.rounding import EPSILON
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class InverseBound:
    """‖Ĥ⁻¹‖₂ ≤ 1/σ for the Ĥ of `system`."""

    system: ScaledSystem
    sigma: float


@np.errstate(all="ignore")
def positive_definite(system: ScaledSystem, sigma: float, R: Array) -> InverseBound:
    """Ĥ ⪰ σI, because it is within σ of RᵀR + 2σI."""
    A = shifted(system, sigma)
    from_shifting = EPSILON * np.abs(A.diagonal()).max()
    A -= R.T @ R
    from_remainder = 2 * nu(A)
    require(system.delta + from_shifting + gram_error(R) + from_remainder < sigma)
    return InverseBound(system, sigma)


@np.errstate(all="ignore")
def has_negative_curvature(system: ScaledSystem, z: Array) -> bool:
    """Whether zᵀĤz < 0 is proved. With z near unit length nothing leaves float64's range."""
    H = system.matrix
    square = z @ z
    from_products = 2 * len(H) * EPSILON * nu(H)
    doubt = (system.delta + from_products) * square
    return bool(1 / 2 <= square <= 2 and z @ (H @ z) < -doubt)


@np.errstate(all="ignore")
def invertible(system: ScaledSystem, X: Array) -> InverseBound:
    """If ‖I − XĤ‖₂ ≤ 1/2 then ‖Ĥ⁻¹‖₂ ≤ 2‖X‖₂, whether Ĥ is definite or not."""
    H = system.matrix
    size = nu(X)
    from_remainder = 2 * nu(np.eye(len(H)) - X @ H)
    from_forming = size * system.delta
    from_product = size * len(H) * EPSILON * nu(H)
    require(from_remainder + from_forming + from_product <= 1 / 2)
    return InverseBound(system, float(1 / (4 * size)))


def shifted(system: ScaledSystem, sigma: float) -> Array:
    """A = H̃ − 2σI, of which R should be a Cholesky factor."""
    A = system.matrix.copy()
    np.fill_diagonal(A, A.diagonal() - 2 * sigma)
    return A


def gram_error(R: Array) -> float:
    """A bound on the 2-norm of the rounding in RᵀR."""
    return float(len(R) * EPSILON * nu(R) ** 2)
