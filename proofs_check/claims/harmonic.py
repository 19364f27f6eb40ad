"""Section 4: harmonic functions, the cluster assumption, and the supervised connection."""

from fractions import Fraction
from typing import Any

from jhf_ref.arithmetic.interface import inv, solve, stack
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Erratum, Example, Fault, claim
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import (
    And,
    Either,
    Equal,
    Iff,
    Implies,
    Nonnegative,
    Not,
    RadiusBelowOne,
    Statement,
    Zero,
)
from proofs_check.language.symbols import Real, Scope
from proofs_check.language.words import (
    components,
    entry,
    is_stochastic,
    magnitudes,
    nullity,
    positive_part,
    rank,
    signs,
    within,
)

_ANY_ETA = {"eta": Real(above=0)}
_HAS_A_VERTEX = "The premise n > 0 lets it divide by n. It excludes only the graph with no vertex."


@claim("eq-14", "Section 4", displays=[14], assuming=[v.labels_reach_all], up_to="exact")
def fixed_harmonic_functions(g: ExactModel) -> Statement:
    """A harmonic f has (Sf)_U = f_U, and Sf = f iff f_L ∈ N(Δ*)."""
    every_f = g.harmonic(g.I.LL)
    change = g.S @ every_f - every_f
    return And(Zero(change.U), v.same_null_space(g, change, g.Delta_star_LL))


@claim(
    "eq-15",
    "Section 4",
    displays=[15, 20],
    assuming=[v.labels_reach_all],
    restated="That the extension is unique is stated as ρ(S_UU) < 1, which makes I − S_UU "
    "invertible.",
)
def smoothing_a_harmonic_function(g: AnyModel) -> Statement:
    """A boundary f_L has one harmonic extension f, and Sf is M_LL f_L above f_U."""
    return And(
        RadiusBelowOne(g.S.UU),
        Equal(g.S @ g.harmonic(g.I.LL), stack(g.M_LL, g.extension_UL)),
    )


def _one_component_holds_U(g: ExactModel) -> Statement:
    return Equal(components(g.W).UU, g.ones.U @ g.ones.U.T)


@Erratum(
    Fault.READING,
    "If ρ(S_UU) = 1, some component has all interior vertices. Read as all of U, it is false.",
    lambda g: Either(RadiusBelowOne(g.S.UU), _one_component_holds_U(g)),
    witnesses.STRAY_VERTEX,
    "The authors use 'all' for 'only' here and elsewhere, and so read it is true.",
)
@claim(
    "unit-radius",
    "Section 4",
    up_to="exact",
    restated="Both sides are negated. S_UU is a block of a stochastic matrix, so its radius is 1 "
    "wherever it is not below 1.",
)
def unit_radius(g: ExactModel) -> Statement:
    """ρ(S_UU) = 1 iff some component has only unlabeled vertices."""
    return Iff(RadiusBelowOne(g.S.UU), v.every_component_has_a_label(g))


@claim(
    "free-constants",
    "Section 4",
    up_to="exact",
    restated="Existence is stated as: S_UL is orthogonal to the left null space of I − S_UU, "
    "which is the same. The columns of N indicate the unlabeled components, and span the null "
    "space.",
)
def extensions_differ_by_constants(g: ExactModel) -> Statement:
    """A boundary has a harmonic extension, unique up to a constant on each unlabeled component."""
    system = g.I.UU - g.S.UU
    joined = components(g.W)
    has_no_label = g.I.UU - signs(g.degrees(joined.UL))
    indicators = g.let("N", joined.UU @ has_no_label)
    return And(
        v.on_null_space(g, [system.T], lambda x: Zero(x.T @ g.S.UL)),
        Zero(system @ indicators),
        Equal(nullity(system), rank(indicators)),
    )


@claim("maximum-principle", "Section 4", assuming=[v.labels_reach_all], up_to="exact")
def maximum_principle(g: ExactModel) -> Statement:
    """A harmonic function stays between the least and the greatest value on its boundary."""
    return And(is_stochastic(g.extension_UL), within(g.f_clamped, g.Y_L))


def respects_clusters(g: AnyModel, smoother: Any) -> Statement:
    """Condition (16), for the harmonic estimator whose boundary is smoother·Y_L."""
    return v.same_null_space(g, g.Delta_star_LL, g.Delta @ g.harmonic(smoother), smoother - g.I.LL)


@claim("eq-16", "Section 4.1", displays=[16], assuming=[v.labels_reach_all], up_to="exact")
def cluster_assumption(g: ExactModel) -> Statement:
    """For the boundaries Y_L and M_LL Y_L: f ∈ N(Δ) and f_L = Y_L iff Y_L ∈ N(Δ*)."""
    return And(respects_clusters(g, g.I.LL), respects_clusters(g, g.M_LL))


def _strong(g: ExactModel | Scope, epsilon: Any) -> Any:
    """W less the weak graph, whose weights are min(ε/n, W_ij)."""
    cut = epsilon / g.size_of("LU")
    return g.let("W_strong", positive_part(g.W - cut * (g.ones @ g.ones.T)))


@claim(
    "weak-strong-mixture",
    "Section 4.1",
    assuming=[v.unit_scale],
    for_all={"epsilon": Real(above=0, below=1)},
    up_to="exact",
    restated=_HAS_A_VERTEX,
)
def weak_strong_mixture(g: Scope) -> Statement:
    """Splitting W at ε/n makes S a mixture of two smoothers, with at most ε on the weak one."""
    strong = _strong(g, g.epsilon)
    weak = g.let("W_weak", g.W - strong)
    share = g.let("Q", inv(g.D) @ g.degrees(weak))
    S_weak, S_strong = (solve(g.degrees(W), W) for W in (weak, strong))
    mixture = share @ S_weak + (g.I - share) @ S_strong
    return Implies(
        g.size_of("LU") > 0, And(Equal(g.S, mixture), Nonnegative(g.epsilon * g.I - share))
    )


def _signs_follow_clusters(g: ExactModel) -> Statement:
    epsilon = Fraction(29, 100)
    strong = _strong(g, epsilon)
    clusters = g.let("C", components(strong))
    everywhere = g.ones @ g.ones.T
    every_f = g.let("F", 2 * clusters - everywhere)

    def is_weak_if_between(i: Any, j: Any) -> Statement:
        return Either(entry(clusters, i, j) > 0, g.size_of("LU") * entry(g.W, i, j) < epsilon)

    def mark_the_cluster_of(i: Any) -> Statement:
        return g.for_each("L", lambda j: Equal(entry(g.Y_L, j), entry(every_f.LL, j, i)))

    are_apart = g.for_each("LU", lambda i: g.for_each("LU", lambda j: is_weak_if_between(i, j)))
    are_joined = Equal(components(positive_part(g.W - epsilon * everywhere)), clusters)
    mark_no_cluster = g.for_each("L", lambda i: Not(mark_the_cluster_of(i)))
    return Implies(
        And(are_apart, are_joined, Not(mark_no_cluster)),
        Zero((g.degrees(strong) - strong) @ signs(g.S @ g.f_clamped)),
    )


@Erratum(
    Fault.READING,
    "Let weights above ε join each cluster, and those between clusters be below ε/n. If f_L = Y_L "
    "is +1 on one cluster and −1 elsewhere, then sign(Sf) is constant on each. Read of the "
    "harmonic estimator on W, that is false at ε = 29/100.",
    _signs_follow_clusters,
    witnesses.WEAK_AND_STRONG,
    "It is true of an f that is itself constant on the strong clusters, which the sentence "
    "before it assumes. The paragraph, though, opens and closes on the harmonic estimator.",
)
@claim(
    "weak-strong-signs",
    "Section 4.1",
    assuming=[v.unit_scale],
    for_all={"epsilon": Real(above=0, below=Fraction(1, 2))},
    up_to="exact",
    restated=_HAS_A_VERTEX,
)
def weak_strong_signs(g: Scope) -> Statement:
    """If ε < 1/2, and f is +1 on one strong cluster and −1 elsewhere, then sign(Sf) = f."""
    every_f = g.let("F", 2 * components(_strong(g, g.epsilon)) - g.ones @ g.ones.T)
    return Implies(g.size_of("LU") > 0, Equal(signs(g.S @ every_f), every_f))


@claim("clamping-least-squares", "Section 4.1", assuming=[v.labels_reach_all])
def clamping_is_least_squares(g: AnyModel) -> Statement:
    """The clamped estimator is harmonic, and its boundary minimizes ‖Y_L − f_L‖²."""
    (df,) = g.directions("L")
    squared_error = v.fit_and_smoothness(g.I.LL, 0 * g.I.LL)
    return And(
        Equal((g.S @ g.f_clamped).U, g.f_clamped.U),
        v.uniquely_minimizes(squared_error, [g.Y_L, g.f_clamped.L], [0 * df, df]),
    )


def _any_loss(g: Scope) -> Any:
    """The matrix of a positive definite quadratic loss."""
    factor = g.arbitrary("B", "L", "L")
    return factor.T @ factor + g.I.LL


def _minimizes_18(g: AnyModel | Scope, loss: Any, eta: Fraction, f_L: Any) -> Statement:
    (df,) = g.directions("LU")

    def objective(Y_L: Any, f: Any) -> Any:
        return (Y_L - f.L).T @ loss @ (Y_L - f.L) + eta * (f.T @ g.Delta @ f)

    return v.uniquely_minimizes(objective, [g.Y_L, g.harmonic(f_L)], [0 * df.L, df])


@claim("eq-17", "Section 4.1", displays=[17], assuming=[v.labels_reach_all])
def semi_supervised_loss(g: AnyModel) -> Statement:
    """(17) is minimized by the harmonic function with boundary M_LL Y_L."""
    return _minimizes_18(g, g.W_semi_LL, Fraction(1), g.semi_supervised_boundary)


@claim("eq-19", "Section 4.1", displays=[18, 19], assuming=[v.labels_reach_all], for_all=_ANY_ETA)
def eliminating_the_interior(g: Scope) -> Statement:
    """A harmonic f has fᵀΔf = f_LᵀΔ*f_L, and the extension of (19)'s solution minimizes (18),
    for every η > 0 and every quadratic loss whose matrix is BᵀB + I."""
    every_f = g.harmonic(g.I.LL)
    loss = _any_loss(g)
    return And(
        Equal(every_f.T @ g.Delta @ every_f, g.Delta_star_LL),
        _minimizes_18(g, loss, g.eta, g.boundary(loss, g.eta)),
    )


def _is_within_the_subgradient(g: ExactModel) -> Statement:
    gradient = 2 * g.Delta_star_LL @ g.Y_L
    return And(Not(Zero(gradient)), Nonnegative(g.I.LL - g.degrees(magnitudes(gradient))))


@Example(
    "One η is not enough: under absolute loss clamping is optimal at η = 1, since no entry "
    "of 2Δ*Y_L exceeds 1 in size, although Δ*Y_L ≠ 0.",
    ExactCase.from_edges({"02": "1/2", "12": "1/2"}, [1, -1, None]),
    _is_within_the_subgradient,
)
@claim("clamping-is-optimal", "Section 4.1", assuming=[v.labels_reach_all], for_all=_ANY_ETA)
def clamping_is_optimal(g: Scope) -> Statement:
    """Clamping solves (19) iff its penalty Y_LᵀΔ*Y_L is 0, iff Y_L ∈ N(Δ*), for each η > 0 and
    each quadratic loss whose matrix is BᵀB + I. The paper says so of any finite loss and all η at
    once, which is not proved here."""
    return Iff(
        Equal(g.boundary(_any_loss(g), g.eta), g.Y_L),
        Zero(g.Y_L.T @ g.Delta_star_LL @ g.Y_L),
        Zero(g.Delta_star_LL @ g.Y_L),
    )


@claim("eq-21", "Section 4.2", displays=[21, 22], assuming=[v.labels_touch_all])
def harmonic_averages_supervised(g: AnyModel) -> Statement:
    """f_U = P S̃_UL f_L: harmonic estimates average supervised ones, for P's rows sum to 1."""
    return And(Equal(g.extension_UL, g.P @ g.S_tilde_UL), Equal(g.P @ g.ones.U, g.ones.U))


@claim(
    "eq-23",
    "Section 4.2",
    displays=[23],
    assuming=[v.labels_reach_all],
    up_to="exact",
    restated="The series is stated by ρ(S_UU) < 1 and the recursion that its sum meets. The "
    "recursion then has one solution, and unrolling it gives the series. Its terms are the "
    "walk's probabilities; no walk is defined.",
)
def absorbing_chain(g: ExactModel) -> Statement:
    """P = Σ S_UUᵏ D_UU⁻¹D̃_UL is stochastic: it gives the last vertex of a walk absorbed by L."""
    absorbed_at_once = inv(g.D.UU) @ g.D_tilde_UL
    return And(
        Equal(absorbed_at_once @ g.ones.U, (g.I.UU - g.S.UU) @ g.ones.U),
        RadiusBelowOne(g.S.UU),
        Equal(g.P, absorbed_at_once + g.S.UU @ g.P),
        is_stochastic(g.P),
    )


@claim("remark-4", "Remark 4", assuming=[v.labels_reach_all])
def generalized_inverse_suffices(g: AnyModel) -> Statement:
    """Without (7), setting the missing supervised estimates to 0 keeps (21) and (31) true."""
    return And(
        Equal(g.extension_UL, g.P @ g.S_tilde_UL),
        Equal(g.f_clamped.U, g.P @ g.f_tilde.U),
        Equal(g.f_infinity, stack(g.Q_L @ g.f_tilde.L, (g.I.UU - g.Q_U) @ g.f_tilde.U)),
    )
