"""A given graph that is not PSD, at the defaults."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from jhf_ref.float64.estimators import negative_eigenvalue
from tests.benchmarks.estimators_graphs import accuracies, cora
from tests.estimators.support import blobs, kernel, literal
from tests.repeats import repeats

PATH = nx.to_numpy_array(nx.path_graph(6))
ENDS = ["A", None, None, None, None, "B"]


def classifier(**parameters):
    return JointHarmonicClassifier(kernel="precomputed", **parameters)


@pytest.mark.parametrize("W", [PATH, PATH + np.eye(6), 1e-9 * PATH, nx.path_graph(6)])
def test_a_path_splits_in_the_middle(W):
    assert "".join(classifier().fit(W, ENDS).transduction_) == "AAABBB"


def test_the_fit_is_that_of_the_setting_reported():
    fit = classifier().fit(PATH, ENDS)
    W, y = PATH + fit.loops_ * np.diag(PATH.sum(axis=1)), np.array([-1, *[np.nan] * 4, 1])
    assert_allclose(fit.scores_, literal(W, y, gamma=fit.gamma_)[0])


def test_only_loops_none_keeps_the_graph_and_that_warns():
    assert "".join(classifier(gamma=1).fit(PATH, ENDS).transduction_) == "AAABBB"
    with pytest.warns(jhf.JhfWarning, match="alternate in sign"):
        fit = classifier(gamma=1, loops=None).fit(PATH + np.eye(6), ENDS)
    assert (fit.loops_, "".join(fit.transduction_)) == (None, "AABABB")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_psd_kernel_is_used_as_given(dtype):
    X, _, y = blobs()
    assert classifier().fit(kernel(X, X, 30, power=2).astype(dtype), y).loops_ is None


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
def test_distances_are_told_from_similarities(metric):
    X, _, y = blobs()
    distances = squareform(pdist(X - X.mean(axis=0), metric))
    with pytest.warns(jhf.JhfWarning, match="looks like distances"):
        classifier(method="clamped", cv=None).fit(distances, y)
    classifier(method="clamped", cv=None).fit(np.exp(-distances / 50) - np.eye(len(X)), y)


@pytest.mark.parametrize("W", [PATH, PATH + np.eye(6)])
def test_the_function_keeps_the_graph_and_warns(W):
    y = np.array([1, *[np.nan] * 4, -1])
    with pytest.warns(jhf.NotPsdWarning):
        assert_allclose(jhf.joint_harmonic(W, y, 5).f, literal(W, y, gamma=5)[0])


def test_one_small_bad_part_of_a_large_graph_is_found():
    good = jhf.lazy_graph(nx.to_scipy_sparse_array(nx.grid_2d_graph(70, 70)), loops=1)
    W = sparse.block_diag([good, PATH[:3, :3] + np.eye(3)], format="csr")
    assert negative_eigenvalue(W) == pytest.approx(1 - 2**0.5, abs=1e-3)


@pytest.mark.parametrize("loops", [0.5, "many", [4, np.inf]])
def test_bad_loops_are_refused(loops):
    with pytest.raises(jhf.InvalidInputError, match="loops"):
        JointHarmonicRegressor(kernel="precomputed", loops=loops).fit(PATH, [0, 1, *[None] * 4])


@pytest.mark.parametrize("method", ["semi_supervised", *repeats("soft")])
def test_cora_is_fitted_although_some_components_have_no_label(unshipped_data, method):
    if not (unshipped_data / "cora_nodes.csv").exists():
        pytest.skip("JHF_DATA holds no cora_nodes.csv")
    A, truth, split = cora(unshipped_data)
    with pytest.warns(jhf.UnreachableWarning):
        fit = classifier(method=method).fit(A, np.where(split == "train", truth, np.nan))
    assert np.mean((fit.transduction_ == truth)[split == "test"]) > 2 / 3


def test_cora_is_within_two_hundredths_of_the_better_peer(unshipped_data):
    if not (unshipped_data / "cora_nodes.csv").exists():
        pytest.skip("JHF_DATA holds no cora_nodes.csv")
    A, truth, split = cora(unshipped_data)
    ours, *peers = accuracies(A, truth, split == "train", split == "test")
    assert ours >= max(peers) - 0.02
