"""Graphs from points: the dense kernels and the neighbor graph."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import jhf_ref as jhf
from jhf_ref.float64.graphs import NeighborSearch
from jhf_ref.float64.neighbors import nearest_points
from tests.repeats import examples

LINE = [[0], [1], [3], [7]]


@pytest.mark.parametrize(("kernel", "exponent"), [("exponential", 5 / 4), ("gaussian", 25 / 4)])
def test_the_two_kernels(kernel, exponent):
    weight = math.exp(-exponent)
    assert_allclose(
        jhf.kernel_graph([[0, 0], [3, 4]], 4, kernel), [[1, weight], [weight, 1]], rtol=1e-15
    )


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_distances_whose_squares_are_out_of_range(unit):
    assert jhf.kernel_graph([[0, 0], [3 * unit, 4 * unit]], unit)[0, 1] == pytest.approx(
        math.exp(-5)
    )


def test_close_points_far_from_the_origin_keep_their_distance():
    assert jhf.kernel_graph([[1e9], [1e9 + 1]], 1, "gaussian")[0, 1] == pytest.approx(1 / math.e)


def test_weights_that_underflow_are_counted():
    assert jhf.kernel_graph([[0], [708]], 1)[0, 1] > 0
    with pytest.warns(jhf.AccuracyWarning, match="^3 of the kernel's weights underflow"):
        jhf.kernel_graph([[0], [709], [5000]], 1)
    with pytest.warns(jhf.AccuracyWarning, match="^2 of the kernel's weights underflow"):
        jhf.neighbor_graph([[0], [1], [5000]], 1, 1.0)


@pytest.mark.parametrize(
    "build", [jhf.kernel_graph, lambda X, *rest: jhf.neighbor_graph(X, 1, *rest)]
)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], 1), r"shape \(points, features\), not \(2,\)"),
        (([[], []], 1), "shape"),
        (([[0], [math.nan]], 1), r"X\[1, 0\] = nan is not finite"),
        ((sparse.eye_array(2), 1), "must be dense"),
        ((LINE, 0), "bandwidth must be one number in"),
        ((LINE, math.inf), "bandwidth must be one number in"),
        ((LINE, [1]), "bandwidth must be one number in"),
        ((LINE, 1, "rbf"), "kernel must be"),
    ],
)
def test_faulty_arguments_are_refused(build, arguments, message):
    with pytest.raises(jhf.InvalidInputError, match=message):
        build(*arguments)


@pytest.mark.parametrize("neighbors", [0, 4, 1.0, None])
def test_a_faulty_count_of_neighbors_is_refused(neighbors):
    with pytest.raises(jhf.InvalidInputError, match="neighbors must be"):
        jhf.neighbor_graph(LINE, neighbors)


@pytest.mark.parametrize(
    ("bandwidth", "kernel", "exponents"),
    [
        (2, "exponential", [0.5, 0.5, 1, 2]),
        (8, "gaussian", [1 / 8, 1 / 8, 0.5, 2]),
        (None, "gaussian", [1] * 4),
    ],
)
def test_the_neighbor_graph_is_the_one_that_its_docstring_defines(bandwidth, kernel, exponents):
    A = np.eye(4)
    A[range(4), [1, 0, 1, 2]] = np.exp(-np.array(exponents))
    A /= np.linalg.norm(A, axis=1, keepdims=True)
    W = jhf.neighbor_graph(LINE, 1, bandwidth, kernel)
    assert_allclose(W.toarray(), (np.eye(4) + A @ A.T) / 2, rtol=1e-14)
    assert W.nnz == 12


@examples(50)
@given(
    arrays(int, st.tuples(st.integers(5, 25), st.integers(1, 2)), elements=st.integers(0, 4)),
    st.integers(1, 4),
    st.sampled_from([None, 0.1, 50]),
)
def test_the_neighbor_graph_is_positive_definite_even_with_duplicates(X, neighbors, bandwidth):
    W = jhf.neighbor_graph(X, neighbors, bandwidth).toarray()
    assert_array_equal(W, W.T)
    assert_array_equal(W.diagonal(), 1)
    assert W.min() >= 0
    assert np.linalg.eigvalsh(W)[0] > 0.5 - 1e-14
    assert (NeighborSearch(X, neighbors).factor(bandwidth).diagonal() > 0).all()


def test_a_new_point_gets_its_row_of_the_factor_however_far_off():
    search = NeighborSearch(LINE, 1)
    rows = search.factor(2, new=[[3], [1e6]]).toarray()
    assert_allclose(rows[0], search.factor(2).toarray()[2], rtol=1e-15)
    assert_allclose(rows[1], np.array([0, 0, math.exp(-2), 1]) / math.hypot(1, math.exp(-2)))
    with pytest.raises(jhf.InvalidInputError, match="too far"):
        search.factor(2, new=[[1e100]])


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
def test_a_lazy_graph_replaces_the_diagonal_by_a_multiple_of_the_degree(form):
    W = jhf.lazy_graph(form([[7, 2, 0, 0], [2, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]), 1.5)
    assert sparse.issparse(W) == (form is not np.array)
    expected = [[3, 2, 0, 0], [2, 4.5, 1, 0], [0, 1, 1.5, 0], [0, 0, 0, 1]]
    assert sparse.csr_array(W).toarray().tolist() == expected


@pytest.mark.parametrize("loops", [0.99, np.inf, np.nan, [2, 3], 1e308])
def test_loops_that_give_no_psd_graph_are_refused(loops):
    with pytest.raises(jhf.InvalidInputError, match="loops"):
        jhf.lazy_graph([[0, 9], [9, 0]], loops)


@pytest.mark.parametrize("kind", ["normal", "tight clusters", "ties"])
def test_in_many_dimensions_the_nearest_points_are_still_exact(kind):
    random = np.random.default_rng(0)
    X = random.normal(size=(1_500, 20))
    if kind == "tight clusters":  # Their inner distances drown in the round-off of a product.
        X = 1e-9 * X + random.integers(3, size=(1_500, 1))
    X = np.sign(X) if kind == "ties" else X
    distances, nearest = nearest_points(KDTree(X), X, 6)
    every = cdist(X, X)
    assert np.allclose(distances, np.sort(every, axis=1)[:, :6], rtol=1e-13, atol=0)
    assert np.allclose(distances, np.take_along_axis(every, nearest, axis=1), rtol=1e-13, atol=0)
