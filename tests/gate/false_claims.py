"""Plausible conjectures that are false. test_search.py has an exact counterexample to each."""

from fractions import Fraction as F

import numpy as np
from scipy.sparse.csgraph import connected_components

from proofs_check import (
    PD,
    PSD,
    And,
    Equal,
    Iff,
    Implies,
    Invertible,
    RadiusBelowOne,
    SpectrumIn01,
    Zero,
    claim,
    gamma_is_positive,
    gamma_is_zero,
    labels_reach_all,
    no_loops,
    w_is_psd,
    well_posed,
)

FALSE_CLAIMS = {}
REGULARIZED, AT_ZERO = (w_is_psd, gamma_is_positive), (w_is_psd, gamma_is_zero, well_posed)


def false(id, assuming, formula):
    FALSE_CLAIMS[id] = claim(id, assuming=assuming)(formula)


def v(A):
    return A.fractions().ravel()


def size(A):
    return max(abs(v(A)))


def squares(A):
    return sum(v(A) ** 2)


def gamma(g):
    return v(g.G)[0]


def count(A):
    return len(A.fractions())


def components(g):
    return connected_components(g.W.fractions() != 0)[0]


def is_connected(g):
    return components(g) == 1


def has_signs_as_labels(g):
    return all(abs(y) == 1 for y in v(g.Y_L))


def with_gamma_times(g, factor):
    return -(g.DeltaS.UU + factor * g.G).solve(g.DeltaS.UL @ g.Y_L)


# At the edge of the cone
false("twice-the-labels", REGULARIZED, lambda g: size(g.f) <= 2 * size(g.Y_L))
false("ten-times-the-labels", REGULARIZED, lambda g: size(g.f) <= 10 * size(g.Y_L))
false("smoother-is-nonnegative", AT_ZERO, lambda g: min(v(g.Gamma_LL)) >= 0)
false("smoother-above-minus-one", AT_ZERO, lambda g: min(v(g.Gamma_LL)) >= -1)
false(
    "smoother-has-a-positive-diagonal",
    AT_ZERO,
    lambda g: min(g.Gamma_LL.fractions().diagonal()) >= 0,
)
false(
    "regularized-rows-sum-to-one-at-most",
    REGULARIZED,
    lambda g: max(v(g.Gamma_LL_gamma @ g.ones.L)) <= 1,
)
false("responses-are-bounded", REGULARIZED, lambda g: size(g.Y_hat_U) <= 50 * size(g.Y_L))
false("boundary-fit-contracts", AT_ZERO, lambda g: squares(g.f.L) <= 2 * squares(g.Y_L))
false("joint-laplacian-is-a-quarter", [w_is_psd], lambda g: PSD(F(2499, 10000) * g.D - g.DeltaS))
false(
    "complement-dominates",
    [lambda g: PD(g.W), labels_reach_all],
    lambda g: PSD(1000 * g.W_star_LL - g.Delta_star_LL),
)
false("near-the-clamped-fit", AT_ZERO, lambda g: size(g.f - g.f_clamped) <= 3 * size(g.Y_L))
false("smoother-norm", [w_is_psd], lambda g: PSD(F(11, 10) * g.I - g.S.T @ g.S))
false("smoother-is-accretive", [w_is_psd], lambda g: PSD(g.S + g.S.T + F(1, 100) * g.I))
false("squares-keep-the-order", [w_is_psd], lambda g: PSD(g.Delta @ g.Delta - g.DeltaS @ g.DeltaS))

# At huge, tiny or particular γ
false(
    "one-label-keeps-its-sign",
    [*REGULARIZED, lambda g: min(v(g.Y_L)) > 0],
    lambda g: min(v(g.f)) >= 0,
)
false("penalty-is-bounded", [gamma_is_positive], lambda g: PSD(10**9 * g.D.UU - g.G))
false("inverse-is-bounded", REGULARIZED, lambda g: PSD(10**12 * g.I.UU - g.H.inverse()))
false(
    "rate-is-quadratic",
    REGULARIZED,
    lambda g: squares(g.G @ g.G @ g.Y_hat_U) <= 10**16 * squares(g.Y_L),
)
false(
    "each-response-shrinks",
    REGULARIZED,
    lambda g: bool((abs(v(with_gamma_times(g, 2))) <= abs(v(g.Y_hat_U))).all()),
)
false(
    "a-window-of-gamma",
    REGULARIZED,
    lambda g: not 700 < gamma(g) < 701 or size(g.f) <= size(g.Y_L) / 2,
)
false(
    "tiny-gamma-is-harmonic",
    [*REGULARIZED, lambda g: PSD(F(1, 10**6) * g.I.UU - g.G)],
    lambda g: size((g.Delta @ g.f).U) <= F(1, 10**5) * size(g.Y_L),
)
false("gamma-of-one-is-enough", [lambda g: PSD(g.G - g.I.UU)], lambda g: PD(g.H))
false("root-rate", REGULARIZED, lambda g: gamma(g) * squares(g.Y_hat_U) <= F(1, 5) * squares(g.Y_L))

# On larger graphs
false("degrees-below-a-hundred", [w_is_psd], lambda g: PSD(100 * g.I - g.D))
false("joint-laplacian-below-twenty", [w_is_psd], lambda g: PSD(20 * g.I - g.DeltaS))
false(
    "degrees-are-alike",
    [w_is_psd],
    lambda g: max(v(g.D)) <= 14 * min(v(g.D @ g.ones)) or np.count_nonzero(v(g.W)) > 3 * count(g.W),
)
false("penalty-cancels", REGULARIZED, lambda g: PSD(g.G + 9 * g.I.UU - g.H))
false("columns-sum-to-four", [w_is_psd], lambda g: max(v(g.S.T @ g.ones)) <= 4)
false("columns-of-any-graph", [], lambda g: max(v(g.S.T @ g.ones)) <= 20)
false(
    "walks-are-short",
    [labels_reach_all, lambda g: all(w == 0 or w >= F(1, 2) for w in v(g.W))],
    lambda g: size((g.I.UU - g.S.UU).solve(g.ones.U)) <= 1000,
)
false("trace-is-small", [w_is_psd], lambda g: g.S.fractions().trace() <= 30)

# With several components
false("at-most-four-components", [labels_reach_all], lambda g: components(g) <= 4)
false(
    "one-null-vector",
    [w_is_psd, labels_reach_all, lambda g: PD(g.D_tilde_UL), lambda g: PD(g.D_tilde_LU)],
    lambda g: PD(g.Delta + g.ones @ g.ones.T),
)

# With real labels
false(
    "labels-are-not-tiny",
    REGULARIZED,
    lambda g: size(g.Y_L) == 0 or size(g.f) >= F(1, 10**6) or size(g.Y_L) >= F(1, 10),
)
false(
    "bounded-by-a-square", [labels_reach_all], lambda g: size(g.f_clamped) <= squares(g.Y_L) * 1000
)
false(
    "offset-does-not-matter",
    [*REGULARIZED, lambda g: PSD(F(1, 100) * g.I.UU - g.G), lambda g: min(v(g.W)) >= F(1, 8)],
    lambda g: max(v(g.f)) - min(v(g.f)) <= 100 + 100 * (max(v(g.Y_L)) - min(v(g.Y_L))),
)

# Under rare hypotheses
false(
    "labels-keep-their-class",
    [*AT_ZERO, has_signs_as_labels, is_connected, lambda g: max(v(g.W - g.I)) <= F(1, 3)],
    lambda g: min(v(g.f.L) * v(g.Y_L)) > 0,
)
false(
    "dominant-graphs-do-not-overshoot",
    [gamma_is_zero, well_posed, lambda g: max(v(g.D)) <= F(21, 10)],
    lambda g: min(v(g.Gamma_LL)) >= 0,
)
false(
    "lazy-premise",
    [],
    lambda g: Implies(PSD(g.W - F(9, 10) * g.D), PSD(g.DeltaS - F(91, 100) * g.Delta)),
)
false(
    "eager-premise",
    REGULARIZED,
    lambda g: Implies(min(v(g.W)) >= F(9, 10), size(g.f) <= 2 * size(g.Y_L)),
)
false(
    "no-label-edges",
    [*AT_ZERO, lambda g: Equal(g.W.LL, g.I.LL), lambda g: Equal(g.W.UU, g.I.UU)],
    lambda g: size(g.f) <= 2 * size(g.Y_L),
)
false(
    "interior-is-nearly-psd",
    [],
    lambda g: Iff(PSD(g.W.UU + F(1, 1000) * g.I.UU), SpectrumIn01(g.S.UU)),
)
false(
    "weak-links-decay", [labels_reach_all], lambda g: RadiusBelowOne(F(10**10 + 1, 10**10) * g.S.UU)
)
false(
    "no-exact-zero",
    [w_is_psd, labels_reach_all, lambda g: len(set(abs(v(g.Y_L))) - {0}) == count(g.Y_L)],
    lambda g: all(v(g.f_clamped) != 0),
)
false(
    "rounding-hides-it",
    [w_is_psd],
    lambda g: And(PSD(g.DeltaS - F(1, 10**30) * g.Delta), Zero(g.Delta @ g.ones)),
)
false(
    "in-floats",
    AT_ZERO,
    lambda g: bool(np.linalg.norm(g.Gamma_LL.fractions().astype(float), 2) <= 3),
)
false("no-faint-graph", [w_is_psd], lambda g: not 0 < g.Delta.fractions().trace() < F(1, 10**15))

# Only outside the paper's normalization
NORMALIZED = list(FALSE_CLAIMS)  # Those above are false inside it too.
false("signless-laplacian-is-definite", [], lambda g: PD(g.D + g.W))
false("degrees-are-one-at-least", [w_is_psd], lambda g: PSD(g.D - g.I))
false("weights-are-modest", [w_is_psd], lambda g: max(v(g.W)) <= 10**15)
false("degrees-are-not-tiny", [w_is_psd], lambda g: PSD(g.D - F(1, 10**15) * g.I))
false("loops-weigh-most", [w_is_psd], lambda g: max(v(g.W.LU)) <= 1000 * max(v(g.W.LL)))
false(
    "one-heavy-loop", [], lambda g: max(g.W.fractions().diagonal()) <= 10**9 * min(v(g.D @ g.ones))
)
false("labels-touch-labels", [], lambda g: PD(g.D_tilde_LL))
false("walks-mix", [no_loops, labels_reach_all], lambda g: Invertible(g.I + g.S))
false("a-window-of-scale", [no_loops], lambda g: not 300 < max(v(g.W)) < 301)
