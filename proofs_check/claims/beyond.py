"""Beyond the paper: a wider penalty, and five questions that it leaves open."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from jhf_ref.arithmetic.interface import solve
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.claims.joint import solves_joint_problem
from proofs_check.claims.regularized import coupling, decomposition, squared_norm
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Example, claim, particular
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Either,
    Equal,
    Iff,
    Implies,
    Nonnegative,
    Not,
    Statement,
    Zero,
)
from proofs_check.language.symbols import Real, Scope
from proofs_check.language.words import (
    column,
    component_count,
    components,
    entry,
    literal,
    null_projector,
    rank,
)


@claim("any-penalty", "", assuming=[v.w_is_psd], up_to="high-precision")
def any_definite_penalty(g: AnyModel) -> Statement:
    """Proposition 12, Lemma 20 and Theorem 21 hold with any G ≻ 0 in place of γI."""
    g = g.any_penalty()
    return Implies(PD(g.G), lambda: And(solves_joint_problem(g), decomposition(g)))


def _on_three_vertices(sixths: tuple[int, ...]) -> ExactCase:
    one = Fraction(1)
    c, a, b = (Fraction(k, 6) for k in sixths)
    return replace(witnesses.OVERSHOOT, W=((one, c, a), (c, one, b), (a, b, one)))


def _criterion_on_three_vertices(g: ExactModel) -> Statement:
    a = entry(g.W, 0, 2)
    b = entry(g.W, 1, 2)
    c = entry(g.W, 0, 1)
    is_lopsided = Either(a * (a + b) > 1 + c, b * (a + b) > 1 + c)
    return Implies(
        And(PSD(g.W), PD(g.DeltaS.UU)),
        lambda: Iff(Not(Nonnegative(g.Gamma_LL)), And(is_lopsided, Not(Zero(g.Delta_star_LL)))),
    )


@Example(
    "W ≻ 0 and the labels are 0 and 1, yet f_0 = −5/18.",
    witnesses.OVERSHOOT,
    lambda g: And(PD(g.W), Equal(entry(g.f, 0), Fraction(-5, 18))),
)
@Example(
    "On every PSD graph of this shape with weights in sixths where Γ_LL exists, it has a "
    "negative entry iff max(W_02, W_12)(W_02 + W_12) > 1 + W_01 and Δ* ≠ 0.",
    witnesses.OVERSHOOT,
    _criterion_on_three_vertices,
    family=list(map(_on_three_vertices, product(range(7), repeat=3))),
)
@particular("negative-weights", "")
def negative_weights() -> None:
    """Already on three vertices, Γ_LL can have a negative entry, and f leave the labels' range."""


def _limit_is_a_half(g: ExactModel) -> Statement:
    limit = g.with_penalty(null_projector(g.DeltaS.UU)).f
    return Equal(limit, literal(limit, [[Fraction(1, 2)]] * 2))


@Example(
    "The graph is connected and its label is 1, yet the limit is f = (1/2, 1/2).",
    witnesses.DUPLICATES,
    _limit_is_a_half,
)
@claim(
    "small-gamma-limit",
    "",
    assuming=v.REGULARIZED,
    for_all={"gamma1": Real(above=0)},
    up_to="exact",
    restated="The limits are stated as bounds at every γ₁ > 0, by γ₁‖z‖₂ for a z that does not "
    "depend on γ₁. Uniqueness at γ = 0 is stated as S_·U N = 0: minimizers differ by the columns "
    "of N, and these do not move f.",
)
def small_gamma_limit(g: Scope) -> Statement:
    """As γ → 0, Ŷ_U tends at the rate γ to the shortest minimizer, and f to a harmonic function,
    since (Δf)_U = −γŶ_U. At γ = 0, f is unique iff (ΔS)_UU and W_UU have equal rank."""
    # Penalizing just N((ΔS)_UU) selects the shortest minimizer at γ = 0.
    null = g.let("N", null_projector(g.DeltaS.UU))
    limit = g.let("Y_0", g.with_penalty(null).Y_hat_U)
    fit = g.let("f_0", g.S @ g.Y(limit))
    slope = g.let("z", solve(g.DeltaS.UU + null, limit))
    near = g.replace(gamma=g.gamma1)
    bound = g.gamma1**2 * squared_norm(g, slope)
    return And(
        Zero(g.DeltaS.UU @ limit + coupling(g)),
        Zero(null @ limit),
        Equal(g.Y_hat_U - limit, -solve(g.H, g.G @ limit)),
        Equal((g.Delta @ g.f).U, -g.G @ g.Y_hat_U),
        Iff(Zero(g.S.block("LU", "U") @ null), Equal(rank(g.DeltaS.UU), rank(g.W.UU))),
        Zero((g.Delta @ fit).U),
        squared_norm(g, near.Y_hat_U - limit) <= bound,
        g.for_each("LU", lambda i: entry(near.f - fit, i) ** 2 <= bound),
    )


@Example(
    "W is connected and PSD and its one label is +1, yet f_2 < 0.",
    witnesses.WRONG_SIGN,
    lambda g: And(PSD(g.W), Equal(component_count(g.W), 1), entry(g.f, 2) < 0),
)
@claim(
    "regularized-breaks-clusters",
    "",
    assuming=v.REGULARIZED,
    up_to="exact",
    restated="The labels are 1 on the component and 0 elsewhere. Since f is linear in the "
    "labels, and components do not interact, that covers every nonzero constant.",
)
def regularized_breaks_clusters(g: ExactModel) -> Statement:
    """γ > 0 does not satisfy (16): a nonzero label that is constant on a component is reproduced
    on all of it iff the component has no unlabeled vertex."""
    joined = g.let("C", components(g.W).block("LU", "L"))

    def on_the_component_of(i: Any) -> Statement:
        indicator = column(joined, i)
        return Iff(Equal(g.replace(Y_L=indicator.L).f, indicator), Zero(indicator.U))

    return g.for_each("L", on_the_component_of)


@Example(
    "Just past the threshold 1/3, the labels (1, 1) give the minimizer (−1/2, −1/2, 0).",
    witnesses.HUB.at_gamma("1/2"),
    lambda g: And(PD(g.H), Equal(2 * g.f, literal(g.f, [[-1], [-1], [0]]))),
)
@claim(
    "saddle-point",
    "",
    assuming=[v.h_is_invertible],
    is_legible=False,
    restated="Being a minimizer is stated as: the Hessian is PSD, which at a stationary point of "
    "a quadratic is the same. At G = γI, H ≻ 0 is the bound on γ.",
)
def saddle_point(g: AnyModel) -> Statement:
    """For any W the formula is stationary, and it is the minimizer iff γ > −λ_min((ΔS)_UU)."""
    Q = v.expansion(g.objective, *v.joint_expansion_point(g, g.coordinates("U", "LU")))
    return And(Zero(Q.block("T", "Y")), Iff(PSD(Q.block("T", "T")), PD(g.H)))


@claim("large-gamma-series", "", assuming=[v.gamma_is_positive, v.h_is_invertible])
def large_gamma_series(g: AnyModel) -> Statement:
    """For any W, f = f_∞ − S_·U(ΔS)_UL Y_L/γ − S_·U(ΔS)_UU Ŷ_U/γ."""
    correction = solve(g.G, coupling(g)) + solve(g.G, g.DeltaS.UU @ g.Y_hat_U)
    return Equal(g.f, g.f_infinity - g.S.block("LU", "U") @ correction)
