"""The paper's matrices in which terms cancel, each as a stack of `samples`.

They come from blocks of W and Δ alone, never from a fit. Products are grouped so that a huge
inverse meets the weak weights that it cancels before it meets anything else.
"""

from contextlib import suppress
from functools import cached_property

import numpy as np

from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.linalg.perturbation import (
    inverse_by_elimination,
    perturbed,
    singular,
    solve,
    spread,
)
from jhf_ref.float64.matrices.subtraction_free import SubtractionFreeQuantities
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_Z = "Δ_UU·S_UU + γI"


class CancellingQuantities:
    """Section 5, with the names of `Quantities`."""

    def __init__(self, positive: SubtractionFreeQuantities, problem: Problem, gamma: float) -> None:
        self.positive, self.problem, self.gamma = positive, problem, gamma
        L, U = problem.labeled, problem.unlabeled
        W, Delta, degrees = positive.W, positive.Delta, positive.D.diagonal()[:, None]
        self.W_LL, self.W_UL = (
            perturbed(W[np.ix_(L, L)], "W_LL"),
            perturbed(W[np.ix_(U, L)], "W_UL"),
        )
        self.W_LU, self.W_UU = (
            perturbed(W[np.ix_(L, U)], "W_LU"),
            perturbed(W[np.ix_(U, U)], "W_UU"),
        )
        self.Delta_LL = perturbed(Delta[np.ix_(L, L)], "Delta_LL")
        self.Delta_UU = perturbed(Delta[np.ix_(U, U)], "Delta_UU")
        self.d_L, self.d_U, self.I = degrees[L], degrees[U], np.eye(len(U))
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
            found.append(inverse_by_elimination(Z, row_sums, _Z))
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
