"""The graph, the residuals and the leave-one-out scores, against refits in plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import NotFittedError

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from jhf_ref.methods import METHODS, PARAMETERS
from jhf_ref.selection import model
from tests.estimators.support import blobs, graph, kernel, literal
from tests.repeats import slow

FIXED = {"bandwidth": 0.4, "standardize": False, "cv": None, **dict.fromkeys(PARAMETERS, 0.2)}


def without(rows, W, y, method, center=False):
    rest = np.where(np.isin(np.arange(len(y)), rows), np.nan, y)
    offset = np.nanmean(rest) * center
    return literal(W, rest - offset, method, 0.2)[0][rows] + offset


@pytest.mark.parametrize("method", METHODS)
def test_a_real_response_is_centered_anew_without_each_label(method):
    X, _, y = blobs(spread=0.7)
    X, y = X[::-1], (50 + y + X[:, 0])[::-1]
    W, L = kernel(X, X, 0.4), np.arange(24, 30)
    fit = JointHarmonicRegressor(method=method, n_neighbors=None, **FIXED).fit(X, y)
    f = literal(W, y - np.nanmean(y), method, 0.2)[0] + np.nanmean(y)
    assert_allclose(fit.graph_, W)
    assert fit.labeled_.tolist() == L.tolist()
    assert_allclose(fit.residuals_, (y - f)[L], atol=1e-12)
    assert_allclose(fit.loo_scores_, [without(i, W, y, method, center=True) for i in L])


@pytest.mark.parametrize(
    ("method", "classes"),
    [
        (name, classes) if classes == 3 or name == "joint" else slow(name, classes)
        for name in METHODS
        for classes in (2, 3)
        if not METHODS[name].is_local
    ],
)
def test_classes_on_a_sparse_graph(method, classes):
    X, _, y = blobs(classes, size=320 // classes, labels=2, spread=0.7)
    fit = JointHarmonicClassifier(method=method, **FIXED).fit(X, y)
    W = jhf.neighbor_graph(X, 10, 0.4).toarray()
    columns = [2 * y - 1] if classes == 2 else [(y == k) + 0 * y for k in range(3)]
    expected = [[without(i, W, column, method) for column in columns] for i in range(2 * classes)]
    assert sparse.issparse(fit.graph_)
    assert_allclose(fit.loo_scores_, np.squeeze(expected), atol=1e-6)
    assert_allclose(
        fit.residuals_ + fit.scores_[fit.labeled_],
        np.transpose(columns)[: 2 * classes].squeeze(),
        atol=1e-12,
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_label_that_no_other_reaches_has_no_score(method):
    W = graph(4, [(0, 1, 0.5), (2, 3, 0.5)])
    fit = JointHarmonicRegressor(method=method, kernel="precomputed").fit(W, [1, 2, 7, None])
    W[:] = 1  # The scores are computed later, but from the graph that was fitted.
    assert np.isnan(fit.loo_scores_).tolist() == [False, False, True]


def test_past_a_size_the_labels_are_hidden_in_groups(monkeypatch):
    monkeypatch.setattr(model, "_REFITTED_ROWS", 12 * 30)
    X = blobs(spread=0.7)[0]
    y = np.where(np.arange(30) < 24, np.arange(30), np.nan)
    fit = JointHarmonicRegressor(n_neighbors=None, center=False, **FIXED).fit(X, y)
    pairs = [without([i, i + 12], kernel(X, X, 0.4), y, "joint") for i in range(12)]
    assert_allclose(fit.loo_scores_, np.transpose(pairs).ravel())


def test_there_are_no_scores_before_a_fit_or_for_a_single_label():
    with pytest.raises(NotFittedError):
        _ = JointHarmonicRegressor().loo_scores_
    assert np.isnan(JointHarmonicRegressor().fit([[0], [1]], [3, None]).loo_scores_).tolist() == [1]
