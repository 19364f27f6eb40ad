"""The radius holds, against rational arithmetic, Arb's own solver and the paper's author."""

import json
from fractions import Fraction
from pathlib import Path

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jhf_ref as jhf
from jhf_ref.certify.digits import formulas, refinement
from jhf_ref.strategies import FAMILIES as SMALL_FAMILIES
from jhf_ref.strategies import graphs
from tests.reference.support import (
    FAMILIES,
    GAMMAS,
    assert_agrees_with_exact,
    assert_encloses,
    fraction,
    gamma_near_threshold,
    hard_problem,
    kernel,
    outcome,
)
from tests.repeats import examples, repeats

JTHARM = json.loads((Path(__file__).parents[1] / "cases/jtharm.json").read_text("utf-8"))["cases"]

sizes, seeds = st.integers(2, 7), st.integers(0, 2**32)
digits = st.sampled_from([50, 1, 120])
options = st.fixed_dictionaries(
    {"singular": st.sampled_from(["raise", "limit"]), "allow_saddle": st.booleans()}
)


@pytest.mark.parametrize("family", FAMILIES)
@examples(20)
@given(sizes, seeds, st.sampled_from(GAMMAS), digits, options)
def test_hard_graphs(family, n, seed, gamma, digits, options):
    W, y = hard_problem(family, n, seed)
    assert_agrees_with_exact("joint_harmonic", W, y, gamma, digits=digits, **options)
    assert_agrees_with_exact("clamped_harmonic", W, y, digits=digits)
    assert_agrees_with_exact("nadaraya_watson", W, y, digits=digits)


@examples(80)
@given(graphs(*SMALL_FAMILIES, exact=True), st.sampled_from([0, Fraction(1, 3)]), options)
def test_singular_and_disconnected_graphs(graph, gamma, options):
    assert_agrees_with_exact("joint_harmonic", graph.W, graph.y, gamma, **options)


@examples(60)
@given(sizes, seeds, st.integers(6, 17), st.sampled_from([-1, 1]), st.booleans())
def test_gamma_near_the_threshold(n, seed, closeness, side, allow_saddle):
    W, y = hard_problem("not_psd", n, seed)
    gamma = gamma_near_threshold(W, y, side * 10.0**-closeness)
    assert_agrees_with_exact("joint_harmonic", W, y, gamma, allow_saddle=allow_saddle)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_general_route_alone(family, monkeypatch):
    monkeypatch.setattr(refinement, "solve", lambda *_: None)
    W, y = hard_problem(family, 6, seed=1)
    assert_agrees_with_exact("joint_harmonic", W, y, singular="limit", allow_saddle=True)
    assert_agrees_with_exact("clamped_harmonic", W, y)


@pytest.mark.parametrize("gamma", [0, 1e-90, 1e-20, 1])
def test_labeled_twins_on_a_narrow_kernel_need_no_more_than_the_fast_route(gamma, monkeypatch):
    monkeypatch.setattr(formulas, "in_balls", None)
    W = kernel(np.array([[0, 0, 0, 1, 2.1, 2.1, 2.1, 3, 4.2]]).T, 0.005)
    y = [1, None, None, None, -2, 5, None, None, 3]
    fit = assert_agrees_with_exact("joint_harmonic", W, y, gamma, singular="limit")
    assert not isinstance(fit, str)


@pytest.mark.parametrize("gamma", [0, 1e-30])
@pytest.mark.parametrize("singular", ["raise", "limit"])
def test_every_label_has_an_unlabeled_twin(gamma, singular):
    W = kernel(np.array([[0.0, 0, 1, 1, 3]]).T, 1.0)
    y = [1, None, 2, None, None]
    assert_agrees_with_exact("joint_harmonic", W, y, gamma, singular=singular)


def arb_joint_and_clamped(W, Y_L):
    """Both fits at γ = 0 with the labels first, by Arb's solver."""
    n, size = len(W), len(Y_L)
    degrees = [sum(map(flint.arb, row)) for row in W.tolist()]
    D, W = flint.arb_mat(np.diag(degrees).tolist()), flint.arb_mat(W.tolist())
    S = D.solve(W)
    onto_U = flint.arb_mat(np.eye(n)[:, size:].tolist())
    labels = flint.arb_mat(n, 1, [*Y_L, *[0] * (n - size)])

    def completed(K):
        K_U = onto_U.transpose() * K
        return labels - onto_U * (K_U * onto_U).solve(K_U * labels)

    return S * completed((D - W) * S), completed(D - W)


@pytest.mark.parametrize("bandwidth", [0.0015, *repeats(0.02, 1.0), 1000.0])
def test_the_fast_route_alone_against_arb(bandwidth, monkeypatch):
    monkeypatch.setattr(formulas, "in_balls", None)
    X = np.random.default_rng(0).normal(size=(70, 2))
    W, y = kernel(X, bandwidth), np.where(np.arange(70) < 5, X[:, 0], np.nan)
    fits = jhf.reference.joint_harmonic(W, y), jhf.reference.clamped_harmonic(W, y)
    with flint.ctx.workprec(2000 if bandwidth < 1 else 500):
        for fit, truth in zip(fits, arb_joint_and_clamped(W, y[:5].tolist()), strict=True):
            errors = [abs(flint.arb(x) - t) for x, t in zip(fit.f, truth.entries(), strict=True)]
            assert all(error <= flint.arb(fit.radius) < 1e-50 for error in errors)


@pytest.mark.parametrize("case", JTHARM, ids=lambda case: case["name"])
def test_the_authors_own_implementation(case):
    y = np.full(len(case["W"]), np.nan)
    y[case["labeled"]] = case["y"]
    fit = outcome(jhf.reference.joint_harmonic, case["W"], y, case["gamma"], allow_saddle=True)
    assert fit.saddle == case["saddle"]
    assert abs(fit.f - case["f"]).max() < 1e-13
    assert abs(fit.y[np.isnan(y)] - case["y_u"]).max() < 1e-13


@pytest.mark.parametrize("name", ["joint_harmonic", "clamped_harmonic", "nadaraya_watson"])
def test_digits_count_from_the_smallest_response(name):
    W, y = hard_problem("narrow", 6, seed=3)
    y = y / np.nanmax(abs(y))
    fit = assert_agrees_with_exact(name, W, np.column_stack([y * 2.0**300, y * 2.0**-300, 0 * y]))
    assert fraction(fit.radius) <= Fraction(1, 10**50 * 2**300)


@pytest.mark.parametrize("name", ["joint_harmonic", "clamped_harmonic", "nadaraya_watson"])
@pytest.mark.parametrize("y", [[1, None, 3, None], [[1, 2], [None] * 2, [3, 1e30], [None] * 2]])
def test_predictions_are_within_the_radius(name, y):
    W = [[3, 1, 0, 0], [1, 3, 1, 0], [0, 1, 2, 0], [0, 0, 0, 1]]
    fit, truth = (outcome(getattr(path, name), W, y) for path in (jhf.reference, jhf.exact))
    cases = [[0.1, 0.2, 0.7, 5], [0, 0, 0, 1], [Fraction(1, 3), 1, 0, 0], [0, 0, 0, 0]]
    for similarities in (cases, cases[0], cases[1]):
        assert_encloses(fit.predict(similarities), fit.radius, truth.predict(similarities))


@pytest.mark.parametrize("name", ["joint_harmonic", "clamped_harmonic", "nadaraya_watson"])
def test_every_vertex_labeled(name):
    assert not isinstance(assert_agrees_with_exact(name, [[1, 0.1], [0.1, 1]], [1, 3]), str)
