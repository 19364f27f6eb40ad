"""Sections 5 and 5.1: the joint problem, whose solution at γ = 0 is harmonic."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from jhf_ref.arithmetic.interface import inv, solve
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.claims.harmonic import respects_clusters
from proofs_check.language.claim import Erratum, Example, Fault, claim, particular
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.numbers import Number, trace
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Equal,
    Iff,
    Implies,
    Nonnegative,
    Not,
    RadiusBelowOne,
    SpectrumIn01,
    Statement,
    Zero,
)
from proofs_check.language.words import (
    entry,
    hadamard,
    is_stochastic,
    magnitudes,
    positive_part,
    within,
)


@claim("fully-labeled", "Section 5")
def smoothing_minimizes(g: AnyModel) -> Statement:
    """With every response y known, f = Sy minimizes (y − f)ᵀW(y − f) + fᵀΔf."""
    y = g.arbitrary("y", "LU")
    (df,) = g.directions("LU")
    return v.uniquely_minimizes(v.fit_and_smoothness(g.W, g.Delta), [y, g.S @ y], [0 * df, df])


@claim("prop-11", "Proposition 11", assuming=[v.w_is_psd])
def joint_laplacian_is_psd(g: AnyModel) -> Statement:
    """ΔS ⪰ 0."""
    return PSD(g.DeltaS)


def solves_joint_problem(g: AnyModel) -> Statement:
    """Objective (24) rises on any step (dY_U, df) from Proposition 12's solution."""
    dY_U = g.arbitrary("dY", "U")
    df = g.arbitrary("df", "LU")
    rise = g.objective(g.Y(g.Y_hat_U + dY_U), g.f + df) - g.objective(g.Y(g.Y_hat_U), g.f)
    return And(
        v.uniquely_minimizes(g.objective, *v.joint_expansion_point(g)),
        PSD(rise),
        Iff(Zero(rise), And(Zero(dY_U), Zero(df))),
    )


@claim("prop-12", "Proposition 12", assuming=[v.w_is_psd, v.well_posed])
def joint_solution(g: AnyModel) -> Statement:
    """Ŷ_U = −((ΔS)_UU + γI)⁻¹(ΔS)_UL Y_L and f = SY(Ŷ_U) are the unique minimizer of (24)."""
    return solves_joint_problem(g)


@claim("constants-are-free", "Section 5")
def constants_cost_nothing(g: AnyModel) -> Statement:
    """Δ1 = 0 and ΔS1 = 0."""
    return And(Zero(g.Delta @ g.ones), Zero(g.DeltaS @ g.ones))


@Erratum(
    Fault.ERROR,
    "N(ΔS) = N(Δ).",
    lambda g: Implies(PSD(g.W), v.same_null_space(g, g.DeltaS, g.Delta)),
    witnesses.DUPLICATES,
    "It holds exactly when W is invertible, as a Gaussian kernel on distinct points is. "
    "No proof in the paper uses it.",
)
@claim("joint-null-space", "Section 5", up_to="exact")
def joint_null_space(g: ExactModel) -> Statement:
    """N(ΔS) = N(Δ) ⊕ N(W): each x in it is Sx in N(Δ) plus x − Sx in N(W)."""
    return And(
        *(v.on_null_space(g, [A], lambda x: Zero(g.DeltaS @ x)) for A in (g.Delta, g.W)),
        v.on_null_space(g, [g.Delta, g.W], Zero),
        v.on_null_space(g, [g.DeltaS], lambda x: Zero(g.W @ (x - g.S @ x))),
    )


@claim("remark-5", "Remark 5", assuming=[v.w_is_psd, v.well_posed])
def prediction_extends_the_fit(g: AnyModel) -> Statement:
    """A new case whose similarities are row i of W is predicted as f_i; with row i of WS, as
    (Sf)_i."""
    return And(Equal(g.predicted_at_vertices, g.f), Equal(g.predicted_between, g.S @ g.f))


@claim("eq-32", "Section 5.3", displays=[32], assuming=[v.any_gamma], up_to="exact")
def joint_training(g: ExactModel) -> Statement:
    """(24) is a loss, plus a penalty ½ΣW_ij(f_i − f_j)² on f, plus γ times a penalty on Y_U."""
    Y_U = g.arbitrary("Y", "U")
    Y = g.Y(Y_U)
    f = g.arbitrary("f", "LU")

    def over_pairs(term: Callable[[Any, Any], Number]) -> Number:
        return g.sum_over("LU", lambda i: g.sum_over("LU", lambda j: entry(g.W, i, j) * term(i, j)))

    residual = g.let("r", Y - f)
    loss = over_pairs(lambda i, j: entry(residual, i) * entry(residual, j))
    energy = Fraction(1, 2) * over_pairs(lambda i, j: (entry(f, i) - entry(f, j)) ** 2)
    penalty = g.sum_over("U", lambda i: entry(Y_U, i) ** 2)
    return Equal(trace(g.objective(Y, f)), loss + energy + g.gamma * penalty)


def _hinge_rewards_agreement(g: ExactModel, sign: int) -> Statement:
    """That (1 + sign·yf)₊ is 0 for the fit f = y, and positive for f = −y."""

    def losses(f: Any) -> Any:
        """On a diagonal."""
        return positive_part(g.I.LL + sign * g.degrees(hadamard(g.Y_L, f)))

    return And(Zero(losses(g.Y_L)), PD(losses(-g.Y_L)))


@Erratum(
    Fault.TYPO_OR_COPY,
    "The hinge loss is (1 + Y_i f_i)₊, so that this charges for f = −Y and not for f = Y.",
    lambda g: _hinge_rewards_agreement(g, +1),
    witnesses.DUPLICATES,
    "The text calls it the hinge loss, whose sign is not in doubt.",
)
@Example(
    "The labels are +1 and −1, and it does so at each.",
    witnesses.LABELED_PATH,
    lambda g: _hinge_rewards_agreement(g, -1),
)
@particular("hinge-loss", "Section 5.3")
def hinge_loss() -> None:
    """At both labels ±1, the hinge loss (1 − Y_i f_i)₊ charges for f = −Y and not for f = Y."""


def _both_radii_below_one(g: AnyModel) -> Statement:
    return And(RadiusBelowOne(g.S.UU), RadiusBelowOne(g.I.UU - g.S.UU))


def _complements_are_definite(g: AnyModel) -> Statement:
    return And(PD(g.W.UU), PD(g.Delta.UU), lambda: PD(g.W_star_LL + g.Delta_star_LL))


@claim("lemma-13", "Lemma 13", assuming=[v.w_is_psd])
def interior_product(g: AnyModel) -> Statement:
    """Δ_UU S_UU = D_UU(I − S_UU)S_UU ⪰ 0, and it is ≻ 0 iff ρ(S_UU) < 1 and ρ(I − S_UU) < 1."""
    Z = g.Delta.UU @ g.S.UU
    return And(
        Equal(Z, g.D.UU @ (g.I.UU - g.S.UU) @ g.S.UU), PSD(Z), Iff(PD(Z), _both_radii_below_one(g))
    )


@v.step("eq-38", "proof of Lemma 14", displays=[38], assuming=[v.w_is_psd, v.z_is_pd])
def partial_fractions(g: AnyModel) -> Statement:
    """B₂ = I − B₁, which free of square roots is W_LU(Δ_UU S_UU)⁻¹W_UL = D_LL − (W* + Δ*)."""
    first = inv(g.S.UU)
    second = inv(g.I.UU - g.S.UU)
    B2 = g.W.LU @ solve(g.Delta.UU @ g.S.UU, g.W.UL)
    return And(
        Equal(first @ second, first + second), Equal(B2, g.D.LL - g.W_star_LL - g.Delta_star_LL)
    )


@claim("eq-39", "proof of Lemma 15", displays=[39], assuming=[v.w_is_psd, v.z_is_pd])
def complements_sum(g: AnyModel) -> Statement:
    """D_LL(I − A) = W* + Δ*."""
    return Equal(g.D.LL @ (g.I.LL - g.A), g.W_star_LL + g.Delta_star_LL)


@claim("lemma-14", "Lemma 14", assuming=[v.w_is_psd, v.z_is_pd])
def spectrum_of_a(g: AnyModel) -> Statement:
    """Every eigenvalue of A = S_LU S_UU⁻¹(I − S_UU)⁻¹S_UL lies in [0, 1]."""
    return SpectrumIn01(g.A)


@claim("lemma-15", "Lemma 15", assuming=[v.w_is_psd])
def four_conditions(g: AnyModel) -> Statement:
    """(ΔS)_UU ≻ 0 iff S_UU, I − S_UU and A have radius below 1, iff W_UU, Δ_UU and W* + Δ* are
    ≻ 0, iff Γ_LL exists."""
    return Iff(
        PD(g.DeltaS.UU),
        And(_both_radii_below_one(g), lambda: RadiusBelowOne(g.A)),
        _complements_are_definite(g),
        v.gamma_ll_is_defined(g),
    )


@claim("prop-16", "Proposition 16", assuming=[v.w_is_psd])
def uniqueness_by_complements(g: AnyModel) -> Statement:
    """(ΔS)_UU ≻ 0 iff W_UU ≻ 0, Δ_UU ≻ 0 and W* + Δ* ≻ 0."""
    return Iff(PD(g.DeltaS.UU), _complements_are_definite(g))


@claim("eq-25", "Section 5.1", displays=[25], assuming=[v.w_is_psd])
def smoother_exists(g: AnyModel) -> Statement:
    """Γ_LL exists exactly under the conditions of Proposition 16."""
    return Iff(v.gamma_ll_is_defined(g), _complements_are_definite(g))


@claim("lemma-17", "Lemma 17", assuming=v.AT_GAMMA_ZERO)
def labeled_fit(g: AnyModel) -> Statement:
    """At γ = 0 the labeled part of the joint solution is Γ_LL Y_L."""
    return Equal(g.f.L, g.Gamma_LL @ g.Y_L)


@claim("theorem-18", "Theorem 18", assuming=v.AT_GAMMA_ZERO)
def joint_fit_is_harmonic(g: AnyModel) -> Statement:
    """At γ = 0 the joint solution is the harmonic function with boundary Γ_LL Y_L."""
    return And(Equal(g.f, g.harmonic(g.Gamma_LL @ g.Y_L)), Equal((g.S @ g.f).U, g.f.U))


@claim("filtered-labels", "Section 5.1", assuming=v.AT_GAMMA_ZERO)
def labels_are_filtered(g: AnyModel) -> Statement:
    """At γ = 0, f_U = P S̃_UL Γ_LL Y_L."""
    return Equal(g.f.U, g.P @ g.S_tilde_UL @ g.Gamma_LL @ g.Y_L)


@claim("eq-26", "Section 5.1", displays=[26], assuming=[v.w_is_psd, v.gamma_ll_exists])
def boundary_problem(g: AnyModel) -> Statement:
    """Γ_LL Y_L minimizes (Y_L − f_L)ᵀW*(Y_L − f_L) + f_LᵀΔ*f_L."""
    (df,) = g.directions("L")
    objective = v.fit_and_smoothness(g.W_star_LL, g.Delta_star_LL)
    return And(
        Equal(g.joint_boundary, g.Gamma_LL @ g.Y_L),
        v.uniquely_minimizes(objective, [g.Y_L, g.joint_boundary], [0 * df, df]),
    )


@claim("joint-fixed-space", "Section 5.1", assuming=[v.gamma_ll_exists], up_to="exact")
def joint_estimator_respects_clusters(g: ExactModel) -> Statement:
    """Γ_LL = I − (W* + Δ*)⁻¹Δ* fixes exactly N(Δ*), so at γ = 0 the estimator satisfies (16)."""
    return And(
        Equal(g.Gamma_LL, g.I.LL - solve(g.W_star_LL + g.Delta_star_LL, g.Delta_star_LL)),
        v.same_null_space(g, g.I.LL - g.Gamma_LL, g.Delta_star_LL),
        respects_clusters(g, g.Gamma_LL),
    )


@claim("prop-19", "Proposition 19", assuming=[v.w_is_psd, v.gamma_ll_exists])
def joint_smoother_spectrum(g: AnyModel) -> Statement:
    """Every eigenvalue of Γ_LL lies in [0, 1]."""
    return SpectrumIn01(g.Gamma_LL)


@Example(
    "W ≻ 0, and Γ_LL has a negative entry.",
    witnesses.OVERSHOOT,
    lambda g: And(PD(g.W), Not(Nonnegative(g.Gamma_LL))),
)
@particular("joint-smoother-not-stochastic", "Section 5.1")
def not_always_stochastic() -> None:
    """Γ_LL need not be stochastic."""


@Erratum(
    Fault.ERROR,
    "If Γ_LL is stochastic, the i-th entry of f_U is at most the i-th of Y_L in size.",
    lambda g: Implies(
        is_stochastic(g.Gamma_LL), entry(magnitudes(g.f.U), 0) <= entry(magnitudes(g.Y_L), 0)
    ),
    witnesses.BRIDGE,
    "It is true for labels ±1, the paper's main case; the shared index may be a slip.",
)
@claim("joint-maximum-principle", "Section 5.1", assuming=v.AT_GAMMA_ZERO, up_to="exact")
def joint_maximum_principle(g: ExactModel) -> Statement:
    """If Γ_LL is stochastic, f stays between the least and the greatest label."""
    return Implies(is_stochastic(g.Gamma_LL), within(g.f, g.Y_L))


@Example(
    "Clamping works and γ = 0 does not.",
    witnesses.DUPLICATES,
    lambda g: And(PD(g.Delta.UU), Zero(g.DeltaS.UU)),
)
@claim("stricter-than-clamping", "Section 7", assuming=[v.w_is_psd])
def stricter_than_clamping(g: AnyModel) -> Statement:
    """γ = 0 needs all that clamping needs, and needs more only if W is singular."""
    return And(
        Implies(PD(g.DeltaS.UU), PD(g.Delta.UU)),
        Implies(PD(g.W), Iff(PD(g.DeltaS.UU), PD(g.Delta.UU))),
    )
