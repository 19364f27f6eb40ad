"""The paper's formulas in the order of its sections 2 to 5."""

from fractions import Fraction
from functools import cached_property
from typing import Generic

from jhf_ref.arithmetic.interface import M, inv, solve, stack
from jhf_ref.paper.graph import Graph


def schur(A: M) -> M:
    """Display (2): the Schur complement A*_LL of the block A_UU."""
    return A.LL - A.LU @ solve(A.UU, A.UL)


def predict(similarities: M, degrees: M, Y: M) -> M:
    """Remark 5, for one new case in each row; `degrees` holds the rows' sums on its diagonal."""
    return solve(degrees, similarities @ Y)


class Paper(Generic[M]):
    """Every formula of the paper on one graph. Each is evaluated when first read."""

    def __init__(self, graph: Graph[M]) -> None:
        self.graph = graph
        self.W = graph.W
        self.D = graph.D
        self.G = graph.G
        self.Y_L = graph.Y_L
        self.D_tilde_LL = graph.D_tilde_LL
        self.D_tilde_LU = graph.D_tilde_LU
        self.D_tilde_UL = graph.D_tilde_UL
        self.D_tilde_UU = graph.D_tilde_UU
        self.ones = graph.ones
        self.I: M = graph.W.identity()

    def Y(self, Y_U: M) -> M:
        """Display (3): the training response."""
        return stack(self.Y_L, Y_U)

    @cached_property
    def Delta(self) -> M:
        """The Laplacian."""
        return self.D - self.W

    @cached_property
    def S(self) -> M:
        """The stochastic smoother."""
        return inv(self.D) @ self.W

    @cached_property
    def Delta_tilde_LL(self) -> M:
        """The Laplacian of the supervised graph W_LL."""
        return self.D_tilde_LL - self.W.LL

    @cached_property
    def S_tilde_LL(self) -> M:
        """The smoother of the supervised graph."""
        return self.graph.D_tilde_LL_pinv @ self.W.LL

    @cached_property
    def S_tilde_UL(self) -> M:
        """The supervised predictor, with Remark 4's zero row for a vertex far from L."""
        return self.graph.D_tilde_UL_pinv @ self.W.UL

    @cached_property
    def f_tilde(self) -> M:
        """Display (6): the Nadaraya-Watson fit."""
        return stack(self.S_tilde_LL, self.S_tilde_UL) @ self.Y_L

    @cached_property
    def W_LUL(self) -> M:
        """The offset graph: the links between labeled vertices that pass through U."""
        return self.Delta.LU @ solve(self.Delta.UU, self.Delta.UL)

    @cached_property
    def Delta_LUL(self) -> M:
        """The Laplacian of the offset graph."""
        return self.D_tilde_LU - self.W_LUL

    @cached_property
    def S_LUL(self) -> M:
        """The smoother of the offset graph, with a zero row for a label far from U."""
        return self.graph.D_tilde_LU_pinv @ self.W_LUL

    @cached_property
    def W_semi_LL(self) -> M:
        """The semi-supervised graph."""
        return self.W.LL + self.W_LUL

    @cached_property
    def Delta_star_LL(self) -> M:
        """The Laplacian of the semi-supervised graph."""
        return schur(self.Delta)

    @cached_property
    def M_LL(self) -> M:
        """The smoother of the semi-supervised graph."""
        return inv(self.D.LL) @ self.W_semi_LL

    @cached_property
    def Q_L(self) -> M:
        """The share of each labeled vertex's degree that lies in L."""
        return inv(self.D.LL) @ self.D_tilde_LL

    @cached_property
    def Q_U(self) -> M:
        """The share of each unlabeled vertex's degree that lies in U."""
        return inv(self.D.UU) @ self.D_tilde_UU

    @cached_property
    def extension_UL(self) -> M:
        """Display (20): the map from a boundary f_L to the harmonic interior f_U."""
        return solve(self.I.UU - self.S.UU, self.S.UL)

    def harmonic(self, f_L: M) -> M:
        """The harmonic function with boundary f_L."""
        return stack(f_L, self.extension_UL @ f_L)

    @cached_property
    def f_clamped(self) -> M:
        """The clamped estimator, whose boundary is the labels."""
        return self.harmonic(self.Y_L)

    def boundary(self, loss: M, eta: int | Fraction = 1) -> M:
        """The solution of (19) for the quadratic loss (Y_L − f_L)ᵀ·loss·(Y_L − f_L)."""
        return solve(loss + eta * self.Delta_star_LL, loss @ self.Y_L)

    @cached_property
    def semi_supervised_boundary(self) -> M:
        """The boundary that solves (17)."""
        return self.M_LL @ self.Y_L

    @cached_property
    def P(self) -> M:
        """Display (22): the weight of each supervised estimate in each harmonic one."""
        return solve(self.I.UU - self.S.UU, solve(self.D.UU, self.D_tilde_UL))

    def objective(self, Y: M, f: M) -> M:
        """Display (24), at the training response Y and the fit f."""
        return (Y - f).T @ self.W @ (Y - f) + f.T @ self.Delta @ f + Y.U.T @ self.G @ Y.U

    @cached_property
    def DeltaS(self) -> M:
        """The quadratic form in Y that is left of (24) when f is optimal and γ = 0."""
        return self.Delta @ self.S

    @cached_property
    def H(self) -> M:
        """The matrix that Proposition 12 inverts."""
        return self.DeltaS.UU + self.G

    @cached_property
    def Y_hat_U(self) -> M:
        """Proposition 12: the estimate of the missing responses."""
        return -solve(self.H, self.DeltaS.UL @ self.Y_L)

    @cached_property
    def f(self) -> M:
        """Proposition 12: the joint harmonic fit."""
        return self.S @ self.Y(self.Y_hat_U)

    @cached_property
    def W_star_LL(self) -> M:
        """The Schur complement of W_UU in W."""
        return schur(self.W)

    @cached_property
    def Gamma_LL(self) -> M:
        """Display (25): the map from the labels to the boundary fit at γ = 0."""
        return inv(self.W_star_LL + self.Delta_star_LL) @ self.W_star_LL

    @cached_property
    def joint_boundary(self) -> M:
        """The boundary that solves (26)."""
        return self.boundary(self.W_star_LL)

    @cached_property
    def A(self) -> M:
        """The matrix of Lemma 14."""
        return self.S.LU @ solve(self.S.UU, self.extension_UL)

    @cached_property
    def C_gamma(self) -> M:
        """The inverse that Displays (29) and (30) share."""
        return inv(self.Delta.UU @ self.S.UU + self.G)

    @cached_property
    def W_inverse_UU_gamma(self) -> M:
        """Display (29): the regularized inverse of W_UU."""
        return self.C_gamma @ (self.I.UU - self.S.UU).T

    @cached_property
    def Delta_inverse_UU_gamma(self) -> M:
        """Display (30): the regularized inverse of Δ_UU."""
        return self.C_gamma @ self.S.UU.T

    @cached_property
    def W_star_LL_gamma(self) -> M:
        """Display (27): the regularized Schur complement of W."""
        return self.W.LL - self.W.LU @ self.W_inverse_UU_gamma @ self.W.UL

    @cached_property
    def Delta_star_LL_gamma(self) -> M:
        """Display (28): the regularized Schur complement of Δ."""
        return self.Delta.LL - self.Delta.LU @ self.Delta_inverse_UU_gamma @ self.Delta.UL

    @cached_property
    def Gamma_LL_gamma(self) -> M:
        """The regularized joint smoother."""
        return inv(self.W_star_LL_gamma + self.Delta_star_LL_gamma) @ self.W_star_LL_gamma

    @cached_property
    def harmonic_part(self) -> M:
        """Theorem 21: the part of f_U that spreads from the boundary fit."""
        return -self.Delta_inverse_UU_gamma.T @ self.Delta.UL @ self.Gamma_LL_gamma @ self.Y_L

    @cached_property
    def supervised_part(self) -> M:
        """Theorem 21: the part of f_U that comes from adjacent labels."""
        return (self.I.UU - self.Delta_inverse_UU_gamma.T @ self.Delta.UU) @ self.S.UL @ self.Y_L

    @cached_property
    def f_infinity(self) -> M:
        """Display (31): the limit of the fit as γ grows."""
        return stack(self.S.LL, self.S.UL) @ self.Y_L
