"""One graph means the same in every container and every arithmetic."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicRegressor
from tests.repeats import repeats

PATH = nx.path_graph("abcd")
FRAME = nx.to_pandas_adjacency(PATH)
Y = [0, None, None, 1]
THIRDS = [0, 1 / 3, 2 / 3, 1]
DOORS = {
    "float64": lambda W, y: jhf.clamped_harmonic(W, y).f,
    "exact": lambda W, y: jhf.exact.clamped_harmonic(W, y).f,
    "reference": lambda W, y: jhf.reference.clamped_harmonic(W, y).f,
    "estimator": lambda W, y: (
        JointHarmonicRegressor(kernel="precomputed", method="clamped", cv=None).fit(W, y).scores_
    ),
}


@pytest.fixture(params=DOORS)
def fit(request):
    return lambda W, y: np.array(DOORS[request.param](W, y), dtype=float).ravel()


@pytest.mark.parametrize(
    ("W", "y"),
    [
        (PATH, Y),
        (PATH, {"d": 1, "a": 0}),
        (PATH.to_directed(), pd.Series({"d": 1, "b": np.nan, "c": np.nan, "a": 0})),
        (PATH, pd.Series({"d": 1, "a": 0}, dtype="Int64")),
        (FRAME.to_numpy(), {3: 1, 0: 0}),
        (FRAME.to_numpy(), pd.Series(Y, index=[30, 2, 1, 0])),
        (nx.path_graph([1, 2, 3, 4]), pd.Series(Y)),
        (FRAME[list("dcba")], Y),
        (FRAME[list("badc")], pd.Series(Y)),
        (FRAME.reset_index(drop=True), Y),
        (pd.DataFrame(FRAME.to_numpy()[:, ::-1], [1, 2, 3, 4], list("4321")), Y),
    ],
)
def test_names_are_aligned(fit, W, y):
    assert_allclose(fit(W, y), THIRDS, atol=1e-15)


@pytest.mark.parametrize("index", [[3, 2, 1, 0], [4, 3, 2, 1]])
def test_shuffled_numbers_on_a_bare_matrix_are_refused_and_the_advice_gives_the_fit(fit, index):
    W = FRAME.to_numpy()
    y = pd.Series(Y, index)
    with pytest.raises(jhf.InvalidInputError, match=r"\.sort_index\(\).*\.to_numpy\(\)"):
        fit(W, y)
    assert_allclose(fit(W, y.sort_index()), THIRDS[::-1], atol=1e-15)
    assert_allclose(fit(W, y.to_numpy()), THIRDS, atol=1e-15)


@pytest.mark.parametrize("index", [pd.RangeIndex(4), [0, 1, 2, 3], [0.0, 1.0, 2.0, 3.0], [*"0123"]])
def test_an_index_that_counts_from_zero_is_still_names(fit, index):
    G = nx.Graph([(2, 1), (0, 1), (2, 3)])
    assert_allclose(fit(G, pd.Series(Y, index)), [2 / 3, 1 / 3, 0, 1], atol=1e-15)


@pytest.mark.parametrize("library", [jhf, jhf.exact, jhf.reference])
def test_similarities_are_matched_by_name(library):
    fit, new = library.clamped_harmonic(PATH, Y), {"d": 3, "c": 0, "b": 0, "a": 1}
    for given in (new, pd.Series(new), pd.DataFrame([new]), pd.DataFrame([{"d": 3, "a": 1}])):
        assert float(np.ravel(fit.predict(given))[0]) == pytest.approx(3 / 4)


def test_an_estimator_matches_new_cases_and_rows_of_features_by_name():
    G = nx.Graph([(2, 1), (0, 1), (2, 3)])
    model = JointHarmonicRegressor(kernel="precomputed", method="clamped").fit(G, {0: 0, 3: 1})
    assert model.predict(pd.DataFrame([[1, 0, 0, 3]])) == pytest.approx([3 / 4])
    X, y = pd.DataFrame({"x": [0, 1, 8, 9]}, [*"abcd"]), pd.Series(Y, [*"abcd"])
    filled = JointHarmonicRegressor(method="clamped").fit(X, y[::-1]).transduction_
    assert filled[[0, 3]].tolist() == [0, 1]
    with pytest.raises(jhf.InvalidInputError, match="may only have been reset"):
        JointHarmonicRegressor().fit(X.reset_index(drop=True), pd.Series(Y)[::-1])


@pytest.mark.parametrize("name", ["weight", "Weight"])
def test_a_narrow_weight_does_not_wrap(name):
    G = nx.MultiGraph([(0, 0, {name: np.uint8(3)}), *[(0, 1, {name: np.uint8(150)})] * 2])
    assert jhf.nadaraya_watson(G, [1, 0]).f[0] == pytest.approx(3 / 303)


def test_a_graph_keeps_its_weights_and_adds_parallel_edges(fit):
    G = nx.MultiGraph([("a", "b"), ("b", "c", {"weight": 2}), ("b", "c")])
    assert_allclose(fit(G, [0, None, 1]), [0, 3 / 4, 1], atol=1e-15)


@pytest.mark.parametrize(("stored", "middle"), [(True, 1 / 2), (np.uint8(200), 1 / 3)])
def test_an_entry_stored_twice_is_summed_in_its_own_kind(fit, stored, middle):
    W = sparse.csr_array((np.full(6, stored), [1, 1, 0, 0, 2, 1], [0, 2, 5, 6]), shape=(3, 3))
    assert_allclose(fit(W, [0, None, 1]), [0, middle, 1], atol=1e-15)
    assert W.nnz == 6


@pytest.mark.parametrize("container", [np.array, sparse.csr_array, pd.DataFrame])
def test_float32_round_off_is_no_asymmetry(fit, container):
    W = FRAME.to_numpy(np.float32, copy=True)
    W[0, 1] = np.nextafter(W[0, 1], 2)
    assert_allclose(fit(container(W), Y), THIRDS, atol=1e-6)


@pytest.mark.parametrize(
    ("W", "y", "cause"),
    [
        (nx.Graph([(0, 1, {"weight": "heavy"})]), [0, 1], "numbers"),
        (nx.Graph(), [], "must have nodes"),
        (PATH, {"z": 1}, "'z', which is no vertex"),
        (PATH, pd.Series(Y, [*"wxyz"]), "'w', which is no vertex"),
        (nx.path_graph([2, 1, 3, 4]), pd.Series(Y), "0, which is no vertex"),
        (PATH, pd.Series(Y, [*"aabc"]), "a name that repeats"),
        (nx.Graph([(0, 1, {"similarity": 2})]), [0, 1], "not clear if the weights"),
        (FRAME.set_axis(list("dcbz"), axis=1), Y, "share only some names"),
    ],
)
def test_a_doubt_is_refused(fit, W, y, cause):
    with pytest.raises(jhf.InvalidInputError, match=cause):
        fit(W, y)


@pytest.mark.parametrize("leaves", [20_000, *repeats(40_000)])  # A dense W may have 20,000 rows.
def test_a_large_networkx_graph_stays_sparse(leaves):
    fit = jhf.nadaraya_watson(nx.star_graph(leaves), {0: 2.0, 1: 2.0})
    assert_allclose(fit.f, 2)
