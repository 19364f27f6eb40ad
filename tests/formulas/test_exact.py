import json
import math
import pickle
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given
from scipy import sparse

import jhf_ref as jhf
from jhf_ref import exact
from jhf_ref.strategies import graphs
from tests.repeats import examples

CASES = Path(__file__).parents[1] / "cases"
WITNESSES = json.loads((CASES / "witnesses.json").read_text(encoding="utf-8"))["witnesses"]
JTHARM = json.loads((CASES / "jtharm.json").read_text(encoding="utf-8"))["cases"]
QUANTITY_OF = {
    "f": "f",
    "f_inf": "f_infinity",
    "f_tilde": "f_tilde",
    "Y_U": "Y_hat_U",
    "H": "H",
    "M": "M_LL",
    "S": "S",
    "Gamma": "Gamma_LL",
    "Delta_star": "Delta_star_LL",
    "W_star_gamma": "W_star_LL_gamma",
}
EDGE = [[1, F(1, 2)], [F(1, 2), 1]]
HUB = [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
ISLAND = [[1, F(1, 2), 0], [F(1, 2), 1, 0], [0, 0, 0]]


def fractions(values):
    return np.frompyfunc(F, 1, 1)(np.array(values, dtype=object))


def labels(n, labeled, values):
    y = np.full(n, None)
    y[labeled] = values
    return y


def inputs(witness):
    Y_L = fractions(witness["Y_L"]) if witness["Y_L"] else 1
    return fractions(witness["W"]), labels(len(witness["W"]), witness["L"], Y_L)


@pytest.mark.parametrize(
    ("witness", "name"),
    [
        pytest.param(w, n, id=f"{w['id']}-{n}")
        for w in WITNESSES
        for n in w["values"]
        if n in QUANTITY_OF
    ],
)
def test_quantities_match_the_recorded_witnesses(witness, name):
    quantity = "f_clamped" if name == "f" and witness["gamma"] is None else QUANTITY_OF[name]
    found = getattr(exact.quantities(*inputs(witness), F(witness["gamma"] or 0)), quantity)
    assert found.tolist() == fractions(witness["values"][name]).tolist()


@pytest.mark.parametrize("case", [c for c in JTHARM if len(c["W"]) <= 25], ids=lambda c: c["name"])
@pytest.mark.filterwarnings("ignore::jhf_ref.UnreachableWarning")
def test_fits_match_the_first_authors_package(case):
    y = labels(len(case["W"]), case["labeled"], case["y"])
    fit = exact.joint_harmonic(case["W"], y, case["gamma"], allow_saddle=True)
    assert fit.saddle == case["saddle"]
    assert abs(fit.f.astype(float) - case["f"]).max() < 1e-13
    assert abs(np.delete(fit.y, case["labeled"]).astype(float) - case["y_u"]).max() < 1e-13


@examples(8)
@given(graphs("generic", "sparse", exact=True, max_vertices=5))
def test_the_fit_is_where_sympy_finds_the_objective_stationary(graph):
    n, gamma = len(graph.W), sympy.Rational(3, 7)
    W, f = sympy.Matrix(graph.W), sympy.Matrix(sympy.symbols(f"f:{n}"))
    Y = sympy.Matrix([sympy.Symbol(f"y{i}") if y is None else y for i, y in enumerate(graph.y)])
    roughness = sum(W[i, j] * (f[i] - f[j]) ** 2 for i in range(n) for j in range(i))
    penalty = gamma * sum(y**2 for y in Y.free_symbols)
    objective = ((Y - f).T @ W @ (Y - f))[0] + roughness + penalty
    unknowns = [*f, *Y.free_symbols]
    (point,) = sympy.linsolve([objective.diff(x) for x in unknowns], unknowns)
    at = dict(zip(unknowns, point, strict=True))
    fit = exact.joint_harmonic(graph.W, graph.y, gamma)
    assert (list(fit.f), list(fit.y)) == (list(f.subs(at)), list(Y.subs(at)))
    assert exact.quantities(graph.W, graph.y, gamma).objective(fit.y, fit.f) == objective.subs(at)


@pytest.mark.parametrize(
    "W", [EDGE, np.array(EDGE, float), sparse.csr_array(np.array(EDGE, float))]
)
def test_one_edge_by_hand(W):
    fit = exact.joint_harmonic(W, [1, None], 1)
    assert (list(fit.f), list(fit.y)) == ([F(5, 7), F(3, 7)], [1, F(1, 7)])
    assert all(isinstance(value, sympy.Rational) for value in fit.f)
    assert fit.predict([1, 1]) == F(4, 7)
    assert list(fit.predict([[0, 3], [0, 0]])) == [F(1, 7), None]
    assert list(pickle.loads(pickle.dumps(fit)).f) == list(fit.f)
    assert list(exact.joint_harmonic(W, [1, None], math.inf).f) == [F(2, 3), F(1, 3)]
    assert list(exact.joint_harmonic(W, [3, 0]).f) == [2, 1]
    assert exact.joint_harmonic(W, [[None, None], [7, -7]], 1).f.tolist() == [[3, -3], [5, -5]]


def test_a_float_stands_for_its_binary_value():
    f = exact.joint_harmonic([[1, 0.1], [0.1, 1]], [1, None], math.inf).f
    assert f[0] == 1 / (1 + F(0.1)) != F(10, 11)


@pytest.mark.parametrize(
    ("fit", "f"),
    [
        (exact.clamped_harmonic, [1, 1, None]),
        (exact.nadaraya_watson, [1, 1, None]),
        (exact.joint_harmonic, [1, 1, None]),
        (lambda W, y: exact.joint_harmonic(W, y, 1), [F(5, 7), F(3, 7), 0]),
    ],
)
def test_a_component_with_no_label_is_flagged_and_not_solved(fit, f):
    with pytest.warns(jhf.UnreachableWarning) as warned:
        found = fit(ISLAND, [1, None, None])
    assert (list(found.f), list(found.unreachable), len(warned)) == (f, [False, False, True], 1)


@pytest.mark.parametrize("name", ["Q2_f_not_unique", "Q2_f_unique_YU_not"])
def test_a_singular_problem_is_refused_or_taken_to_its_limit(name):
    (witness,) = [w for w in WITNESSES if w["id"] == name]
    with pytest.raises(jhf.NotUniqueError, match='singular="limit"'):
        exact.joint_harmonic(*inputs(witness))
    limit = exact.joint_harmonic(*inputs(witness), singular="limit")
    assert list(limit.f) == list(fractions(witness["values"]["limit_f"]))


def test_the_threshold_is_found_far_below_the_largest_weight():
    tiny = F(1, 2**70)  # The path's (ΔS)_UU is −tiny, and 2⁻⁷⁰ = 8.4703e-22.
    W = [[tiny, tiny, 0, 0], [tiny, 0, tiny, 0], [0, tiny, tiny, 0], [0, 0, 0, 1]]
    with pytest.raises(jhf.NoMinimizerError, match=r"must exceed 8\.471e-22"):
        exact.joint_harmonic(W, [1, None, 2, 1])


def test_the_threshold_of_a_graph_that_is_not_psd():
    y = [1, 1, None]
    with pytest.raises(jhf.NoMinimizerError, match=r"must exceed 0\.3334"):
        exact.joint_harmonic(HUB, y, F(1, 6))
    assert exact.joint_harmonic(HUB, y, F(1, 6), allow_saddle=True).y[2] == 2
    with pytest.raises(jhf.NotUniqueError):
        exact.joint_harmonic(HUB, y, F(1, 3))
    with pytest.raises(jhf.NoMinimizerError, match="without bound"):
        exact.joint_harmonic(HUB, y, F(1, 3), singular="limit")


def test_boundaries_for_any_quadratic_loss():
    # Two labels joined through one vertex: Δ* = [[1, −1], [−1, 1]]/4, so Y_L shrinks by 1 + η/2.
    q = exact.quantities([[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]], [1, -1, None])
    assert list(q.boundary(np.eye(2), eta=4)) == [F(1, 3), F(-1, 3)]
    assert list(q.boundary(np.eye(2))) == [F(2, 3), F(-2, 3)]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: exact.joint_harmonic(sparse.eye_array(10**6), [1]), jhf.TooLargeError),
        (lambda: exact.joint_harmonic(EDGE, [1, None], -1), jhf.InvalidInputError),
        (lambda: exact.quantities(EDGE, [1, None], math.inf), jhf.InvalidInputError),
        (lambda: exact.quantities(EDGE, [1, None]).boundary([[1]], 0), jhf.InvalidInputError),
        (lambda: exact.quantities(np.ones((2, 2)), [1, None]).f, jhf.NotUniqueError),
        (lambda: exact.quantities(EDGE, [1, None]).Gamma, AttributeError),
    ],
)
def test_refusals(call, error):
    with pytest.raises(error):
        call()
