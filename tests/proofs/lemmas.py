"""Lemmas from around the paper, each with a slightly false twin.

A twin has a constant just past the sharp one, or lacks a hypothesis. To measure the prover on all
of them: python -m tests.proofs.lemmas [--twins] [ID ...]
"""

import sys
import time
from dataclasses import dataclass
from fractions import Fraction as F
from functools import partial

from proofs_check import (
    PD,
    PSD,
    And,
    Equal,
    Invertible,
    Nonnegative,
    RadiusBelowOne,
    Real,
    Rest,
    SpectrumIn01,
    Subset,
    Vector,
    Vertex,
    Weights,
    Zero,
    check,
    claim,
    gamma_is_positive,
    labels_reach_all,
    trace,
    w_is_psd,
)
from proofs_check.algebra.library import NO_PROOF, Library
from proofs_check.claims import CLAIMS
from proofs_check.language.claim import Claim
from proofs_check.reports.proof_steps import open_goal
from proofs_check.running.conjectures import prepared

MORE, LESS = F(1001, 1000), F(999, 1000)
PSD_W, REACH, REGULARIZED = [w_is_psd], [labels_reach_all], [w_is_psd, gamma_is_positive]


@dataclass(frozen=True)
class Lemma:
    true: Claim
    twin: Claim


LEMMAS = {}


def lemma(id, formula, assuming=(), for_all=None, *, c=None, twin_assuming=None, twin_for_all=None):
    """The twin has this `c` in place of 1, or other hypotheses, or other ranges."""
    true = claim(id, assuming=assuming, for_all=for_all)(partial(formula, c=1) if c else formula)
    twin = claim(
        f"{id}-twin",
        assuming=assuming if twin_assuming is None else twin_assuming,
        for_all=twin_for_all or for_all,
    )
    LEMMAS[id] = Lemma(true, twin(partial(formula, c=c) if c else formula))


def inv(A):
    return A.inverse()


def K(g):
    return g.DeltaS.UU


def k_is_pd(g):
    return PD(K(g))


def on_L(g, A):
    return g.I.L.T @ A @ g.I.L


def squared(v):
    return v.T @ v


def least_form(g):
    return g.DeltaS.LL - g.DeltaS.LU @ inv(g.H) @ g.DeltaS.UL


def least_value(g):
    return g.Y_L.T @ least_form(g) @ g.Y_L


def at(g, gamma):
    return g.replace(gamma=gamma)


def eliminated(A, E):
    """The Schur complement of the vertices E, padded with zeros."""
    return A - A @ E @ inv(E.T @ A @ E) @ E.T @ A


def harmonic_on(g, E, x):
    """x, made harmonic on the vertices E."""
    return x - E @ inv(E.T @ g.Delta @ E) @ E.T @ g.Delta @ x


# Those that need no symbol

lemma("dirichlet", lambda g, c: PSD(g.Delta - c * on_L(g, g.Delta_star_LL)), REACH, c=MORE)
lemma("smoothing", lambda g, c: PSD(g.Delta - c * g.S.T @ g.Delta @ g.S), PSD_W, c=MORE)
lemma("least-value", lambda g: PSD(least_form(g)), REGULARIZED, twin_assuming=[gamma_is_positive])
lemma(
    "joint-below-clamped",
    lambda g, c: PSD(c * g.Delta_star_LL - g.DeltaS.LL + g.DeltaS.LU @ inv(K(g)) @ g.DeltaS.UL),
    [w_is_psd, k_is_pd],
    c=LESS,
)
lemma(
    "soft-shrinks",
    lambda g, c: PSD(c * squared(g.Y_L) - squared(g.boundary(g.I.LL))),
    REACH,
    c=LESS,
)
lemma("hat-spectrum", lambda g, c: SpectrumIn01(c * inv(g.H) @ K(g)), REGULARIZED, c=MORE)
lemma("hat-commutes", lambda g, c: Equal(inv(g.H) @ K(g), c * K(g) @ inv(g.H)), REGULARIZED, c=MORE)
lemma(
    "twice-gamma",
    lambda g, c: PSD(c * squared(g.Y_hat_U) - squared(inv(g.H + g.G) @ g.DeltaS.UL @ g.Y_L)),
    REGULARIZED,
    c=LESS,
)
lemma("nine-tenths", lambda g, c: PD(g.D - c * F(9, 10) * g.W), c=F(10, 9))
lemma("nine-tenths-walk", lambda g, c: Invertible(g.I - c * F(9, 10) * g.S), c=F(10, 9))
lemma(
    "kron-resistance",
    lambda g, c: Equal(inv(g.Delta + on_L(g, g.I.LL)).LL, inv(g.Delta_star_LL + c * g.I.LL)),
    REACH,
    c=MORE,
)
lemma("signless", lambda g, c: PSD(g.D + c * g.W), c=MORE)
lemma("absorbed", lambda g: RadiusBelowOne(g.S.UU), REACH, twin_assuming=[])
lemma("green-is-nonnegative", lambda g: Nonnegative(inv(g.Delta.UU)), REACH, twin_assuming=[])
lemma("kron-adds-weight", lambda g, c: Nonnegative(g.W_semi_LL - c * g.W.LL), REACH, c=MORE)
lemma(
    "degrees-of-freedom",
    lambda g, c: And(c <= trace(g.Gamma_LL), trace(g.Gamma_LL) <= trace(g.M_LL)),
    [w_is_psd, k_is_pd],
    c=MORE,
)
TWO_GAMMAS = {"gamma2": Real(at_least="gamma")}
NEARLY_ORDERED = {"gamma2": Real(above=0)}
lemma(
    "trace-falls",
    lambda g: trace(inv(at(g, g.gamma2).H) @ K(g)) <= trace(inv(g.H) @ K(g)),
    REGULARIZED,
    TWO_GAMMAS,
    twin_for_all=NEARLY_ORDERED,
)

# Those with symbols


def resolvent(g, c):
    first, second = inv(g.H), inv(at(g, g.gamma2).H)
    return Equal(first - second, (c * g.gamma2 - g.gamma) * first @ second)


def monotone_in_gamma(g):
    other = at(g, g.gamma2)
    between = at(g, g.t * g.gamma + (1 - g.t) * g.gamma2)
    chord = g.t * least_value(g) + (1 - g.t) * least_value(other)
    return And(
        PSD(squared(g.Y_hat_U) - squared(other.Y_hat_U)),
        PSD(least_value(other) - least_value(g)),
        PSD(least_value(between) - chord),
    )


def derivative(g, c):
    """The derivative is stated by its remainder, and the limit as γ ↓ 0 by its rate."""
    step = g.gamma2 - g.gamma
    other, limit = at(g, g.gamma2), at(g, 0)
    tangent = g.Y_hat_U - c * step * inv(g.H) @ g.Y_hat_U
    error = g.Y_hat_U - limit.Y_hat_U
    return And(
        Equal(other.Y_hat_U - tangent, step**2 * inv(g.H) @ inv(g.H) @ other.Y_hat_U),
        Equal(g.f - limit.f, g.S @ g.I.U.T @ error),
        PSD(squared(g.gamma * inv(K(g)) @ limit.Y_hat_U) - squared(error)),
    )


def zhou(g):
    spread = (1 - g.alpha) * inv(g.I - g.alpha * g.S)
    return And(PD(g.D - g.alpha * g.W), Nonnegative(spread), Equal(spread @ g.ones, g.ones))


def belkin(g):
    """The limit as η ↓ 0 is stated by its rate."""
    first, second = (inv(g.I.LL + eta * g.Delta_star_LL) for eta in (g.eta1, g.eta2))
    error = g.boundary(g.I.LL, g.eta1) - g.Y_L
    rate = squared(g.eta1 * g.Delta_star_LL @ g.Y_L)
    return And(PSD(first - second), PSD(rate - squared(error)))


def rayleigh(g, c):
    more = g.replace(W=g.W + g.E)
    return And(
        PSD(more.Delta_star_LL - c * g.Delta_star_LL), PSD(inv(g.Delta.UU) - inv(more.Delta.UU))
    )


def two_graphs(g, c):
    second = g.replace(W=g.E)
    scaled = g.replace(W=g.s * g.W, gamma=g.s * g.gamma)
    return And(
        PSD(g.replace(W=g.W + g.E).Delta_star_LL - c * g.Delta_star_LL - second.Delta_star_LL),
        Equal(g.replace(W=g.W + g.degrees(g.E)).f_clamped, g.f_clamped),
        Equal(scaled.f, g.f),
    )


def adding_a_label(g, c):
    green = inv(g.Delta.UU)
    k = g.k.U
    labels = g.Y(k @ k.T @ g.y)
    step = green @ k @ inv(k.T @ green @ k) @ k.T @ (g.y - g.f_clamped.U)
    return Equal(harmonic_on(g, g.R, labels).U, g.f_clamped.U + c * step)


def leave_one_out(g, c):
    """Without its label, a vertex takes the value that makes its row of Δ* vanish."""
    i = g.i.L
    star = g.Delta_star_LL
    others = g.J.L @ g.J.L.T
    clamped = -inv(i.T @ star @ i) @ i.T @ star @ others @ g.Y_L
    hat = inv(g.I.LL + star)
    soft = i.T @ g.boundary(others)
    return And(
        Equal(i.T @ g.Y_L - clamped, c * inv(i.T @ star @ i) @ i.T @ star @ g.Y_L),
        Equal(i.T @ (g.I.LL - hat) @ i @ (i.T @ g.Y_L - soft), i.T @ (g.Y_L - hat @ g.Y_L)),
    )


lemma("resolvent", resolvent, REGULARIZED, NEARLY_ORDERED, c=MORE)
lemma(
    "monotone-in-gamma",
    monotone_in_gamma,
    REGULARIZED,
    TWO_GAMMAS | {"t": Real(at_least=0, at_most=1)},
    twin_for_all=TWO_GAMMAS | {"t": Real(at_least=0, at_most=MORE)},
)
lemma("derivative", derivative, [*REGULARIZED, k_is_pd], NEARLY_ORDERED, c=MORE)
lemma(
    "zhou",
    zhou,
    for_all={"alpha": Real(at_least=0, below=1)},
    twin_for_all={"alpha": Real(at_least=0, below=MORE)},
)
lemma(
    "belkin",
    belkin,
    REACH,
    {"eta1": Real(above=0), "eta2": Real(at_least="eta1")},
    twin_for_all={"eta1": Real(above=0), "eta2": Real(above=0)},
)
lemma(
    "sandwich",
    lambda g, c: PSD(g.DeltaS - c * g.mu * g.Delta),
    [lambda g: PSD(g.W - g.mu * g.D)],
    {"mu": Real(at_least=0)},
    c=MORE,
)
lemma("rayleigh", rayleigh, REACH, {"E": Weights()}, c=MORE)
lemma(
    "two-graphs",
    two_graphs,
    [*REGULARIZED, labels_reach_all, lambda g: PD(g.replace(W=g.E).Delta.UU)],
    {"E": Weights(), "s": Real(above=0)},
    c=MORE,
)
lemma(
    "quotient-formula",
    lambda g, c: Equal(eliminated(eliminated(g.Delta, g.U1), g.U2).LL, c * g.Delta_star_LL),
    REACH,
    {"U1": Subset("U"), "U2": Rest("U1")},
    c=MORE,
)
lemma(
    "adding-a-label",
    adding_a_label,
    REACH,
    {"k": Vertex("U"), "R": Rest("k"), "y": Vector("U")},
    c=MORE,
)
lemma(
    "leave-one-out",
    leave_one_out,
    [labels_reach_all, lambda g: PD(g.i.L.T @ g.Delta_star_LL @ g.i.L)],
    {"i": Vertex("L"), "J": Rest("i")},
    c=MORE,
)
lemma(
    "dirichlet-by-vectors",
    lambda g, c: PSD(g.Y(g.v).T @ g.Delta @ g.Y(g.v) - c * g.Y_L.T @ g.Delta_star_LL @ g.Y_L),
    REACH,
    {"v": Vector("U")},
    c=MORE,
)

# Further ones

lemma("minus-two", lambda g, c: PSD(g.DeltaS + 2 * c * g.D), c=LESS)
lemma("one-quarter", lambda g, c: PSD(c * g.D - 4 * g.DeltaS), c=LESS)
lemma("two-steps", lambda g, c: PSD(c * g.D - g.W @ g.S), c=LESS)
lemma("cubic", lambda g, c: PSD(c * F(4, 27) * g.D - g.DeltaS @ g.S), PSD_W, c=LESS)
lemma("lazy-walk", lambda g, c: SpectrumIn01(F(1, 2) * (c * g.I + g.S)), c=LESS)
lemma("green-above-degrees", lambda g, c: PSD(2 * inv(g.Delta.UU) - c * inv(g.D.UU)), REACH, c=MORE)
lemma(
    "green-by-entries", lambda g, c: Nonnegative(inv(g.Delta.UU) - c * inv(g.D.UU)), REACH, c=MORE
)
lemma("offset-gain", lambda g, c: PSD(g.Delta_star_LL - c * g.Delta_tilde_LL), REACH, c=MORE)
lemma("inverse-below", lambda g, c: PSD(c * inv(g.G) - inv(g.H)), REGULARIZED, c=LESS)
lemma(
    "response-is-bounded",
    lambda g, c: PSD(c * g.Y_L.T @ g.DeltaS.LL @ g.Y_L - 4 * g.gamma * squared(g.Y_hat_U)),
    REGULARIZED,
    c=LESS,
)
lemma("hat-trace", lambda g, c: trace(inv(g.H) @ K(g)) <= c * trace(g.I.UU), REGULARIZED, c=F(1, 2))
lemma(
    "below-semi", lambda g, c: c * trace(g.Gamma_LL) <= trace(g.M_LL), [w_is_psd, k_is_pd], c=MORE
)
lemma("cyclic", lambda g, c: Equal(trace(g.S.LU @ g.S.UL), c * trace(g.S.UL @ g.S.LU)), c=MORE)
lemma(
    "nonnegative-labels",
    lambda g: Nonnegative(g.f_clamped),
    [labels_reach_all, lambda g: Nonnegative(g.Y_L)],
    twin_assuming=REACH,
)
lemma(
    "any-vector",
    lambda g, c: PSD(2 * c * g.v.T @ g.D @ g.v - g.v.T @ g.Delta @ g.v),
    for_all={"v": Vector("LU")},
    c=LESS,
)
lemma(
    "harmonic-energy",
    lambda g, c: Equal(g.v.T @ g.Delta @ g.v, c * g.v.L.T @ g.Delta_star_LL @ g.v.L),
    [labels_reach_all, lambda g: Zero((g.Delta @ g.v).U)],
    {"v": Vector("LU")},
    c=MORE,
)
lemma(
    "tikhonov",
    lambda g: And(PD(g.Delta + g.tau * g.I), lambda: Nonnegative(inv(g.Delta + g.tau * g.I))),
    for_all={"tau": Real(above=0)},
    twin_for_all={"tau": Real(at_least=0)},
)
lemma(
    "any-shift",
    lambda g, c: PSD(g.W @ g.S - 2 * g.t * g.W + c * g.t**2 * g.D),
    for_all={"t": Real()},
    c=LESS,
)
lemma(
    "more-labels",
    lambda g, c: PSD(c * g.U1.U.T @ inv(g.Delta.UU) @ g.U1.U - inv(g.U1.T @ g.Delta @ g.U1)),
    REACH,
    {"U1": Subset("U")},
    c=LESS,
)
lemma(
    "spreading-falls",
    lambda g: Nonnegative(inv(g.D - g.beta * g.W) - inv(g.D - g.alpha * g.W)),
    for_all={"alpha": Real(at_least=0, below=1), "beta": Real(at_least="alpha", below=1)},
    twin_for_all={"alpha": Real(at_least=0, below=1), "beta": Real(at_least=0, below=1)},
)
lemma(
    "spreading-converges",
    lambda g: RadiusBelowOne(g.alpha * g.S),
    for_all={"alpha": Real(above=-1, below=1)},
    twin_for_all={"alpha": Real(at_least=-1, below=1)},
)
lemma("trace-of-the-walk", lambda g, c: trace(g.S) >= (c - 1) * trace(g.I), c=MORE)


def main():
    library = Library(CLAIMS.values())
    for id in [each for each in sys.argv[1:] if each != "--twins"] or LEMMAS:
        start = time.process_time()
        if "--twins" in sys.argv:
            outcome = check(LEMMAS[id].twin).verdicts[f"{id}-twin"]
        else:
            true = prepared(LEMMAS[id].true)
            try:
                outcome = f"proved, in {sum(map(len, library.attempt(true).certificate))} steps"
            except NO_PROOF as error:
                outcome = open_goal(true, error)
        print(f"{id:24}{time.process_time() - start:5.1f} s  {outcome}", flush=True)


if __name__ == "__main__":
    main()
