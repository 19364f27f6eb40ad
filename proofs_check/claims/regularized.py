"""Sections 5.2, 6 and 7: γ > 0, from the harmonic extreme to the supervised one."""

from typing import Any

from jhf_ref.arithmetic.interface import beside, solve, stack
from jhf_ref.paper import Paper
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.language.claim import Erratum, Fault, claim
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.numbers import Number
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Equal,
    Implies,
    Invertible,
    Nonnegative,
    Not,
    Statement,
    Zero,
)
from proofs_check.language.symbols import Scope, Weights
from proofs_check.language.words import entry, hadamard, is_shrunken, magnitudes, signs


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
    lacks=[v.w_is_psd],
)
@claim(
    "regularized-smoother-exists",
    "Section 5.2",
    assuming=v.REGULARIZED,
    restated="Uniqueness is stated as H ≻ 0, from which invertible-is-not-enough gives the "
    "unique minimizer.",
)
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
    """The harmonic part tends to 0: no entry of it exceeds ‖W_UL f_L‖₂/γ in size, nor for γ ≥ 1
    exceeds ‖W_UL c_L‖₂/γ, where c = |f_∞| + ‖(ΔS)_UL Y_L‖₁1 does not depend on γ."""
    part = g.let("h", g.harmonic_part)
    ceiling = g.let("c", magnitudes(g.f_infinity) + g.ones @ g.ones.U.T @ magnitudes(coupling(g)))

    def is_bounded_by(pull: Any) -> Statement:
        return g.for_each("U", lambda i: (g.gamma * entry(part, i)) ** 2 <= squared_norm(g, pull))

    return And(
        is_bounded_by(g.W.UL @ g.f.L), Implies(g.gamma >= 1, is_bounded_by(g.W.UL @ ceiling.L))
    )


def squared_norm(g: AnyModel | Scope, x: Any) -> Number:
    """Of a vector on U."""
    return g.sum_over("U", lambda j: entry(x, j) ** 2)


def coupling(g: AnyModel | Scope) -> Any:
    """b = (ΔS)_UL Y_L, the right-hand side of Proposition 12."""
    return g.DeltaS.UL @ g.Y_L


@claim(
    "eq-31",
    "Section 5.2",
    displays=[31],
    assuming=v.REGULARIZED,
    restated="The bound is stated for any penalty G ≻ 0, as Ŷ_UᵀGŶ_U ≤ bᵀG⁻¹b with b = (ΔS)_UL "
    "Y_L. At G = γI that is the bound in the words, and Coq's limit_rate gives it for each "
    "entry of f − f_∞.",
)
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


@Erratum(
    Fault.ERROR,
    "As γ grows, the sign of f_i tends to that of f̃_i at every vertex. On the counterexample the "
    "signs differ at every γ > 0.",
    lambda g: Equal(signs(g.f), signs(g.f_tilde)),
    witnesses.TIE,
    "Ties are being ignored. But by Remark 4 every vertex with no labeled neighbor is a tie.",
    at_every_gamma=True,
)
@claim("sign-limit", "Section 5.2", assuming=v.REGULARIZED, up_to="exact")
def signs_converge(g: ExactModel) -> Statement:
    """Wherever f̃_i ≠ 0, f_i has its sign once γ|f_∞,i| exceeds ‖(ΔS)_UL Y_L‖₁."""
    sizes = magnitudes(coupling(g))

    def is_settled(i: Any) -> Statement:
        threshold = g.sum_over("U", lambda j: entry(sizes, j))
        is_past = g.gamma * entry(magnitudes(g.f_infinity), i) > threshold
        return Implies(is_past, Equal(entry(signs(g.f), i), entry(signs(g.f_tilde), i)))

    return And(Equal(signs(g.f_infinity), signs(g.f_tilde)), g.for_each("LU", is_settled))


@Erratum(
    Fault.ERROR,
    "One extreme of γ reproduces the supervised estimator: f_∞, the limit in (31), is f̃.",
    lambda g: Implies(PSD(g.W), Equal(g.f_infinity, g.f_tilde)),
    witnesses.ONE_EDGE,
    "A minor looseness of the introduction: the classes agree, and (31) is right.",
)
@claim("supervised-extreme", "Section 1", up_to="exact")
def supervised_extreme(g: ExactModel) -> Statement:
    """On any graph f_∞ is Q_L f̃_L above (I − Q_U)f̃_U, so it has f̃'s signs and is no larger."""
    return And(
        Equal(g.f_infinity, stack(g.Q_L @ g.f_tilde.L, (g.I.UU - g.Q_U) @ g.f_tilde.U)),
        is_shrunken(g.f_infinity, g.f_tilde),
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
    lacks=[v.h_is_pd],
)
@claim("invertible-is-not-enough", "Section 6", assuming=[v.h_is_pd])
def definite_is_enough(g: AnyModel) -> Statement:
    """For any W, PSD or not, the formula minimizes (24) once (ΔS)_UU + γI is positive definite."""
    return v.uniquely_minimizes(g.objective, *v.joint_expansion_point(g))


@claim(
    "remark-6",
    "Remark 6",
    up_to="exact",
    restated="Over an ordered field such as the rationals, S_UU may have no eigenvalue. So "
    "ρ(S_UU) ≥ c is stated as: cD_UU − W_UU is not positive definite. Over the reals that says "
    "that the greatest eigenvalue of S_UU is at least c, and so is no weaker.",
)
def sparse_means_slow(g: ExactModel) -> Statement:
    """Small row sums of S_UL push ρ(S_UU) toward 1: it is at least 1 minus the largest of them."""
    sums = g.let("s", g.S.UL @ g.ones.L)

    def bounds_the_radius(i: Any) -> Statement:
        is_largest = g.for_each("U", lambda j: entry(sums, j) <= entry(sums, i))
        return Implies(is_largest, Not(PD((1 - entry(sums, i)) * g.D.UU - g.W.UU)))

    return g.for_each("U", bounds_the_radius)


def _denser(g: AnyModel | Scope, added_LU: Any) -> Paper[Any]:
    """The graph with these weights added between L and U."""
    added = stack(beside(0 * g.W.LL, added_LU), beside(added_LU.T, 0 * g.W.UU))
    return g.replace(W=g.W + added)


def _doubling_keeps_uniqueness(g: AnyModel) -> Statement:
    denser = _denser(g, g.W.LU)
    return Implies(And(PSD(g.W), PSD(denser.W), PD(g.DeltaS.UU)), PD(denser.DeltaS.UU))


@Erratum(
    Fault.READING,
    "A denser W_UL may make the eigenvalue assumptions easier to meet. Read as a rule, and of "
    "(ΔS)_UU ≻ 0, that is false: double the weight in the counterexample.",
    _doubling_keeps_uniqueness,
    witnesses.ONE_EDGE,
    "The remark is hedged, and it is right about ρ(S_UU), the condition that it discusses.",
)
@claim("denser-is-safer", "Remark 6", for_all={"E": Weights()}, up_to="exact")
def denser_helps_clamping(g: Scope) -> Statement:
    """Raising W_UL lowers S_UU entrywise and raises Δ_UU, so clamping's condition is eased."""
    denser = _denser(g, g.E.LU)
    return And(Nonnegative(g.S.UU - denser.S.UU), PSD(denser.Delta.UU - g.Delta.UU))


@claim(
    "every-bandwidth",
    "Remark 6",
    assuming=v.REGULARIZED,
    up_to="exact",
    restated="Uniqueness is stated as H ≻ 0, from which invertible-is-not-enough gives the "
    "unique minimizer.",
)
def unique_at_every_bandwidth(g: ExactModel) -> Statement:
    """For a PSD kernel γ > 0 gives uniqueness at λ, λ/2 and λ/3, whose W are entrywise powers."""
    square = g.let("W_2", hadamard(g.W, g.W))
    cube = g.let("W_3", hadamard(square, g.W))
    return And(PD(g.H), PD(g.replace(W=square).H), PD(g.replace(W=cube).H))
