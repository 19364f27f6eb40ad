"""One wrong fit on a sparse graph, on both sides of the size up to which slips are solved."""

import warnings
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import cg, spsolve
from scipy.spatial import KDTree

from jhf_ref.diagnosis import evidence
from jhf_ref.methods import METHODS, Estimator
from jhf_ref.problem import Problem
from tests.repeats import slow

SIZES = [150, 900]
SETTINGS = [("joint", 0), ("joint", 0.1), ("clamped", 0)]


def likely_cause(W, y, f, right, gamma, method):
    fits = (np.asarray(x, dtype=float).reshape(len(y), -1) for x in (f, right))
    return evidence.likely_cause(Problem.of(W, y), Estimator(METHODS[method], gamma), *fits)


@cache
def neighbors(n):
    """A graph of near neighbors in the plane with heavy loops, and unbalanced labels."""
    generator = np.random.default_rng(n)
    points = generator.random((n, 2))
    near = KDTree(points).query(points, 7)[1][:, 1:].ravel()
    A = sparse.csr_array((generator.uniform(0.5, 1, 6 * n), (np.arange(n).repeat(6), near)))
    A.resize(n, n)
    A = A.maximum(A.T)
    y = np.full(n, np.nan)
    y[generator.choice(n, 12, replace=False)] = generator.normal(0.5, 1, 12)
    return sparse.csr_array(A + diagonal(1.5 * A.sum(axis=1))), y


def diagonal(entries):
    return sparse.diags_array(entries)


def fit(W, y, gamma, method, *, Delta=None, S=None, solve=spsolve, sign=1, smooth=True):
    U, Y, d = np.isnan(y), np.nan_to_num(y), W.sum(axis=1)
    if method == "supervised":
        with np.errstate(invalid="ignore"):
            return W @ Y / (W @ ~U)
    identity = sparse.eye_array(len(y), dtype=W.dtype)
    Delta = diagonal(d) - W if Delta is None else Delta
    S = identity if method == "clamped" else diagonal(1 / d) @ W if S is None else S
    K = sparse.csr_array(Delta @ S + (gamma if sparse.issparse(gamma) else gamma * identity))
    Y[U] = sign * solve(K[U][:, U], -(K @ Y)[U])
    return S @ Y if smooth else Y


def centered(W, y, gamma, method, **more):
    return fit(W, y - np.nanmean(y), gamma, method, **more) + np.nanmean(y)


def r_package(W, *rest):
    return centered(W, *rest, S=diagonal(1 / (W.sum(axis=1) + 1e-3)) @ W)


def normalized(W, *rest):
    root = diagonal(W.sum(axis=1) ** -0.5)
    return fit(W, *rest, Delta=sparse.eye_array(W.shape[0]) - root @ W @ root)


def loopless(W):
    return sparse.csr_array(W - diagonal(W.diagonal()))


def conjugate_gradients(**stop):
    return lambda *given: fit(*given, solve=lambda A, b: cg(A, b, **stop)[0])


def preconditioned(A, b):
    return cg(A, b, rtol=1e-4, M=diagonal(1 / A.diagonal()))[0]


def sweeps(count, step=0.7):
    def solve(A, b):
        x = 0 * b
        for _ in range(count):
            x += step * (b - A @ x) / A.diagonal()
        return x

    return lambda *given: fit(*given, solve=solve)


def then(change):
    return lambda W, y, *rest: change(fit(W, y, *rest), y)


def heavier_edge(W, *rest):
    W, (i, j) = W.copy(), (ends[40] for ends in sparse.triu(W, 1).nonzero())
    W[i, j] = W[j, i] = 1.5 * W[i, j]
    return fit(W, *rest)


def coarse_weights(W, *rest):
    W = W.copy()
    W.data = W.data.round(2)
    return fit(W, *rest)


def degree_ridge(W, *rest):
    return fit(W, *rest, Delta=diagonal(1.001 * W.sum(axis=1)) - W)


def noise(size):
    return then(lambda f, y: f + size * np.isnan(y) * np.random.default_rng(0).normal(size=len(f)))


def product_of_blocks(W, y, gamma, method):
    U, d = np.isnan(y), W.sum(axis=1)
    A = sparse.csr_array(diagonal(d) - W)[U][:, U] @ (diagonal(1 / d) @ W)[U][:, U]
    A += gamma * sparse.eye_array(U.sum())
    return fit(W, y, gamma, method, solve=lambda _, b: spsolve(A, b))


def label_propagation(W, y, *_):
    """scikit-learn at its defaults, with each response as a class."""
    propagation = pytest.importorskip("sklearn.semi_supervised").LabelPropagation
    L, S = ~np.isnan(y), diagonal(1 / W.sum(axis=1)) @ W  # Not every version scales sparse rows.
    with warnings.catch_warnings(action="ignore"):
        model = propagation(kernel=lambda *_: sparse.csr_matrix(S)).fit(
            W, np.where(L, L.cumsum(), -1)
        )
    return model.label_distributions_ @ y[L]


JOINT, PENALIZED = SETTINGS[:2], SETTINGS[1:2]
AVERAGE = [("supervised", 0)]

# fmt: off
PROGRAMS = {
    "centered": (centered, PENALIZED, "centered-labels"),
    "no loops": (lambda W, *rest: fit(loopless(W), *rest), JOINT, "dropped-diagonal"),
    "a unit added to the loops": (lambda W, *rest: fit(W + sparse.eye_array(W.shape[0]), *rest),
                                  JOINT + AVERAGE, "forced-diagonal"),
    "normalized": (normalized, SETTINGS, "normalized-laplacian"),
    "by columns": (lambda W, *rest: fit(W, *rest, S=W @ diagonal(1 / W.sum(axis=1))), JOINT,
                   "columns-normalized"),
    "no minus": (lambda *given: fit(*given, sign=-1), SETTINGS, "sign-of-y-u"),
    "Y for f": (lambda *given: fit(*given, smooth=False), JOINT, "y-returned-for-f"),
    "clamped": (lambda W, y, *_: fit(W, y, 0, "clamped"), JOINT, "clamped-boundary"),
    "labels written over f": (then(lambda f, y: np.where(np.isnan(y), f, y)), JOINT,
                              "clamped-boundary"),
    "labeled first": (then(lambda f, y: f[np.argsort(np.isnan(y), kind="stable")]), SETTINGS,
                      "labeled-first"),
    "no gamma": (lambda W, y, _, m: fit(W, y, 0, m), PENALIZED, "gamma-ignored"),
    "gamma doubled": (lambda W, y, g, m: fit(W, y, 2 * g, m), PENALIZED, "gamma-scaled"),
    "gamma in Delta": (lambda W, y, g, m: fit(W, y, 0, m, Delta=diagonal(W.sum(axis=1) + g) - W),
                       PENALIZED, "gamma-on-wrong-block"),
    "jitter": (lambda W, y, g, m: fit(W, y, g + 1e-6, m), SETTINGS, "jitter"),
    "the R package": (r_package, JOINT[:1], "centered-labels + jitter"),
    "centered, gamma doubled": (lambda W, y, g, m: centered(W, y, 2 * g, m), PENALIZED,
                                "centered-labels + gamma-scaled"),
    "float32": (lambda W, y, *rest: fit(W.astype("f4"), y.astype("f4"), *rest),
                SETTINGS + AVERAGE, "single-precision"),
    "four decimals": (then(lambda f, y: f.round(4)), SETTINGS + AVERAGE, "digits-lost"),
    "ten steps": (conjugate_gradients(maxiter=10), SETTINGS, "stopped-early"),
    "SciPy's default rule": (conjugate_gradients(), SETTINGS, "stopped-early"),
    "preconditioned": (lambda *given: fit(*given, solve=preconditioned), SETTINGS, "stopped-early"),
    "thirty sweeps": (sweeps(30), SETTINGS, "stopped-early"),
    "scikit-learn": (label_propagation, SETTINGS[2:], "stopped-early"),
    "long steps": (sweeps(100, 2.2), SETTINGS, "diverged"),
    "product of blocks": (product_of_blocks, JOINT, "product-of-blocks"),
    "gamma times D": (lambda W, y, g, m: fit(W, y, diagonal(g * W.sum(axis=1)), m), PENALIZED,
                      "gamma-times-degrees"),
    "faint noise": (noise(1e-6), SETTINGS + AVERAGE, None),
    "loud noise": (noise(0.1), SETTINGS + AVERAGE, None),
    "one wrong vertex": (then(lambda f, y: f + 1e-3 * (np.arange(len(f)) == 5)), SETTINGS, None),
    "scaled": (then(lambda f, y: 1.01 * f), SETTINGS + AVERAGE, "scaled"),
    "scaled on U": (then(lambda f, y: f + 0.01 * f * np.isnan(y)), SETTINGS, None),
    "zeros": (then(lambda f, y: 0 * f), SETTINGS + AVERAGE, None),
    "a gap": (then(lambda f, y: np.append(np.nan, f[1:])), SETTINGS, None),
    "one wrong edge": (heavier_edge, SETTINGS, None),
    "coarse weights": (coarse_weights, SETTINGS, None),
    "a ridge by degree": (degree_ridge, SETTINGS[2:], "leak"),
    "right": (fit, SETTINGS + AVERAGE, None),
}
# fmt: on


def trials():
    """A search that finds no slip is long, so two such programs try the settings for the rest."""
    for name, (_, settings, cause) in PROGRAMS.items():
        is_long = cause in (None, "stopped-early") and name not in ("ten steps", "loud noise")
        for setting in settings:
            is_repeat = is_long and setting != settings[0]
            yield slow(name, SIZES[0], *setting)
            yield (slow if is_repeat else pytest.param)(name, SIZES[1], *setting)


@pytest.mark.parametrize(("name", "n", "method", "gamma"), list(trials()))
def test_the_cause_is_named_or_nothing_is(name, n, method, gamma):
    (program, _, cause), (W, y) = PROGRAMS[name], neighbors(n)
    f, right = program(W, y, gamma, method), fit(W, y, gamma, method)
    found = likely_cause(W, y, f, right, gamma, method)
    assert (found and found[0]) == cause


def test_a_dense_graph_several_responses_and_a_component_with_no_label():
    W, y = neighbors(SIZES[1])
    right, wrong = fit(W, y, 0, "joint"), fit(W, y, 0, "joint", smooth=False)
    apart = sparse.block_diag([np.ones((2, 2)), W]).toarray()
    y, f, right = (
        np.vstack([np.full((2, 2), np.nan), np.column_stack(pair)])
        for pair in ((y, y), (right, wrong), (right, right))
    )
    assert likely_cause(apart, y, f, right, 0, "joint")[0] == "y-returned-for-f"
