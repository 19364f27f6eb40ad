"""What a wrong answer is right for. `python -m tests.oracle.corpus` measures all of the corpus."""

import re

import numpy as np
import pytest
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.methods import METHODS
from tests.oracle import corpus
from tests.repeats import slow

# These mark few answers, or none on so small a graph.
SELDOM_NAMED = {"Jacobi", "Gauss-Seidel", "PyG, edge_weight"}


def on_scores(program, graph):
    found = corpus.outcomes(program, [graph], kinds=["scores"])
    return [(outcome, where) for _, outcome, where in found]


def graph_for(name):
    if name in ("transposed", "symmetrized"):
        return "directed"
    return "wine" if "loops" in name or name == "LabelPropagation" else "karate"


@pytest.mark.parametrize("name", [*corpus.PLANTED, *map(slow, corpus.LIBRARIES)])
def test_a_cause_is_named(name):
    program = (corpus.PLANTED | corpus.LIBRARIES)[name]
    if program.library:
        pytest.importorskip(program.library)
    found = on_scores(program, graph_for(name))
    assert any(outcome == "right" for outcome, _ in found) or name in SELDOM_NAMED
    assert [where for outcome, where in found if outcome == "wrong"] == []


@pytest.mark.parametrize(
    ("name", "graph"),
    [(name, "karate") for name in corpus.UNLISTED] + [slow(x, "wine") for x in corpus.UNLISTED],
)
def test_a_converged_answer_to_a_slightly_different_problem_gets_no_name(name, graph):
    assert {outcome for outcome, _ in on_scores(corpus.UNLISTED[name], graph)} <= {"none"}


def cause_of(method, f):
    W, labels = corpus.graph("wine", 0)
    y = corpus.indicators(labels)
    setting = corpus.SETTINGS[method]
    return jhf.verify(W, y, f(lambda **other: corpus.fit(W, y, **setting | other)), **setting).cause


@pytest.mark.parametrize(
    ("method", "f", "name", "values"),
    [
        ("joint", lambda fit: fit(gamma=0.37), "gamma-scaled", [0.37]),
        ("soft", lambda fit: 3 * fit(eta=12.5), "eta-changed + scaled", [12.5, 3]),
        ("spreading", lambda fit: fit(alpha=0.1) / 0.9, "alpha-changed + scaled", [0.1, 1 / 0.9]),
        ("clamped", lambda fit: fit(leak=0.25) - 2, "leak + shifted", [0.25, -2]),
        ("clamped", lambda fit: fit(leak=1e-4), "jitter", [1e-4]),
        ("spreading", lambda fit: fit() * [1e9, 1e-9, -1], "scaled", [1e9, 1e-9, -1]),
    ],
)
def test_the_fitted_value_is_given(method, f, name, values):
    found, explanation = cause_of(method, f)
    numbers = [float(x) for x in re.findall(r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?", explanation)]
    assert found == name
    assert all(pytest.approx(value, rel=1e-4) in numbers for value in values)


@pytest.mark.parametrize("steps", [3, 30, 300])
@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("has_unit_rows", [False, True])
def test_spreading_that_stops_early_is_named(steps, start, has_unit_rows):
    W, labels = corpus.graph("digits", 0)
    y = corpus.indicators(labels)
    A, b, _ = corpus.equations(W, y, "spreading", alpha=0.99)
    f = start * np.nan_to_num(y)
    for _ in range(steps):
        f = f + b - A @ f
    if has_unit_rows:
        f /= f.sum(axis=1, keepdims=True).clip(1e-300)
    name = jhf.verify(W, y, f, method="spreading", alpha=0.99).cause.name
    assert name == "rows-normalized + " * has_unit_rows + "stopped-early"


def test_a_subnormal_diagonal_does_not_stop_a_diagnosis():
    W = 1e-15 * corpus.graph("karate", 0)[0]
    y = np.r_[1, np.full(32, np.nan), -1]
    assert jhf.verify(W, y, np.sin(range(34)), method="soft", eta=1e-300).verdict == "wrong"


def test_too_few_values_fit_anything_and_get_no_name():
    assert jhf.verify([[1, 1], [1, 1]], [0, 1], [5, 9], method="soft").cause is None


@pytest.mark.parametrize("method", ["joint", "clamped", "soft", "spreading"])
def test_a_fitted_cause_must_explain_more_than_its_unknowns(method):
    def with_the_largest_lowered(fit):
        f = fit()
        f[f[:, 0].argmax(), 0] *= 0.999
        return f

    assert cause_of(method, with_the_largest_lowered) is None
    assert cause_of(method, lambda fit: fit() * [1, 1, 0]) is None


def test_one_vertex_that_is_left_at_zero_is_no_early_stop():
    """Its only neighbor is a label, so the answer is orthogonal to its residual."""
    W = np.eye(9, k=1) + np.eye(9, k=-1)
    y = np.r_[0, np.full(6, np.nan), 7, np.nan]
    assert jhf.verify(W, y, [*range(8), 0], method="clamped").cause is None


def test_a_response_of_zeros_is_no_pair_of_slips():
    W = jhf.kernel_graph(np.arange(10.0)[:, None], bandwidth=2)
    y = np.full((10, 3), np.nan)
    y[[1, 4]] = np.eye(2, 3)
    f = corpus.fit(W, y, method="joint", gamma=0.1)
    y[8] = 0, 0, 1
    assert jhf.verify(W, y, f, gamma=0.1).cause is None


def test_classes_get_a_cause_only_if_enough_of_them_are_wrong():
    W, labels = corpus.graph("directed", 0)
    known = np.where(labels < 0, None, labels)
    setting = corpus.SETTINGS["spreading"]
    y = corpus.indicators(labels)
    right, other = (corpus.fit(graph, y, **setting).argmax(axis=1) for graph in (W, W.T))
    assert jhf.verify_classes(W, known, other, **setting).cause.name == "transposed-graph"
    right[np.flatnonzero(right != other)[-1]] = other[np.flatnonzero(right != other)[-1]]
    assert jhf.verify_classes(W, known, right, **setting).cause is None


@pytest.mark.parametrize("seed", [*range(4), *map(slow, range(4, 24))])
def test_a_diagnosis_is_quiet_on_any_graph_and_any_answer(seed, capfd):
    """It must never cost a verdict, by an exception or a warning."""
    generator = np.random.default_rng(seed)
    n, k = generator.choice([2, 3, 8, 40]), generator.choice([1, 2, 3])
    span = generator.choice([0, 3, 150])
    W = 10.0 ** generator.uniform(-span, span, (n, n)) * (generator.random((n, n)) < 2.5 / n)
    method = generator.choice([*METHODS])
    if not (METHODS[method].takes_directed and seed % 2):
        W = W + W.T
        W += np.diag(2 * W.sum(axis=1)) * (method == "joint")
    y = generator.choice([-1, 0, 1, 10.0**span], (n, k))
    y[1 : 1 + max(1, 2 * n // 3)] = np.nan
    setting = corpus.SETTINGS.get(method, {"method": method})
    if method == "soft":
        setting = setting | {"eta": generator.choice([1e-300, 1, 1e300])}
    true = jhf.verify(W, y, np.zeros((n, k)), **setting).f
    answers = [
        true + 7,
        1e300 + 0 * true,
        true * np.nan,
        true[::-1],
        1 / k + 0 * true,
        1e-310 * true,
    ]
    for f in answers:
        jhf.verify(sparse.csr_array(W), y, f, **setting)
    labels = np.where(np.isnan(y[:, 0]), None, generator.integers(3, size=n))
    jhf.verify_classes(W, labels, generator.integers(4, size=n), **setting)
    assert capfd.readouterr() == ("", "")
