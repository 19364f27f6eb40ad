"""The limit of the joint fit as γ falls to 0, when (ΔS)_UU is singular."""

import math

import numpy as np
from flint import nmod_mat
from scipy import linalg

from jhf_ref.errors import NoMinimizerError, Remedy
from jhf_ref.float64 import limits
from jhf_ref.float64.joint.cholesky import delta_s
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.rounding import factorization_error
from jhf_ref.float64.system import ILL_CONDITIONED, Definiteness, Route, Solution, System
from jhf_ref.validation import Array

_PRIME = 2_147_483_629
_UNSURE = "(ΔS)_UU is singular to round-off and was treated as singular, which it may not be"


def solve_by_pseudoinverse(system: System) -> Solution:
    """The stationary point whose Y_U is shortest.

    An eigenvalue of 1e-17 and one of 0 give different limits, and float64 cannot tell them apart.
    So the error is finite only if the exact rank agrees with the number of eigenvalues kept.
    """
    K_UU = delta_s(system.graph, system.unlabeled)
    unit = K_UU.row_scale.max()
    values, vectors = linalg.eigh(K_UU.K / unit)
    noise = factorization_error(system.n) * max(1.0, largest(values))
    kept = np.abs(values) > noise
    right_side = vectors.T @ (system.right_side / unit)
    Y = system.Y(vectors[:, kept] @ (right_side[kept] / values[kept, None]))
    condition = 1 + 1 / np.abs(values[kept]).min(initial=math.inf)
    # To first order a pseudoinverse moves twice: with its eigenvalues, and with its null space.
    error = (2 * noise * condition + system.averaging_error) * largest(Y)
    cause = ILL_CONDITIONED
    nullity, solvable = _exact_structure(system)
    if nullity != np.count_nonzero(~kept):
        error = math.inf
        cause = _UNSURE
    elif not solvable:
        raise NoMinimizerError(
            "the objective has no minimizer at γ = 0, and the fit diverges as γ falls to 0: "
            "W is not PSD",
            Remedy.LARGER_GAMMA,
        )
    saddle = bool(values[0] < -noise)
    definiteness: Definiteness = "established" if error < math.inf else "estimated"
    f = system.graph.smooth(Y)
    return Solution(Route.PSEUDOINVERSE, f, error, cause, Y, error, saddle, definiteness)


def _exact_structure(system: System) -> tuple[int | None, bool]:
    """The nullity of K_UU, and whether K_UL·Y_L is in its range, from ranks modulo a prime.

    Floats are rationals, and these are their exact ranks unless the prime divides a pivot. K_UU is
    the Schur complement of D in [[D, W_·U], [W_U·, W_UU]], which spares the division.
    """
    if system.n > limits.RANKED_VERTICES:
        return None, True
    W = _residues(system.graph.W)
    U = system.unlabeled
    bordered = np.block([[np.diag(W.sum(axis=1)), W[:, U]], [W[U], W[np.ix_(U, U)]]])
    WY = W.astype(object) @ _residues(system.Y(0.0)).astype(object)
    rank = nmod_mat(bordered.tolist(), _PRIME).rank()
    augmented = np.hstack([bordered, np.vstack([WY, WY[U]])])
    return len(bordered) - rank, nmod_mat(augmented.tolist(), _PRIME).rank() == rank


def _residues(values: Array) -> Array:
    fractions, exponents = np.frexp(values)
    distinct, which = np.unique(exponents, return_inverse=True)
    powers = np.array([pow(2, int(exponent) - 53, _PRIME) for exponent in distinct])
    return np.asarray(np.ldexp(fractions, 53).astype(np.int64) % _PRIME * powers[which] % _PRIME)
