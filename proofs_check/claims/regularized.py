"""Sections 5.2, 6 and 7: γ > 0, from the harmonic extreme to the supervised one."""

from fractions import Fraction
from typing import Any

from jhf_ref.arithmetic.interface import beside, solve, stack
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Paper
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.language.claim import Erratum, Fault, claim
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Equal,
    Implies,
    Invertible,
    Nonnegative,
    Statement,
    Zero,
)
from proofs_check.language.symbols import Scope, Weights
from proofs_check.trials.judges import radius_below_one


@claim("lemma-20", "Lemma 20", assuming=v.REGULARIZED)
def regularized_labeled_fit(g: AnyModel) -> Statement:
    """For γ > 0 the labeled part of the joint solution is Γ_LL,γ Y_L."""
    return Equal(g.f.L, g.Gamma_LL_gamma @ g.Y_L)


def decomposition(g: AnyModel) -> Statement:
    return Equal(g.f, stack(g.Gamma_LL_gamma @ g.Y_L, g.harmonic_part + g.supervised_part))


@claim("theorem-21", "Theorem 21", assuming=v.REGULARIZED)
def harmonic_plus_supervised(g: AnyModel) -> Statement:
    """For γ > 0, f_L = Γ_LL,γ Y_L, and f_U is a harmonic part plus a supervised part."""
    return decomposition(g)


@Erratum(
    Fault.ERROR,
    "For any γ > 0 the estimator is unique and Γ_LL,γ exists; W ⪰ 0 goes unmentioned.",
    lambda g: Implies(PD(g.G), Invertible(g.W_star_LL_gamma + g.Delta_star_LL_gamma)),
    witnesses.HUB.at_gamma("1/3"),
    "The section carries W ⪰ 0 over from Proposition 12, and Theorem 21 states it.",
)
@claim("regularized-smoother-exists", "Section 5.2", assuming=v.REGULARIZED)
def regularized_smoother_exists(g: AnyModel) -> Statement:
    """If W ⪰ 0, any γ > 0 makes the estimator unique and Γ_LL,γ exist."""
    return And(PD(g.H), lambda: Invertible(g.W_star_LL_gamma + g.Delta_star_LL_gamma))


@claim("regularized-at-zero", "Section 5.2", assuming=[v.gamma_is_zero, v.z_is_pd])
def regularized_inverses_reduce(g: AnyModel) -> Statement:
    """At γ = 0 the regularized inverses and complements are the ordinary ones."""
    return And(
        Equal(g.W_inverse_UU_gamma @ g.W.UU, g.I.UU),
        Equal(g.Delta_inverse_UU_gamma @ g.Delta.UU, g.I.UU),
        Equal(g.W_star_LL_gamma, g.W_star_LL),
        Equal(g.Delta_star_LL_gamma, g.Delta_star_LL),
    )


@claim("parts-at-zero", "Section 5.2", assuming=[v.gamma_is_zero, v.gamma_ll_exists])
def supervised_part_starts_at_zero(g: AnyModel) -> Statement:
    """At γ = 0 the supervised part is 0, and the harmonic part is the harmonic estimator."""
    return And(Zero(g.supervised_part), Equal(g.harmonic_part, g.harmonic(g.Gamma_LL @ g.Y_L).U))


@claim("harmonic-part-vanishes", "Section 5.2", assuming=v.REGULARIZED, up_to="exact")
def harmonic_part_vanishes(g: ExactModel) -> Statement:
    """The harmonic part tends to 0: no entry of it exceeds ‖W_UL f_L‖₂/γ in size."""
    return bool(max(v.values(g.G @ g.harmonic_part) ** 2) <= sum(v.values(g.W.UL @ g.f.L) ** 2))


def coupling(g: AnyModel) -> Any:
    """b = (ΔS)_UL Y_L, the right-hand side of Proposition 12."""
    return g.DeltaS.UL @ g.Y_L


@claim("eq-31", "Section 5.2", displays=[31], assuming=v.REGULARIZED)
def supervised_limit(g: AnyModel) -> Statement:
    """f tends at the rate 1/γ to a shrunken supervised fit f_∞: f − f_∞ = S_·U Ŷ_U, and
    ‖Ŷ_U‖₂ ≤ ‖(ΔS)_UL Y_L‖₂/γ."""
    return And(
        Equal(g.f - g.f_infinity, g.S.block("LU", "U") @ g.Y_hat_U),
        PSD(coupling(g).T @ solve(g.G, coupling(g)) - g.Y_hat_U.T @ g.G @ g.Y_hat_U),
        Implies(
            And(Invertible(g.D_tilde_LL), Invertible(g.D_tilde_UL)),
            lambda: Equal(g.f_infinity, stack(g.Q_L @ g.f_tilde.L, (g.I.UU - g.Q_U) @ g.f_tilde.U)),
        ),
    )


def _limiting_signs(g: ExactModel) -> list[int]:
    """The signs of f for all large γ, from the first two terms of its series in 1/γ."""
    second = v.signs(-g.S.block("LU", "U") @ coupling(g))
    return [a or b for a, b in zip(v.signs(g.f_infinity), second, strict=True)]


@Erratum(
    Fault.ERROR,
    "As γ grows, the sign of f_i tends to that of f̃_i at every vertex.",
    lambda g: _limiting_signs(g) == list(v.signs(g.f_tilde)),
    witnesses.TIE,
    "Ties are being ignored. But by Remark 4 every vertex with no labeled neighbor is a tie.",
)
@claim("sign-limit", "Section 5.2", assuming=[v.w_is_psd], up_to="exact")
def signs_converge(g: ExactModel) -> Statement:
    """Wherever f̃_i ≠ 0, f_i has its sign once γ|f_∞,i| exceeds ‖(ΔS)_UL Y_L‖₁."""
    decided = v.signs(g.f_tilde) != 0
    smallest = min(abs(v.values(g.f_infinity)[decided]), default=1)
    gamma = Fraction(sum(abs(v.values(coupling(g)))) / smallest + 1)
    f = g.with_penalty(gamma * g.I.UU).f
    return bool((v.signs(f) == v.signs(g.f_tilde))[decided].all())


@Erratum(
    Fault.ERROR,
    "One extreme of γ reproduces the supervised estimator.",
    lambda g: Equal(g.f_infinity, g.f_tilde),
    witnesses.ONE_EDGE,
    "A minor looseness of the introduction: the classes agree, and (31) is right.",
)
@claim("supervised-extreme", "Section 1", up_to="exact")
def supervised_extreme(g: ExactModel) -> Statement:
    """On any graph f_∞ is Q_L f̃_L above (I − Q_U)f̃_U, so it has f̃'s signs and is no larger."""
    return And(
        Equal(g.f_infinity, stack(g.Q_L @ g.f_tilde.L, (g.I.UU - g.Q_U) @ g.f_tilde.U)),
        v.is_shrunken(g.f_infinity, g.f_tilde),
    )


@Erratum(
    Fault.ERROR,
    "The estimator applies to an observed graph once γ is large enough for (ΔS)_UU + γI to be "
    "invertible, which is tested by its eigenvalue of least modulus.",
    lambda g: Implies(
        Invertible(g.H), v.uniquely_minimizes(g.objective, *v.joint_expansion_point(g))
    ),
    witnesses.HUB.at_gamma("1/6"),
    "A large enough γ does work, and for W ⪰ 0 the two conditions are the same. But that "
    "section's protein graph is not PSD, and a small γ passes the test and gives a saddle.",
)
@claim("invertible-is-not-enough", "Section 6", assuming=[v.h_is_pd])
def definite_is_enough(g: AnyModel) -> Statement:
    """For any W, PSD or not, the formula minimizes (24) once (ΔS)_UU + γI is positive definite."""
    return v.uniquely_minimizes(g.objective, *v.joint_expansion_point(g))


@claim("remark-6", "Remark 6", up_to="exact")
def sparse_means_slow(g: ExactModel) -> Statement:
    """Small row sums of S_UL push ρ(S_UU) toward 1: it is at least 1 minus the largest of them."""
    floor = 1 - max(v.values(g.S.UL @ g.ones.L))
    return Implies(floor > 0, lambda: not radius_below_one(1 / floor * g.S.UU))


def _denser(g: AnyModel | Scope, added_LU: Any) -> Paper[Any]:
    """The graph with these weights added between L and U."""
    added = stack(beside(0 * g.W.LL, added_LU), beside(added_LU.T, 0 * g.W.UU))
    return g.replace(W=g.W + added)


@Erratum(
    Fault.READING,
    "A denser W_UL may make the eigenvalue assumptions easier to meet. Read as a rule, and of "
    "(ΔS)_UU ≻ 0, that is false: double the weight in the counterexample.",
    lambda g: Implies(PD(g.DeltaS.UU), PD(_denser(g, g.W.LU).DeltaS.UU)),
    witnesses.ONE_EDGE,
    "The remark is hedged, and it is right about ρ(S_UU), the condition that it discusses.",
)
@claim("denser-is-safer", "Remark 6", for_all={"E": Weights()}, up_to="exact")
def denser_helps_clamping(g: Scope) -> Statement:
    """Raising W_UL lowers S_UU entrywise and raises Δ_UU, so clamping's condition is eased."""
    denser = _denser(g, g.E.LU)
    return And(Nonnegative(g.S.UU - denser.S.UU), PSD(denser.Delta.UU - g.Delta.UU))


@claim("every-bandwidth", "Remark 6", assuming=v.REGULARIZED, up_to="exact")
def unique_at_every_bandwidth(g: ExactModel) -> Statement:
    """For a PSD kernel γ > 0 gives uniqueness at λ, λ/2 and λ/3, whose W are entrywise powers."""
    powers = (RationalMatrix(g.W.entries**k, g.W.rows, g.W.columns) for k in (1, 2, 3))
    return And(*(PD(g.replace(W=W).H) for W in powers))
