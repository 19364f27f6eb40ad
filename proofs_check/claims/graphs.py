"""Sections 2 and 3: the Laplacian, the smoother, and the three graphs on L."""

from typing import Any

from jhf_ref.arithmetic.interface import beside, inv, solve, stack
from jhf_ref.paper import schur
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Erratum, Example, Fault, claim, particular
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Equal,
    Iff,
    Implies,
    Invertible,
    Nonnegative,
    Not,
    PositiveOnNullSpace,
    RadiusBelowOne,
    SpectrumIn01,
    Statement,
    Zero,
)
from proofs_check.language.words import (
    component_count,
    components,
    entry,
    is_stochastic,
    literal,
    magnitudes,
    no_row_is_zero,
    nullity,
    signs,
)


@claim("remark-1", "Remark 1", up_to="high-precision")
def schur_complement_inherits(g: AnyModel) -> Statement:
    """If S_UU is invertible, S is invertible iff its Schur complement is; and if W_UU ≻ 0, W ≻ 0
    iff W* ≻ 0. The paper says so of any matrix, which is not proved here."""
    return And(
        Implies(Invertible(g.S.UU), lambda: Iff(Invertible(g.S), Invertible(schur(g.S)))),
        Implies(PD(g.W.UU), lambda: Iff(PD(g.W), PD(g.W_star_LL))),
    )


@claim("prop-7", "Proposition 7")
def laplacian_is_psd(g: AnyModel) -> Statement:
    """Δ ⪰ 0."""
    return PSD(g.Delta)


@Erratum(
    Fault.COPY,
    "S ⪰ 0, which by Table 1 would make S symmetric.",
    lambda g: PSD(g.S),
    witnesses.PATH,
    "The entrywise sign ≥ is meant, and the two signs look alike.",
)
@claim("smoother-is-stochastic", "Section 3", up_to="exact")
def smoother_is_stochastic(g: ExactModel) -> Statement:
    """S has nonnegative entries and unit row sums."""
    return is_stochastic(g.S)


@claim("prop-8", "Proposition 8", assuming=[v.w_is_psd])
def smoother_spectrum(g: AnyModel) -> Statement:
    """Every eigenvalue of S lies in [0, 1]."""
    return SpectrumIn01(g.S)


@claim("smoother-radius", "Section 3")
def smoother_radius(g: AnyModel) -> Statement:
    """ρ(S) = 1, PSD or not: 1 is an eigenvalue, and those of S² lie in [0, 1]."""
    return And(Equal(g.S @ g.ones, g.ones), SpectrumIn01(g.S @ g.S))


@claim("eq-4", "Section 3", displays=[4], up_to="exact")
def null_space_is_fixed_space(g: ExactModel) -> Statement:
    """Δ = D(I − S), so Δv = 0 iff Sv = v."""
    return And(Equal(g.Delta, g.D @ (g.I - g.S)), v.same_null_space(g, g.Delta, g.I - g.S))


@claim("degree-split", "Section 3")
def degrees_split(g: AnyModel) -> Statement:
    """Each degree is a part within L plus a part within U."""
    return And(
        Equal(g.D.LL, g.D_tilde_LL + g.D_tilde_LU), Equal(g.D.UU, g.D_tilde_UL + g.D_tilde_UU)
    )


@claim(
    "remark-2",
    "Remark 2",
    up_to="exact",
    restated="The indicators lie in N(Δ) and are as many as its dimension. Their supports are "
    "disjoint, so they are a basis.",
)
def components_span_null_space(g: ExactModel) -> Statement:
    """The indicators of the connected components are a basis of N(Δ)."""
    return And(Zero(g.Delta @ components(g.W)), Equal(nullity(g.Delta), component_count(g.W)))


def _averages_the_labels(g: ExactModel) -> Statement:
    to_labels = g.W.block("LU", "L")
    return Equal(g.f_tilde, solve(g.degrees(to_labels), to_labels @ g.Y_L))


@Erratum(
    Fault.TYPO_OR_COPY,
    "The lower block has D_UL, a zero block, in place of D_UU, which would make f̃_U zero.",
    lambda g: Implies(Zero(g.D.UL), Zero(g.f_tilde.U)),
    witnesses.ONE_EDGE,
    "The line after the display defines the same block correctly.",
)
@Example("f̃ averages the adjacent labels.", witnesses.OVERSHOOT, _averages_the_labels)
@claim(
    "eq-6",
    "Section 3.1",
    displays=[6],
    assuming=[v.labels_touch_labels, v.labels_touch_all],
    up_to="exact",
)
def supervised_fit(g: ExactModel) -> Statement:
    """f̃ is D̃_LL⁻¹D_LL S_LL Y_L above D̃_UL⁻¹D_UU S_UL Y_L, and its weights sum to 1."""
    return And(
        Equal(g.f_tilde.L, inv(g.D_tilde_LL) @ g.D.LL @ g.S.LL @ g.Y_L),
        Equal(g.f_tilde.U, inv(g.D_tilde_UL) @ g.D.UU @ g.S.UL @ g.Y_L),
        Equal(stack(g.S_tilde_LL, g.S_tilde_UL) @ g.ones.L, g.ones),
    )


@Erratum(
    Fault.TYPO_OR_COPY,
    "Δ̃_LL = Δ_LL − D_LL.",
    lambda g: Equal(g.Delta_tilde_LL, g.Delta.LL - g.D.LL),
    witnesses.ONE_EDGE,
    "The first form on that line is right, and it is the one that the paper uses.",
)
@claim("supervised-laplacian", "Section 3.1")
def supervised_laplacian(g: AnyModel) -> Statement:
    """Δ̃_LL = Δ_LL − D̃_LU."""
    return Equal(g.Delta_tilde_LL, g.Delta.LL - g.D_tilde_LU)


@claim("supervised-objective", "Section 3.1")
def supervised_fit_minimizes(g: AnyModel) -> Statement:
    """f̃_L = S̃_LL Y_L minimizes (Y_L − f_L)ᵀW_LL(Y_L − f_L) + f_LᵀΔ̃_LL f_L."""
    (df,) = g.directions("L")
    objective = v.fit_and_smoothness(g.W.LL, g.Delta_tilde_LL)
    return Implies(
        PD(g.D_tilde_LL),
        lambda: v.uniquely_minimizes(objective, [g.Y_L, g.S_tilde_LL @ g.Y_L], [0 * df, df]),
    )


@claim(
    "eq-7",
    "Section 3.1",
    displays=[7],
    up_to="exact",
    restated="That f̃ exists on U is stated as: S̃_UL is stochastic. Remark 4's inverse leaves a "
    "zero row just where f̃ does not exist.",
)
def supervised_fit_exists(g: ExactModel) -> Statement:
    """f̃ exists on all of U iff D̃_UL ≻ 0 iff each unlabeled vertex has a labeled neighbor."""
    return Iff(is_stochastic(g.S_tilde_UL), PD(g.D_tilde_UL), no_row_is_zero(g.W.UL))


@claim("lemma-9", "Lemma 9", assuming=[v.w_is_psd])
def interior_smoother_spectrum(g: AnyModel) -> Statement:
    """Every eigenvalue of S_UU lies in [0, 1]."""
    return SpectrumIn01(g.S.UU)


def condition_8(g: AnyModel) -> PositiveOnNullSpace:
    return PositiveOnNullSpace(g.D_tilde_UL, of=g.D_tilde_UU - g.W.UU)


@claim("eq-8", "Section 3.2", displays=[8], up_to="exact")
def every_component_has_a_label(g: ExactModel) -> Statement:
    """(8) says that each component has a label, so there are at most |L|; and (7) implies it."""
    return And(
        Iff(condition_8(g), v.every_component_has_a_label(g)),
        Implies(PD(g.D_tilde_UL), condition_8(g)),
        Implies(condition_8(g), component_count(g.W) <= g.size_of("L")),
    )


@claim("prop-10", "Proposition 10", assuming=[v.w_is_psd])
def interior_is_determined(g: AnyModel) -> Statement:
    """Δ_UU ≻ 0 iff ρ(S_UU) < 1 iff (8) holds."""
    return Iff(PD(g.Delta.UU), RadiusBelowOne(g.S.UU), condition_8(g))


@claim(
    "eq-9",
    "Section 3.2",
    displays=[9],
    assuming=[v.labels_reach_all],
    up_to="exact",
    restated="The series is stated by ρ(S_UU) < 1 and the recursion that its sum meets. The "
    "recursion then has one solution, and unrolling it gives the series.",
)
def offset_series(g: ExactModel) -> Statement:
    """D_LL⁻¹W_LUL is the convergent series Σ S_LU S_UUᵏ S_UL, so W_LUL is a graph."""
    return And(
        RadiusBelowOne(g.S.UU),
        Equal(inv(g.D.LL) @ g.W_LUL, g.S.LU @ g.extension_UL),
        Equal(g.extension_UL, g.S.UL + g.S.UU @ g.extension_UL),
        Equal(g.W_LUL, g.W_LUL.T),
        Nonnegative(g.W_LUL),
    )


@claim("offset-degrees", "Section 3.2", assuming=[v.labels_reach_all])
def offset_degrees(g: AnyModel) -> Statement:
    """The offset graph has degrees D̃_LU, and its Laplacian is PSD."""
    return And(Equal(g.W_LUL @ g.ones.L, g.D_tilde_LU @ g.ones.L), PSD(g.Delta_LUL))


@Erratum(
    Fault.ERROR,
    "Under (8), S_LUL = D̃_LU⁻¹W_LUL is the offset graph's stochastic smoother, so D̃_LU is "
    "invertible.",
    lambda g: Invertible(g.D_tilde_LU),
    witnesses.LABELED_PATH,
    "The generalized inverse of Remark 4 mends it. The rows at fault get no weight in M_LL, "
    "so (11) and all later results are untouched.",
)
@claim("offset-smoother", "Section 3.2", assuming=[v.labels_reach_all], up_to="exact")
def offset_smoother(g: ExactModel) -> Statement:
    """S_LUL = D̃_LU⁺W_LUL is stochastic iff each label has an unlabeled neighbor."""
    return Iff(is_stochastic(g.S_LUL), no_row_is_zero(g.W.LU))


@claim("offset-paths", "Section 3.2", assuming=[v.labels_reach_all], up_to="exact")
def offset_edges_are_paths(g: ExactModel) -> Statement:
    """Two labels are adjacent in W_LUL iff a path through U joins them; W_LL plays no part."""
    paths = g.W.LU @ components(g.W.UU) @ g.W.UL
    without_W_LL = g.replace(W=g.let("X", stack(beside(g.I.LL, g.W.LU), g.W.U)))
    return And(Equal(signs(g.W_LUL), signs(paths)), Equal(without_W_LL.W_LUL, g.W_LUL))


@claim("eq-10", "Section 3.3", displays=[10], assuming=[v.labels_reach_all])
def laplacian_decomposes(g: AnyModel) -> Statement:
    """The Schur complement Δ* is the supervised plus the offset Laplacian."""
    return And(
        Equal(g.Delta_star_LL, g.Delta_tilde_LL + g.Delta_LUL),
        Equal(g.Delta_star_LL, g.D.LL - g.W_semi_LL),
    )


@claim(
    "smoother-mixture",
    "Section 3.3",
    assuming=[v.labels_reach_all],
    restated="The premise is D̃_LL ≻ 0, which loops ensure.",
)
def smoother_is_a_mixture(g: AnyModel) -> Statement:
    """M_LL = Q_L S̃_LL + (I − Q_L)S_LUL, with Q_L ≻ 0 when each label has a loop."""
    return And(
        Equal(g.M_LL, g.Q_L @ g.S_tilde_LL + (g.I.LL - g.Q_L) @ g.S_LUL),
        Implies(PD(g.D_tilde_LL), PD(g.Q_L)),
    )


@claim("eq-11", "Section 3.3", displays=[11], assuming=[v.labels_reach_all])
def smoother_is_stochastic_complement(g: AnyModel) -> Statement:
    """M_LL = S_LL + S_LU(I − S_UU)⁻¹S_UL, and its rows sum to 1."""
    return And(Equal(g.M_LL, g.S.LL + g.S.LU @ g.extension_UL), Equal(g.M_LL @ g.ones.L, g.ones.L))


def _shares_only(name: str, other_name: str, other: ExactCase) -> Example:
    def formula(g: ExactModel) -> Statement:
        second = g.replace(W=literal(g.W, other.W))
        differs = Not(Equal(getattr(g, other_name), getattr(second, other_name)))
        return And(Equal(getattr(g, name), getattr(second, name)), differs)

    symbols = {"Delta_star_LL": "Δ*", "M_LL": "M_LL", "Delta_LUL": "Δ_LUL", "S_LUL": "S_LUL"}
    text = f"{other} has the same {symbols[name]} and another {symbols[other_name]}."
    return Example(text, witnesses.TRIANGLE, formula)


@_shares_only(
    "Delta_star_LL", "M_LL", ExactCase.from_edges({"02": "3/4", "12": "3/4"}, [1, 1, None])
)
@_shares_only("M_LL", "Delta_star_LL", witnesses.HUB)
@_shares_only("Delta_LUL", "S_LUL", ExactCase.from_edges({"02": "1/6", "12": "1/2"}, [1, 1, None]))
@_shares_only("S_LUL", "Delta_LUL", witnesses.HUB)
@particular("representations-differ", "Section 3.3")
def representations_lose_information() -> None:
    """Neither Δ* nor M_LL determines the other, and likewise Δ_LUL and S_LUL."""


@claim("weights-from-smoother", "Section 3.3", assuming=[v.unit_scale], up_to="exact")
def weights_from_smoother(g: ExactModel) -> Statement:
    """W_ij = S_ij / S_ii."""

    def is_a_ratio(i: Any, j: Any) -> Statement:
        return Equal(entry(g.W, i, j), entry(g.S, i, j) / entry(g.S, i, i))

    return g.for_each("LU", lambda i: g.for_each("LU", lambda j: is_a_ratio(i, j)))


@claim("smoother-fixed-space", "Section 3.3", assuming=[v.labels_reach_all], up_to="exact")
def semi_supervised_fixed_space(g: ExactModel) -> Statement:
    """Δ* = D_LL(I − M_LL), so Δ*v = 0 iff M_LL v = v."""
    complement = g.I.LL - g.M_LL
    return And(
        Equal(g.Delta_star_LL, g.D.LL @ complement),
        v.same_null_space(g, g.Delta_star_LL, complement),
    )


@claim("null-space-intersection", "Section 3.3", assuming=[v.labels_reach_all], up_to="exact")
def null_spaces_intersect(g: ExactModel) -> Statement:
    """N(Δ*) = N(Δ̃_LL) ∩ N(Δ_LUL)."""
    return v.same_null_space(g, g.Delta_star_LL, g.Delta_tilde_LL, g.Delta_LUL)


@Erratum(
    Fault.TYPO,
    "The partition is the coarsest that unions of both partitions' blocks can make, so it has "
    "one block.",
    lambda g: Equal(component_count(g.W_semi_LL), 1),
    witnesses.STRAY_LABEL,
    "The coarsest is always the single block L, so the finest is meant.",
)
@claim("joined-partition", "Section 3.3", assuming=[v.labels_reach_all], up_to="exact")
def partitions_join(g: ExactModel) -> Statement:
    """The semi-supervised components are the finest common coarsening of the other two graphs'."""
    joined = components(components(g.W.LL) + components(g.W_LUL))
    return Equal(components(g.W_semi_LL), joined)


@claim("null-space-dimension", "Section 3.3", assuming=[v.labels_reach_all], up_to="exact")
def null_spaces_match(g: ExactModel) -> Statement:
    """N(Δ*) and N(Δ) have the same dimension."""
    return Equal(nullity(g.Delta_star_LL), nullity(g.Delta))


@claim("remark-3", "Remark 3", displays=[12], assuming=[v.labels_reach_all], up_to="exact")
def connectivity_is_kept(g: ExactModel) -> Statement:
    """The semi-supervised graph has W's components, cut down to L; Δv = 0 gives Δ*v_L = 0; and
    M_ij > 0 iff i and j are adjacent in W_LL or W_LUL."""
    return And(
        Equal(components(g.W_semi_LL), components(g.W).LL),
        v.every_component_has_a_label(g),
        v.on_null_space(g, [g.Delta], lambda x: Zero(g.Delta_star_LL @ x.L)),
        Equal(signs(g.M_LL), signs(magnitudes(g.W.LL) + magnitudes(g.W_LUL))),
    )
