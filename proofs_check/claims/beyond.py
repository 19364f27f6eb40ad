"""Beyond the paper: a wider penalty, and five questions that it leaves open."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

from jhf_ref.arithmetic.interface import solve
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Paper
from proofs_check.claims import vocabulary as v
from proofs_check.claims import witnesses
from proofs_check.claims.joint import solves_joint_problem
from proofs_check.claims.regularized import coupling, decomposition
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Example, claim, particular
from proofs_check.language.model import AnyModel, ExactModel
from proofs_check.language.statements import PD, PSD, And, Equal, Iff, Implies, Statement, Zero
from proofs_check.trials.models import exact_model


@claim("any-penalty", "", assuming=[v.w_is_psd], up_to="high-precision")
def any_definite_penalty(g: AnyModel) -> Statement:
    """Proposition 12, Lemma 20 and Theorem 21 hold with any G ≻ 0 in place of γI."""
    g = g.any_penalty()
    return Implies(PD(g.G), lambda: And(solves_joint_problem(g), decomposition(g)))


def _criterion_on_three_vertices(sixths: tuple[int, ...]) -> Statement:
    c, a, b = (Fraction(k, 6) for k in sixths)
    g = exact_model(ExactCase.of([[1, c, a], [c, 1, b], [a, b, 1]], [0, 1, None], 0))
    return Implies(
        And(PSD(g.W), PD(g.DeltaS.UU)),
        lambda: v.is_nonnegative(g.Gamma_LL) != (max(a, b) * (a + b) > 1 + c and bool(c or a * b)),
    )


@Example(
    "W ≻ 0 and the labels are 0 and 1, yet f_0 = −5/18.",
    witnesses.OVERSHOOT,
    lambda g: And(PD(g.W), v.values(g.f)[0] == Fraction(-5, 18)),
)
@Example(
    "On every PSD graph of this shape with weights in sixths where Γ_LL exists, it has a "
    "negative entry iff max(W_02, W_12)(W_02 + W_12) > 1 + W_01 and Δ* ≠ 0.",
    witnesses.OVERSHOOT,
    lambda _: And(*map(_criterion_on_three_vertices, product(range(7), repeat=3))),
)
@particular("negative-weights", "")
def negative_weights() -> None:
    """From three vertices on, Γ_LL can have a negative entry, and f can leave the labels' range."""


def _shortest_minimizer(g: ExactModel) -> Paper[RationalMatrix]:
    """Penalizing just N((ΔS)_UU) selects the shortest minimizer at γ = 0."""
    null = g.DeltaS.UU.null_space()
    return g.with_penalty(null @ null.T)


@Example(
    "The graph is connected and its label is 1, yet the limit is f = (1/2, 1/2).",
    witnesses.DUPLICATES,
    lambda g: list(v.values(_shortest_minimizer(g).f)) == [Fraction(1, 2)] * 2,
)
@claim("small-gamma-limit", "", assuming=v.REGULARIZED, up_to="exact")
def small_gamma_limit(g: ExactModel) -> Statement:
    """As γ → 0, Ŷ_U tends at the rate γ to the shortest minimizer, and f to a harmonic function,
    since (Δf)_U = −γŶ_U. At γ = 0, f is unique iff (ΔS)_UU and W_UU have equal rank."""
    limit = _shortest_minimizer(g)
    null = g.DeltaS.UU.null_space()
    return And(
        Zero(g.DeltaS.UU @ limit.Y_hat_U + coupling(g)),
        v.is_zero(null.T @ limit.Y_hat_U),
        Equal(g.Y_hat_U - limit.Y_hat_U, -g.G @ solve(g.H, limit.Y_hat_U)),
        Equal((g.Delta @ g.f).U, -g.G @ g.Y_hat_U),
        Iff(v.is_zero(g.S.block("LU", "U") @ null), v.nullity(g.DeltaS.UU) == v.nullity(g.W.UU)),
    )


@Example(
    "W is connected and PSD and its one label is +1, yet f_2 < 0.",
    witnesses.WRONG_SIGN,
    lambda g: And(PSD(g.W), len(v.components(g.W)) == 1, v.values(g.f)[2] < 0),
)
@claim("regularized-breaks-clusters", "", assuming=v.REGULARIZED, up_to="exact")
def regularized_breaks_clusters(g: ExactModel) -> Statement:
    """γ > 0 does not satisfy (16): a nonzero label that is constant on a component is reproduced
    on all of it iff the component has no unlabeled vertex."""
    block = next(block for block in v.components(g.W) if 0 in block)
    indicator = v.indicators(g, {block})
    f = Paper(replace(g.graph, Y_L=indicator.L)).f
    return Iff(Equal(f, indicator), max(block) < v.label_count(g))


@Example(
    "Just past the threshold 1/3, the labels (1, 1) give the minimizer (−1/2, −1/2, 0).",
    witnesses.HUB.at_gamma("1/2"),
    lambda g: And(PD(g.H), list(v.values(2 * g.f)) == [-1, -1, 0]),
)
@claim("saddle-point", "", assuming=[v.h_is_invertible], is_legible=False)
def saddle_point(g: AnyModel) -> Statement:
    """For any W the formula is stationary, and it is the minimizer iff γ > −λ_min((ΔS)_UU)."""
    Q = v.expansion(g.objective, *v.joint_expansion_point(g))
    return And(Zero(Q.block("T", "Y")), Iff(PSD(Q.block("T", "T")), PD(g.H)))


@claim("large-gamma-series", "", assuming=[v.gamma_is_positive, v.h_is_invertible])
def large_gamma_series(g: AnyModel) -> Statement:
    """For any W, f = f_∞ − S_·U(ΔS)_UL Y_L/γ − S_·U(ΔS)_UU Ŷ_U/γ, whose last term is O(1/γ²)."""
    correction = solve(g.G, coupling(g)) + solve(g.G, g.DeltaS.UU @ g.Y_hat_U)
    return Equal(g.f, g.f_infinity - g.S.block("LU", "U") @ correction)
