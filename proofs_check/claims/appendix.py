"""Appendix A: the steps of the printed proofs."""

from typing import Any

from jhf_ref.arithmetic.interface import inv, solve
from jhf_ref.paper import schur
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.language.claim import Erratum, Fault, claim
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Equal,
    Iff,
    RadiusBelowOne,
    Statement,
    Zero,
)
from proofs_check.language.words import (
    entry,
    magnitudes,
)


@claim("diagonal-dominance", "proof of Proposition 7", up_to="exact")
def laplacian_is_dominant(g: ExactModel) -> Statement:
    """Δ is symmetric, and each diagonal entry is the sum of the sizes of the others in its row."""
    sizes = magnitudes(g.Delta)

    def is_balanced(i: Any) -> Statement:
        return Equal(g.sum_over("LU", lambda j: entry(sizes, i, j)), 2 * entry(g.Delta, i, i))

    return And(Equal(g.Delta, g.Delta.T), g.for_each("LU", is_balanced))


@v.step("normalized-weights", "proof of Proposition 8", assuming=[v.w_is_psd])
def smoother_is_self_adjoint(g: AnyModel) -> Statement:
    """0 ⪯ D^½SD^−½ ⪯ I, which free of square roots is 0 ⪯ DS ⪯ D."""
    return And(PSD(g.D @ g.S), PSD(g.D - g.D @ g.S))


@Erratum(
    Fault.TYPO_OR_COPY,
    "Δ_UU ≻ 0 gives N(Δ_UU) = {1}.",
    lambda g: Zero(g.Delta.UU @ g.ones.U),
    witnesses.ONE_EDGE,
    "The zero vector is meant, and the argument goes on as if it stood there.",
)
@claim(
    "interior-null-space", "proof of Proposition 10", assuming=[v.labels_reach_all], up_to="exact"
)
def interior_laplacian_splits(g: ExactModel) -> Statement:
    """N(Δ_UU) = {0}, and Δ_UU is D̃_UL plus the Laplacian of the subgraph on U."""
    split = g.D_tilde_UL + (g.D_tilde_UU - g.W.UU)
    return And(v.on_null_space(g, [g.Delta.UU], Zero), Equal(g.Delta.UU, split))


def _doubled_form(g: AnyModel, part: str, v1: Any, v2: Any) -> tuple[Any, Any]:
    """The matrix V of (33) on these vertices, and the same as a sum of two squares."""
    W, D, Delta = (A.block(part, part) for A in (g.W, g.D, g.Delta))
    V = v1.T @ W @ v1 + v1.T @ W @ v2 + v2.T @ W @ v1 + v2.T @ D @ v2
    return V, (v1 + v2).T @ W @ (v1 + v2) + v2.T @ Delta @ v2


@v.step("eq-33", "proof of Proposition 11", displays=[33], assuming=[v.w_is_psd])
def doubled_form(g: AnyModel) -> Statement:
    """V = [W, W; W, D] is a sum of two squares, and its Schur complement W − WD⁻¹W is ΔS."""
    V, squares = _doubled_form(g, "LU", *g.directions("LU", "LU"))
    return And(Equal(V, squares), PSD(V), Equal(g.W - g.W @ inv(g.D) @ g.W, g.DeltaS))


@v.step(
    "eq-34",
    "proof of Proposition 12",
    displays=[34, 35],
    is_legible=False,
    assuming=[v.h_is_invertible],
)
def score_equations(g: AnyModel) -> Statement:
    """The gradient of (24) is 2D_UU times the left of (34) in Y_U, and 2D(f − SY) in f."""

    def scores(Y: Any, f: Any) -> tuple[Any, Any]:
        in_Y_U = g.S.UU @ (Y.U - f.U) + g.S.UL @ (Y.L - f.L) + inv(g.D.UU) @ g.G @ Y.U
        return in_Y_U, f - g.S @ Y

    solution, (dY, df) = v.joint_expansion_point(g)
    anywhere = g.Y(g.arbitrary("Y", "U")), g.arbitrary("f", "LU")
    in_Y_U, in_f = scores(*anywhere)
    half_gradient = v.expansion(g.objective, anywhere, [dY, df]).block("T", "Y")
    return And(
        Equal(half_gradient, dY.U.T @ g.D.UU @ in_Y_U + df.T @ g.D @ in_f),
        *map(Zero, scores(*solution)),
    )


@v.step("eq-36", "proof of Lemma 13", displays=[36])
def doubled_interior_form(g: AnyModel) -> Statement:
    """Δ_UU S_UU is PSD iff the doubled form on U is, and is ≻ 0 iff W_UU and Δ_UU are."""
    Z = g.Delta.UU @ g.S.UU
    _, squares = _doubled_form(g, "U", *g.coordinates("U", "U"))
    return And(Iff(PSD(Z), PSD(squares)), Iff(PD(Z), PD(squares), And(PD(g.W.UU), PD(g.Delta.UU))))


@v.step("eq-37", "proof of Lemma 14", displays=[37], assuming=[v.w_is_psd, v.z_is_pd])
def complements_are_psd(g: AnyModel) -> Statement:
    """B₁ ⪰ 0 and B₂ ⪰ 0, and B₂ is similar to A; free of square roots, D^½B₂D^½ = D_LL A."""
    B2 = g.W.LU @ solve(g.Delta.UU @ g.S.UU, g.W.UL)
    return And(PSD(g.W_star_LL), PSD(g.Delta_star_LL), PSD(B2), Equal(B2, g.D.LL @ g.A))


def _over_both(g: AnyModel, right: Any) -> Any:
    """S_UU⁻¹(I − S_UU)⁻¹S_UL times `right`: the E of (41) for S_LL, and its F for S_LU."""
    return solve(g.S.UU, g.extension_UL) @ right


@v.step("eq-40", "proof of Lemma 17", displays=[40, 41], assuming=v.AT_GAMMA_ZERO)
def labeled_fit_by_elimination(g: AnyModel) -> Statement:
    """f_L = (S_LL + S_LU X)Y_L for X = −(ΔS)_UU⁻¹(ΔS)_UL = (I − F)⁻¹(E − S_UU⁻¹S_UL)."""
    X = -solve(g.DeltaS.UU, g.DeltaS.UL)
    E = _over_both(g, g.S.LL)
    F = _over_both(g, g.S.LU)
    return And(
        Equal(g.f.L, (g.S.LL + g.S.LU @ X) @ g.Y_L),
        Equal(X, solve(g.I.UU - F, E - solve(g.S.UU, g.S.UL))),
        Equal(g.S.LL + g.S.LU @ X, solve(g.I.LL - g.A, schur(g.S))),
    )


@v.step(
    "eq-42",
    "proof of Lemma 17",
    displays=[42, 43],
    assuming=[v.w_is_psd, v.gamma_ll_exists],
    restated="Convergence of the series in X is stated as ρ(X) < 1, which over the reals is the "
    "same.",
)
def push_through(g: AnyModel) -> Statement:
    """The series in F and in A converge, and S_LU(I − F)⁻¹ = (I − A)⁻¹S_LU."""
    F = _over_both(g, g.S.LU)
    return And(
        RadiusBelowOne(F),
        RadiusBelowOne(g.A),
        Equal(g.S.LU @ inv(g.I.UU - F), solve(g.I.LL - g.A, g.S.LU)),
    )


@v.step("response-from-fit", "proof of Theorem 18", assuming=v.AT_GAMMA_ZERO)
def response_from_fit(g: AnyModel) -> Statement:
    """Ŷ_U = f_U − S_UU⁻¹S_UL(Y_L − f_L)."""
    return Equal(g.Y_hat_U, g.f.U - solve(g.S.UU, g.S.UL @ (g.Y_L - g.f.L)))


@v.step("smoother-contracts", "proof of Proposition 19", assuming=[v.w_is_psd, v.gamma_ll_exists])
def smoother_contracts(g: AnyModel) -> Statement:
    """V₃'s complement is PSD; multiplied by W*^½ on both sides, that is 0 ⪯ W*Γ_LL ⪯ W*."""
    return And(PSD(g.W_star_LL @ g.Gamma_LL), PSD(g.W_star_LL - g.W_star_LL @ g.Gamma_LL))


_SIGN_OF_R = (
    "(49) and (50) both hold with −R_γ, and the two slips cancel in (51), so Theorem 21 stands. "
    "All three lines of (48) share the sign, so our copy is an unlikely cause."
)


def _M(g: AnyModel) -> Any:
    return g.W_star_LL_gamma + g.Delta_star_LL_gamma


def _resolved(g: AnyModel, right: Any) -> Any:
    return solve(g.I.UU - g.C_gamma @ g.W.UL @ g.S.LU, g.C_gamma @ right)


def _G(g: AnyModel) -> Any:
    return _resolved(g, g.Delta.UL @ g.S.LL)


def _H(g: AnyModel) -> Any:
    return _resolved(g, g.Delta.UU @ g.S.UL)


def _R(g: AnyModel) -> Any:
    correction = g.W.LU @ g.W_inverse_UU_gamma @ g.W.UL
    return g.Delta_inverse_UU_gamma.T @ g.W.UL @ solve(_M(g), correction)


@claim("regularized-inverses-sum", "proof of Lemma 20", assuming=v.REGULARIZED)
def regularized_inverses_sum(g: AnyModel) -> Statement:
    """The two regularized inverses add up to C_γ = (Δ_UU S_UU + γI)⁻¹, which is ≻ 0."""
    return And(Equal(g.W_inverse_UU_gamma + g.Delta_inverse_UU_gamma, g.C_gamma), PD(g.C_gamma))


@claim("lemma-20-radius", "proof of Lemma 20", assuming=v.REGULARIZED)
def series_converges(g: AnyModel) -> Statement:
    """ρ(S_LU C_γ W_UL) < 1, which the paper only sketches, because W*_γ + Δ*_γ ≻ 0."""
    return And(
        Equal(_M(g), g.D.LL - g.W.LU @ g.C_gamma @ g.W.UL),
        PD(_M(g)),
        RadiusBelowOne(g.S.LU @ g.C_gamma @ g.W.UL),
    )


@v.step("eq-44", "proof of Lemma 20", displays=[44, 45], assuming=v.REGULARIZED)
def solution_splits(g: AnyModel) -> Statement:
    """((ΔS)_UU + γI)⁻¹(ΔS)_UL = G_γ + H_γ, so f_L = (S_LL − S_LU G_γ − S_LU H_γ)Y_L."""
    G = _G(g)
    H = _H(g)
    return And(
        Equal(solve(g.H, g.DeltaS.UL), G + H),
        Equal(g.f.L, (g.S.LL - g.S.LU @ G - g.S.LU @ H) @ g.Y_L),
    )


@v.step("eq-46", "proof of Lemma 20", displays=[46, 47], assuming=v.REGULARIZED)
def terms_reduce(g: AnyModel) -> Statement:
    """With M = W*_γ + Δ*_γ: S_LL − S_LU G_γ = M⁻¹W_LL and S_LU H_γ = M⁻¹W_LU W⁻_γ W_UL."""
    return And(
        Equal(g.S.LL - g.S.LU @ _G(g), solve(_M(g), g.W.LL)),
        Equal(g.S.LU @ _H(g), solve(_M(g), g.W.LU @ g.W_inverse_UU_gamma @ g.W.UL)),
    )


@v.step("eq-48", "proof of Theorem 21", displays=[48], assuming=v.REGULARIZED)
def three_forms_of_r(g: AnyModel) -> Statement:
    """The three forms of R_γ agree."""
    R = _R(g)
    left = g.Delta_inverse_UU_gamma.T
    SC = g.S.LU @ g.C_gamma
    second = g.W.UL @ inv(g.I.LL - SC @ g.W.UL) @ SC @ (g.I.UU - g.S.UU).T @ g.W.UL
    third = solve(g.I.UU - g.W.UL @ SC, g.W.UL @ SC) @ g.Delta.UU @ g.S.UL
    return And(Equal(R, left @ second), Equal(R, left @ third))


def _display_49(g: AnyModel, R: Any) -> Statement:
    return Equal(g.S.UU @ _G(g), g.Delta_inverse_UU_gamma.T @ g.Delta.UL @ g.Gamma_LL_gamma + R)


def _display_50(g: AnyModel, R: Any) -> Statement:
    supervised = (g.I.UU - g.Delta_inverse_UU_gamma.T @ g.Delta.UU) @ g.S.UL
    return Equal(g.S.UL - (g.S.UU @ _H(g) + R), supervised)


@Erratum(
    Fault.TYPO,
    "The display has + R_γ.",
    lambda g: _display_49(g, _R(g)),
    witnesses.DUPLICATES.at_gamma("1"),
    _SIGN_OF_R,
)
@v.step("eq-49", "proof of Theorem 21", displays=[49], assuming=v.REGULARIZED)
def harmonic_term(g: AnyModel) -> Statement:
    """S_UU G_γ = (Δ⁻_γ)ᵀΔ_UL Γ_LL,γ − R_γ."""
    return _display_49(g, -_R(g))


@Erratum(
    Fault.TYPO,
    "The display has S_UU H_γ + R_γ.",
    lambda g: _display_50(g, _R(g)),
    witnesses.DUPLICATES.at_gamma("1"),
    _SIGN_OF_R,
)
@v.step("eq-50", "proof of Theorem 21", displays=[50], assuming=v.REGULARIZED)
def supervised_term(g: AnyModel) -> Statement:
    """S_UL − (S_UU H_γ − R_γ) = (I − (Δ⁻_γ)ᵀΔ_UU)S_UL."""
    return _display_50(g, -_R(g))


@v.step("eq-51", "proof of Theorem 21", displays=[51], assuming=v.REGULARIZED, is_legible=False)
def unlabeled_smoother(g: AnyModel) -> Statement:
    """f_U = (S_UL − (S_UU H_γ + R_γ) − (S_UU G_γ − R_γ))Y_L."""
    R = _R(g)
    return Equal(g.f.U, (g.S.UL - (g.S.UU @ _H(g) + R) - (g.S.UU @ _G(g) - R)) @ g.Y_L)
