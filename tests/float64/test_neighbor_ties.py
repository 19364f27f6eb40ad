"""Ties and hubs leave a neighbor graph sparse, connected and positive definite."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import connected_components

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier


def tied(n):
    return np.random.default_rng(0).integers(2, size=(n, 3)).astype(float)


def with_a_hub(n):
    """The origin is nearer to each unit vector than any other is."""
    X = np.random.default_rng(0).normal(size=(n, 100))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    X[7] = 0
    return X


@pytest.mark.parametrize("neighbors", [1, 3, 10])
@pytest.mark.parametrize(("points", "components"), [(tied, 8), (with_a_hub, 1)])
def test_the_graph(points, components, neighbors):
    W = jhf.neighbor_graph(points(1200), neighbors)
    assert W.nnz < 2 * 1200 * (neighbors + 1) ** 2
    assert connected_components(W)[0] == components
    assert_allclose(W.diagonal(), 1)
    assert np.linalg.eigvalsh(W.toarray())[0] > 0.5 - 1e-12


def test_the_weights_grow_in_proportion_to_the_rows():
    small, large = (jhf.neighbor_graph(tied(n), 5).nnz for n in (4000, 40_000))
    assert large < 10.5 * small


def test_equal_rows_get_the_class_of_most_of_their_labels():
    X, random = tied(4000), np.random.default_rng(1)
    true = X.sum(axis=1) % 2
    y = np.where(random.random(4000) < 0.15, 1 - true, true)
    y[400:] = np.nan
    model = JointHarmonicClassifier().fit(X, y)
    assert (model.transduction_ == true)[400:].mean() > 0.99
    assert (model.predict(X[:200]) == true[:200]).all()
