"""Label spreading on a directed graph, in the library and in its verdict."""

import warnings

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

import jhf_ref as jhf

pytestmark = pytest.mark.filterwarnings("ignore::jhf_ref.errors.UnreachableWarning")


def by_mpmath(W, y, alpha):
    """An isolated vertex has its unit loop, as in every estimator."""
    W = W + np.diag(1.0 * ((W + W.T).sum(axis=1) == 0))
    with mpmath.workdps(400):
        root = [mpmath.sqrt(mpmath.fsum(column)) or 1 for column in W.T.tolist()]
        scale = mpmath.diag([1 / x for x in root])
        A = mpmath.eye(len(W)) - alpha * scale * mpmath.matrix(W.tolist()) * scale
        f = mpmath.lu_solve(A, (1 - mpmath.mpf(alpha)) * mpmath.matrix(np.nan_to_num(y).tolist()))
        return np.array(f.tolist(), dtype=float)[:, 0]


def spreading(W, y, f, alpha):
    return jhf.verify(W, y, f, method="spreading", alpha=alpha)


@pytest.mark.parametrize("seed", range(40))
def test_graphs_with_sinks_sources_and_vertices_that_reach_no_label(seed):
    generator = np.random.default_rng(seed)
    n = 3 + seed % 7
    W = 10.0 ** generator.uniform(-3, 1, (n, n)) * (generator.random((n, n)) < 0.25)
    W[0, 1], W[1, 0] = 1, 0
    y = np.r_[1.5, np.full(n - 2, np.nan), -0.7]
    alpha = [0, 0.2, 0.9, 0.999][seed % 4]
    true = by_mpmath(W, y, alpha)
    fit = jhf.label_spreading(W, y, alpha)
    assert abs(fit.f - true).max() <= fit.error_estimate < 1e-9
    assert spreading(W, y, true, alpha).verdict == "right"
    assert spreading(W, y, true + 1e-5 * np.eye(n)[0], alpha).verdict == "wrong"


@pytest.mark.parametrize(("n", "features", "alpha"), [(200, 2, 0.2), (900, 2, 0.9), (4000, 9, 0.8)])
def test_it_is_what_scikit_learn_computes_on_its_neighbor_graph(n, features, alpha):
    X, blob = make_blobs(n, features, cluster_std=4, random_state=0)
    known = np.arange(n) < 15
    model = LabelSpreading(kernel="knn", alpha=alpha, tol=1e-300, max_iter=600)
    with warnings.catch_warnings(action="ignore"):
        model.fit(X, np.where(known, blob, -1))
    W = kneighbors_graph(X, 6)  # Its seventh neighbor is the point itself, which it then drops.
    f = jhf.label_spreading(W, np.where(known[:, None], np.eye(3)[blob], np.nan), alpha).f
    totals = f.sum(axis=1, keepdims=True)
    assert_allclose(f / np.where(totals, totals, 1), model.label_distributions_, atol=1e-6)
    labels = np.where(known, blob, None)
    for graph, verdict in ((W, "right"), (W.T, "wrong"), (W.maximum(W.T), "wrong")):
        found = jhf.verify_classes(
            graph, labels, model.transduction_, method="spreading", alpha=alpha
        )
        assert found.verdict == verdict


def test_classes_are_right_below_the_range_of_float64():
    """On a one-way ring each vertex has the sign of the next label ahead of it."""
    n = 3000
    W = sparse.csr_array((np.ones(n), (np.arange(n), (np.arange(n) + 1) % n)))
    y = np.full(n, np.nan)
    y[[999, 2999]] = 1, -1
    f = jhf.label_spreading(W, y, 0.2).f
    assert (np.sign(f) == np.repeat([1, -1], [1000, 2000])).all()
    assert spreading(W, y, f, 0.2).verdict == "right"
    f[1000] *= -1
    assert spreading(W, y, f, 0.2).changed_classes == 1


@pytest.mark.parametrize("unit", [1e-300, 1e308])
def test_the_unit_of_the_weights_does_not_matter_if_no_column_is_empty(unit):
    W = np.array([[0, 1, 1], [0.5, 0, 1], [1, 0, 0]])
    y = np.array([1, np.nan, -2])
    true = by_mpmath(W, y, 0.9)
    assert_allclose(jhf.label_spreading(unit * W, y, 0.9).f, true, rtol=1e-12)
    assert spreading(unit * W, y, true, 0.9).verdict == "right"
