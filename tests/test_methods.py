"""Every method's recipe, in each engine, against its formula; and that against its definition."""

import doctest
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.errors import UnreachableWarning, silenced
from jhf_ref.methods import METHODS, Estimator
from jhf_ref.strategies import graphs
from tests.float64.judging import treated_as_large
from tests.reference.support import assert_encloses
from tests.repeats import examples

HARMONIC = [("clamped", None), ("semi_supervised", None), ("soft", 1e-3), ("soft", Fraction(7, 3))]
pytestmark = pytest.mark.filterwarnings("ignore::jhf_ref.errors.UnreachableWarning")


def definition(name, value, W, y):
    """The minimizer of the objective, from its normal equations."""
    L, Y, d = ~np.isnan(y), np.nan_to_num(y), W.sum(axis=1)
    Delta, loss = np.diag(d) - W, np.diag(L * 1.0)
    if name == "spreading":
        return np.linalg.solve(
            np.eye(len(W)) - value * W / np.sqrt(np.outer(d, d)), (1 - value) * Y
        )
    if name == "semi_supervised":  # (17)
        through_U = W[L][:, ~L] @ np.linalg.solve(Delta[~L][:, ~L], W[~L][:, L])
        loss[np.ix_(L, L)], value = W[L][:, L] + through_U, 1
    return np.linalg.solve(loss + value * Delta, loss @ Y)


@pytest.mark.parametrize("n", [12, 500])
@pytest.mark.parametrize(
    ("name", "value"), [("soft", 0.2), ("semi_supervised", None), ("spreading", 0.9)]
)
def test_a_fit_is_what_defines_it(name, value, n):
    rng = np.random.default_rng(n)
    W, y = jhf.neighbor_graph(rng.normal(size=(n, 2)), 7), np.full(n, np.nan)
    y[: n // 4] = rng.normal(size=n // 4)
    estimator, true = Estimator(METHODS[name], value), definition(name, value, W.toarray(), y)
    fit = estimator.fit(jhf, W, y)
    assert_allclose(fit.f, true, atol=1e-12)
    assert_allclose(fit.residuals, (y - true)[: n // 4], atol=1e-12)
    assert_allclose(fit.predict(W[[0]]), W[[0]] @ true / W[[0]].sum(), atol=1e-12)
    assert jhf.verify(W, y, true, method=name, **estimator.keywords)
    assert not jhf.verify(W, y, true * 1.001, method=name, **estimator.keywords)

    folds = [np.arange(0, n // 4, 2), np.arange(1, n // 4, 2)]
    grid = {f"{key}s": [value] for key in estimator.keywords}
    table = jhf.cross_validate(W, y, folds=folds, method=name, **grid)
    hidden = definition(name, value, W.toarray(), np.where(np.isin(range(n), folds[0]), np.nan, y))
    assert_allclose(table.predictions[0, folds[0]], hidden[folds[0]], atol=1e-11)


@pytest.mark.parametrize(("name", "value"), HARMONIC)
@examples(15)
@given(graphs(), st.booleans())
def test_three_arithmetics_agree(name, value, graph, is_sparse):
    estimator = Estimator(METHODS[name], value)
    true, certified = (
        estimator.fit(library, graph.W, graph.y) for library in (jhf.exact, jhf.reference)
    )
    assert_encloses(certified.f, certified.radius, true.f)
    assert_encloses(certified.residuals, certified.radius, true.residuals)
    with treated_as_large():
        fit = estimator.fit(jhf, sparse.csr_array(graph.W) if is_sparse else graph.W, graph.y)
    assert_allclose(fit.f, true.f.astype(float), rtol=0, atol=fit.error_estimate + 1e-16)
    assert np.array_equal(fit.unreachable, true.unreachable)


def test_the_grid_goes_by_its_parameter():
    W = jhf.kernel_graph([[0], [1], [2], [7], [8], [9]], bandwidth=1)
    table = jhf.cross_validate(W, [1, None, 1, -1, None, -1], method="soft", etas=[1e9, 0.1])
    assert (table.best_eta, table.etas.tolist()) == (0.1, [1e9, 0.1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda W, y: jhf.soft_harmonic(W, y, 0), "eta must be one number in"),
        (lambda W, y: jhf.label_spreading(W, y, 1), r"alpha must be one number in \[0, 1\)"),
        (lambda W, y: jhf.verify(W, y, y, method="spreading"), "needs alpha"),
        (lambda W, y: jhf.verify(W, y, y, eta=1), "only the soft method"),
        (lambda W, y: jhf.verify(W, y, y, tolerence=1), "no method has one"),
        (lambda W, y: jhf.cross_validate(W, y, [1], method="soft"), "gammas is given"),
        (lambda W, y: jhf.soft_harmonic(np.triu(W), y), "not symmetric"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(jhf.InvalidInputError, match=message):
        call(np.ones((2, 2)), [0, 1])


def test_spreading_keeps_its_tiniest_scores():
    """On a long path the scores fall by the root r of r² − 2r/α + 1 at each step."""
    W = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(400, 400), format="csr")
    y = np.r_[1, np.full(398, np.nan), -1]
    f = jhf.label_spreading(W, y, 0.5).f
    assert_allclose(f[3:180] / f[2:179], 2 - np.sqrt(3), rtol=1e-6)
    labels = np.where(np.isnan(y), None, y)
    assert jhf.verify_classes(W, labels, np.repeat([1, -1], 200), method="spreading", alpha=0.5)
    late = jhf.verify_classes(
        W, labels, np.repeat([1, -1], [201, 199]), method="spreading", alpha=0.5
    )
    assert late.changed_classes == 1


@pytest.mark.parametrize("library", [jhf, jhf.exact, jhf.reference])
@pytest.mark.parametrize("form", [np.array, np.asfortranarray, sparse.csr_array])
def test_a_directed_graph_leaves_out_what_reaches_no_label(library, form):
    W = np.zeros((5, 5))
    W[1, [0, 2, 3]], W[3, 4], W[4, 3], W[0, 3] = [1, 3, 100], 1, 1, 1
    with treated_as_large():
        fit = library.clamped_harmonic(form(W), [0, None, 4, None, None])
    assert_allclose(fit.f[:3].astype(float), [0, 3, 4])
    assert fit.unreachable.tolist() == [False] * 3 + [True] * 2


@pytest.mark.parametrize("dimensions", [2, 10])
def test_a_directed_neighbor_graph(dimensions):
    from sklearn.neighbors import kneighbors_graph

    rng = np.random.default_rng(0)
    W, y = kneighbors_graph(rng.random((1500, dimensions)), 12), np.full(1500, np.nan)
    y[:20] = rng.random(20)
    A = np.eye(1480) * 12 - W[20:, 20:].toarray()
    true = np.r_[y[:20], np.linalg.solve(A, W[20:, :20] @ y[:20])]
    assert_allclose(jhf.clamped_harmonic(W, y).f, true, atol=1e-12)
    assert jhf.verify(W, y, true, method="clamped")
    with silenced(UnreachableWarning):
        assert not jhf.verify(W, y, jhf.clamped_harmonic(W + W.T, y).f, method="clamped")


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_function_can_be_pickled_and_its_example_runs(method):
    function = getattr(jhf, method.function)
    assert pickle.loads(pickle.dumps(function)) is function
    test = doctest.DocTestParser().get_doctest(function.__doc__, {}, method.name, None, None)
    assert doctest.DocTestRunner().run(test) == (0, 3)


@pytest.mark.parametrize("name", [name for name in METHODS if METHODS[name].parameter])
def test_none_does_not_stand_for_a_parameters_default(name):
    method = METHODS[name]
    with pytest.raises(jhf.InvalidInputError, match=method.parameter.name):
        getattr(jhf, method.function)([[1, 0.5], [0.5, 1]], [1, None], None)
