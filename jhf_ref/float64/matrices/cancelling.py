"""The paper's matrices in which terms cancel, in stochastic arithmetic.

Each is a stack of samples. Sample 0 is the plain float64 computation. In the others each operand is
moved at random by a few units in its last place, so their spread shows what round-off can do.

They come from blocks of W and Δ alone, never from a fit. Products are grouped so that a huge
inverse meets the weak weights that it cancels before it meets anything else.

References
----------
Vignes and La Porte's CESTAC method, as described at https://github.com/aquemy/CESTAC.
"""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.gth import eliminate
from jhf_ref.float64.rounding import PERTURBATION, SAMPLING_MARGIN
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_Z = "Δ_UU·S_UU + γI"
_SAMPLES = 4
# A determinant or pivot that the perturbation moves by this share of itself may as well be zero.
_UNSETTLED = 0.25


class CancellingQuantities:
    """Section 5. `positive` is the `Quantities` that gives the subtraction-free matrices."""

    def __init__(self, positive: Any, problem: Problem, gamma: float) -> None:
        self.positive = positive
        self.problem = problem
        self.gamma = gamma
        L = problem.labeled
        U = problem.unlabeled
        W = positive.W
        Delta = positive.Delta
        degrees = positive.D.diagonal()[:, None]
        self.W_LL = perturbed(W[np.ix_(L, L)], "W_LL")
        self.W_LU = perturbed(W[np.ix_(L, U)], "W_LU")
        self.W_UL = perturbed(W[np.ix_(U, L)], "W_UL")
        self.W_UU = perturbed(W[np.ix_(U, U)], "W_UU")
        self.Delta_LL = perturbed(Delta[np.ix_(L, L)], "Delta_LL")
        self.Delta_UU = perturbed(Delta[np.ix_(U, U)], "Delta_UU")
        self.d_L = degrees[L]
        self.d_U = degrees[U]
        self.I = np.eye(len(U))
        self.S_UU = self.W_UU / self.d_U

    @cached_property
    def W_star_LL(self) -> Array:
        return np.asarray(self.W_LL - self.W_LU @ solve(self.W_UU, self.W_UL, "W_UU"))

    @cached_property
    def Gamma_LL(self) -> Array:
        return solve(self.W_star_LL + self.Delta_star_LL, self.W_star_LL, "W*_LL + Δ*_LL")

    @cached_property
    def Delta_star_LL(self) -> Array:
        return perturbed(self.positive.Delta_star_LL, "Delta_star_LL")

    @cached_property
    def joint_boundary(self) -> Array:
        return self.boundary(self.W_star_LL, 1.0)

    def boundary(self, loss: Array, eta: float) -> Array:
        loss = perturbed(loss, "loss")
        return solve(loss + eta * self.Delta_star_LL, loss @ self.problem.Y_L, "loss + ηΔ*_LL")

    @cached_property
    def A(self) -> Array:
        interior = self.d_U * perturbed(self.positive.extension_UL, "extension_UL")
        return np.asarray(self.W_LU @ solve(self.W_UU, interior, "W_UU") / self.d_L)

    @cached_property
    def C_gamma(self) -> Array:
        """By LAPACK or by elimination, whichever holds more digits."""
        if self.gamma == 0 and self.problem.unreachable.any():
            raise singular(_Z)
        Z = self.Delta_UU - self.Delta_UU @ perturbed(self.Delta_UU / self.d_U, "I - S_UU")
        row_sums = self.S_UU.mT @ self.W_UL.sum(axis=-1, keepdims=True) + self.gamma
        found = []
        with suppress(NotUniqueError):
            found.append(solve(self.Delta_UU @ self.S_UU + self.gamma * self.I, self.I, _Z))
        with suppress(NotUniqueError):
            inverse, is_definite = inverse_by_elimination(Z, row_sums, _Z)
            # It swaps no rows, so on an indefinite Z it can lose digits that its spread hides.
            if is_definite or not found:
                found.append(inverse)
        if not found:
            raise singular(_Z)
        return perturbed(min(found, key=spread), "C_gamma")

    @cached_property
    def W_inverse_UU_gamma(self) -> Array:
        """As printed, or as (I − γC)·W_UU⁻¹, which does not cancel where C is huge."""
        found = [self.C_gamma @ (self.Delta_UU / self.d_U).mT]
        with suppress(NotUniqueError):
            found.append(solve(self.W_UU, self.I - self.gamma * self.C_gamma, "W_UU").mT)
        return np.asarray(min(found, key=spread))

    @cached_property
    def Delta_inverse_UU_gamma(self) -> Array:
        return np.asarray(self.C_gamma @ self.S_UU.mT)

    @cached_property
    def W_star_LL_gamma(self) -> Array:
        return np.asarray(self.W_LL - self.W_LU @ self.W_inverse_UU_gamma @ self.W_UL)

    @cached_property
    def Delta_star_LL_gamma(self) -> Array:
        return np.asarray(self.Delta_LL - self.spreading_UL.mT @ self.W_UL)

    @cached_property
    def spreading_UL(self) -> Array:
        """The regularized harmonic extension."""
        return np.asarray(self.Delta_inverse_UU_gamma.mT @ self.W_LU.mT)

    @cached_property
    def Gamma_LL_gamma(self) -> Array:
        total = self.W_star_LL_gamma + self.Delta_star_LL_gamma
        return solve(total, self.W_star_LL_gamma, "W*_LL,γ + Δ*_LL,γ")

    @cached_property
    def harmonic_part(self) -> Array:
        return np.asarray(self.spreading_UL @ (self.Gamma_LL_gamma @ self.problem.Y_L))

    @cached_property
    def supervised_part(self) -> Array:
        adjacent = self.W_UL @ self.problem.Y_L / self.d_U
        return np.asarray(adjacent - self.Delta_inverse_UU_gamma.mT @ (self.Delta_UU @ adjacent))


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
    A = np.ldexp(A, exponents)
    B = np.ldexp(B, exponents)
    signs, logarithms = np.linalg.slogdet(A)
    if (signs != signs[0]).any() or not largest(logarithms - logarithms[0]) < _UNSETTLED:
        raise singular(name)
    return np.asarray(np.linalg.solve(A, B))


def inverse_by_elimination(A: Array, row_sums: Array, name: str) -> tuple[Array, bool]:
    """A⁻¹ in each sample, and whether A is definite.

    A is symmetric, and its row sums are known better than its diagonal.
    """
    try:
        factors = [eliminate(-a, sums[:, 0]) for a, sums in zip(A, row_sums, strict=True)]
    except np.linalg.LinAlgError:
        raise singular(name) from None
    if not all(largest(each.pivots / factors[0].pivots - 1) < _UNSETTLED for each in factors):
        raise singular(name)
    inverses = np.array([factor.solve(np.eye(A.shape[-1])) for factor in factors])
    return inverses, not factors[0].negative_pivots


def singular(name: str) -> NotUniqueError:
    return NotUniqueError(f"{name} is singular to round-off; jhf.exact can tell whether it is")
