"""In Python, whatever has a name, a mask or an attribute is used, or refused by that name."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicRegressor

seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)
LIBRARIES = pytest.mark.parametrize("library", [jhf, jhf.exact, jhf.reference])
PATH = nx.path_graph("abcde")
TRUTH = pd.DataFrame({"red": np.linspace(1, 0, 5), "blue": np.linspace(0, 1, 5)}, list("abcde"))
LABELS = TRUTH.loc[["a", "e"]]


def verdict(W, y, f):
    return jhf.verify(W, y, f, method="clamped").verdict


def fitted(W, y, library=jhf):
    return np.array(library.clamped_harmonic(W, y).f, dtype=float)


@seeded
@given(st.data())
def test_permuting_what_has_names_changes_no_verdict(data):
    def shuffled(frame):
        rows = data.draw(st.permutations(list(frame.index)))
        return frame.loc[rows, data.draw(st.permutations(list(frame.columns)))]

    W = shuffled(nx.to_pandas_adjacency(PATH))
    swapped = TRUTH.rename(columns={"red": "blue", "blue": "red"})
    assert verdict(W, shuffled(LABELS), shuffled(TRUTH)) == "right"
    assert verdict(W, shuffled(LABELS), shuffled(swapped)) == "wrong"
    bare = nx.to_numpy_array(PATH)
    assert verdict(bare, LABELS.reindex(TRUTH.index), shuffled(TRUTH)) == "right"


@seeded
@given(
    st.sampled_from(["color", "id", "year", "combined_score", "Weight", "similarity"]),
    st.sampled_from([(900, 100), ("900", "100"), ("red", "blue"), (np.float32(9), np.array(1))]),
)
def test_an_attribute_is_the_weight_or_harmless_or_refused(name, values):
    G = nx.Graph([(0, 1, {name: values[0]}), (1, 2, {name: values[1]})])
    try:
        middle = fitted(G, {0: 0, 2: 1})[1]
    except jhf.InvalidInputError as refusal:
        said = str(refusal)
    else:
        is_harmless = name == "id" or values[0] == "red"
        assert middle == pytest.approx(0.5 if is_harmless else 0.1)
        return
    assert name in said or "plain numbers" in said


@pytest.mark.parametrize(
    ("ours", "theirs", "is_swapped"),
    [
        ("red blue", "p_Blue p_Red", True),
        ("y_red y_blue", "blue.score red.score", True),
        ("class-2 class-1", "1 2", True),
        ("-1 1", "f_1 f_-1", True),
        ("CD4+ CD4-", "p_CD4- p_CD4+", True),
        ("<=50K >50K", "p_>50K p_<=50K", True),
        ("C C++", "p_C++ p_C", True),
        ("1.1 1.10", "p_1.10 p_1.1", True),
        ("0.0 1.0", "p_1 p_0", True),
        ("x1 x2", "p_x2 p_x1", True),
        ("red blue", "0 1", False),
        ("1 2", "0 1", False),
        ("2 1", "V1 V2", False),
        ("red blue", "f1 f2", False),
    ],
)
def test_columns_match_through_a_common_word_or_name_nothing(ours, theirs, is_swapped):
    answer = (TRUTH[["blue", "red"]] if is_swapped else TRUTH).set_axis(theirs.split(), axis=1)
    assert verdict(PATH, LABELS.set_axis(ours.split(), axis=1), answer) == "right"


@pytest.mark.parametrize("names", [["green", "red"], ["p", "q"], ["f2", "f1"]])
def test_columns_with_other_names_are_refused(names):
    answer = TRUTH.set_axis(names, axis=1)
    with pytest.raises(jhf.InvalidInputError, match=r"are not those of y.*pass an array"):
        verdict(PATH, LABELS, answer)
    assert verdict(PATH, LABELS, answer.to_numpy()) == "right"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("a+ a-", "a* a/"), ("stage1 stage2", "late early"), ("1 2", "type2 other")],
)
def test_names_that_only_look_alike_are_not_paired(ours, theirs):
    labels = LABELS.set_axis(ours.split(), axis=1)
    with pytest.raises(jhf.InvalidInputError, match="are not those of y"):
        verdict(PATH, labels, TRUTH.set_axis(theirs.split(), axis=1))


@pytest.mark.parametrize("form", [lambda G: G, nx.to_pandas_adjacency])
def test_a_lazy_graph_keeps_the_names(form):
    lazy = jhf.lazy_graph(form(nx.path_graph([1, 2, 3, 4])), 2)
    assert_allclose(fitted(lazy, {1: 0, 3: 1}), [0, 0.5, 1, 1])
    W = lazy if isinstance(lazy, pd.DataFrame) else nx.to_pandas_adjacency(lazy)
    assert W.to_numpy().tolist() == [[2, 1, 0, 0], [1, 4, 1, 0], [0, 1, 4, 1], [0, 0, 1, 2]]
    assert sparse.issparse(jhf.lazy_graph(nx.path_graph(3)))


def test_an_answer_on_a_bare_matrix_is_not_paired_against_its_index():
    W = nx.to_numpy_array(nx.path_graph(3))
    y = [0, None, 1]
    with pytest.raises(jhf.InvalidInputError, match="out of order"):
        verdict(W, y, pd.Series([1, 0.5, 0]).sort_values())
    with pytest.raises(jhf.InvalidInputError, match="'C', which is no vertex"):
        verdict(W, pd.Series(y, [*"abc"]), pd.Series([0, 0.5, 1], [*"Cba"]))


def test_a_shuffled_table_of_features_goes_by_position():
    y = pd.Series([0, None, 1], [2, 0, 1])
    model = JointHarmonicRegressor(method="clamped", bandwidth=1, n_neighbors=None, cv=None).fit(
        [[0], [1], [2]], y
    )
    assert_allclose(model.scores_.ravel(), [0, 0.5, 1])


def test_rows_that_are_series_are_matched_by_name():
    y = {"a": TRUTH.loc["a"], "e": TRUTH.loc["e", ["blue", "red"]]}
    assert_allclose(fitted(PATH, y), TRUTH)
    assert verdict(PATH, y, [row[::-1] for _, row in TRUTH.iterrows()]) == "right"
    assert verdict(PATH, y, TRUTH.set_axis(["blue", "red"], axis=1)) == "wrong"
    with pytest.raises(jhf.InvalidInputError, match="give all rows the same names"):
        fitted(PATH, y | {"c": pd.Series({"red": 1, "green": 0})})


def test_an_xarray_is_matched_by_its_coordinates():
    xarray = pytest.importorskip("xarray")
    W = xarray.DataArray(nx.to_pandas_adjacency(PATH)[[*"cabed"]])
    y = xarray.DataArray(LABELS[::-1])
    assert_allclose(fitted(W, y), TRUTH)
    assert verdict(W, y, xarray.DataArray(TRUTH.iloc[::-1, ::-1])) == "right"
    similarities = xarray.DataArray([1, 0, 0, 0, 0], coords={"vertex": [*"edcba"]})
    assert_allclose(jhf.clamped_harmonic(W, y).predict(similarities), [0, 1])


@pytest.mark.parametrize("items", [[1, 1, 2, 2, 3], [2, 2, 3, 3, 4]])
@pytest.mark.parametrize("axes", [("user", "item"), ("drug", "target")])
def test_a_crosstab_of_two_modes_is_refused_and_the_advice_gives_its_fit(items, axes):
    W = pd.crosstab(pd.Series([1, 2, 2, 3, 3], name=axes[0]), pd.Series(items, name=axes[1]))
    with pytest.raises(jhf.InvalidInputError, match=r'add_prefix\("right:"\)') as refusal:
        fitted(W, {1: 0, 3: 4})
    assert "array" not in str(refusal.value)
    B = W.add_prefix("right:")
    assert fitted(pd.concat([B, B.T]).fillna(0), {1: 0, 3: 4})[1] == pytest.approx(2)


def test_a_crosstab_of_one_mode_needs_each_vertex_on_both_axes():
    W = pd.crosstab(pd.Series([0, 1, 2], name="source"), pd.Series([1, 2, 3], name="target"))
    with pytest.raises(jhf.InvalidInputError, match="give each a row and a column"):
        fitted(W, {0: 0, 2: 1})
    W = W.reindex(index=range(4), columns=range(4), fill_value=0)
    assert_allclose(fitted(W + W.T, {0: 0, 3: 3}), [0, 1, 2, 3])


def test_a_weight_inside_a_dict_is_refused():
    G = nx.Graph([(0, 1, {"attr_dict": {"weight": 9}}), (1, 2, {"attr_dict": {"weight": 1}})])
    with pytest.raises(jhf.InvalidInputError, match=r"attr_dict.*unpack"):
        fitted(G, {0: 0, 2: 1})


def test_an_integer_beyond_float64_is_refused():
    with pytest.raises(jhf.InvalidInputError, match="beyond the range"):
        fitted(nx.Graph([(0, 1, {"weight": 10**400})]), {0: 0})
    with pytest.raises(jhf.InvalidInputError, match="beyond the range"):
        JointHarmonicRegressor().fit([[10**400], [1], [2]], [0, None, 1])


def test_the_clamped_verdict_needs_an_unlabeled_vertex():
    zeros = LABELS.reindex(TRUTH.index).fillna(0)
    with pytest.raises(jhf.InvalidInputError, match=r"no vertex is unlabeled.*NaN"):
        verdict(PATH, zeros, zeros)
    with pytest.raises(jhf.InvalidInputError, match="no vertex is unlabeled"):
        jhf.verify_classes(PATH, [1, 0, 0, 0, 2], [1, 1, 1, 2, 2], method="clamped")
    assert jhf.verify(np.eye(2), [1, 0], [1, 0]).verdict == "right"


def test_a_mask_marks_the_unlabeled_in_classes_and_in_a_list_of_rows():
    labels = np.ma.masked_equal([1, 0, 0, 0, 2], 0)
    assert jhf.verify_classes(PATH, labels, [1, 1, 1, 2, 2], method="clamped").verdict == "right"
    assert_allclose(fitted(PATH, list(labels[:, None])).ravel(), np.linspace(1, 2, 5))


@pytest.mark.parametrize("index", [["u1", "u2", "u3"], range(3)])
def test_a_two_mode_table_is_refused_and_the_advice_gives_its_fit(index):
    B = pd.DataFrame([[1, 0, 0], [1, 1, 0], [0, 1, 1]], index, ["i1", "i2", "i3"])
    y = {index[0]: 0, index[2]: 4}
    with pytest.raises(jhf.InvalidInputError, match=r"concat\(\[B, B.T\]\).fillna\(0\)"):
        fitted(B, y)
    assert fitted(pd.concat([B, B.T]).fillna(0), y)[1] == pytest.approx(2)


@pytest.mark.parametrize("columns", [["V1", "V2", "V3"], ["X7", "a.b", "c"]])
def test_the_names_that_r_gives_columns_are_no_other_things(columns):
    W = pd.DataFrame([[0, 1, 0], [1, 0, 3], [0, 3, 0]], [7, "a-b", "c"], columns)
    assert fitted(W, {7: 0, "c": 1})[1] == pytest.approx(0.75)


@LIBRARIES
def test_the_advice_on_an_attribute_gives_its_fit(library):
    G = nx.Graph([(0, 1, {"combined_score": 900}), (1, 2, {"combined_score": 100})])
    y = {0: 0, 2: 1}
    with pytest.raises(jhf.InvalidInputError, match=r'G.graph\["weight"\] = "combined_score"'):
        fitted(G, y, library)
    G.graph["weight"] = "combined_score"
    assert fitted(G, y, library)[1] == pytest.approx(0.1)
    G.graph["weight"] = None
    assert fitted(G, y, library)[1] == pytest.approx(0.5)
    G.graph["weight"] = "combined"
    with pytest.raises(jhf.InvalidInputError, match="has no 'combined'"):
        fitted(G, y, library)


def test_the_advice_on_one_triangle_keeps_the_loops_in_proportion():
    W = np.array([[1.0, 3], [0, 1]])
    with pytest.raises(jhf.InvalidInputError, match="entrywise maximum"):
        jhf.nadaraya_watson(W, [1, 0])
    assert jhf.nadaraya_watson(np.maximum(W, W.T), [1, 0]).f[0] == pytest.approx(1 / 4)


@LIBRARIES
@pytest.mark.parametrize("form", [list, np.float32, sparse.csr_array])
@pytest.mark.parametrize("reverse", [-1e-16, 0, 1e-16])
@pytest.mark.parametrize("method", ["clamped_harmonic", "nadaraya_watson"])
def test_a_zero_that_round_off_made_negative_is_zero(library, form, reverse, method):
    W = form([[1, 1, -1e-16], [1, 1, 1], [reverse, 1, 1]])
    fit = getattr(library, method)(W, [0, None, 1])
    assert_allclose(np.array(fit.f, dtype=float), [0, 0.5, 1], rtol=1e-15, atol=1e-40)
    assert W[0][2] < 0


def test_a_negative_similarity_of_round_off_is_zero():
    W = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert jhf.clamped_harmonic(W, [0, None, 1]).predict([-1e-17, 0, 1]) == 1
    model = JointHarmonicRegressor(kernel="precomputed", method="clamped").fit(W, [0, None, 1])
    assert model.predict([[-1e-17, 0, 1]]) == pytest.approx([1])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_strong_edge_elsewhere_excuses_no_negative_weight(form):
    W = form([[1, 1, -1e-16], [1, 1, 1e-16], [-1e-16, 1e-16, 0]])
    with pytest.raises(jhf.InvalidInputError, match=r"W\[0, 2\] = -1e-16 is negative.*clip"):
        fitted(W, [0, 1, None])


@pytest.mark.parametrize("strided", range(3))
def test_a_sparse_matrix_of_strided_arrays_is_fitted(strided):
    path = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(400, 400), format="csr")
    parts = [path.data, path.indices, path.indptr]
    parts[strided] = np.c_[parts[strided], parts[strided]][:, 0]
    f = fitted(sparse.csr_array(tuple(parts)), {0: 0, 399: 1})
    assert_allclose(f, np.linspace(0, 1, 400), atol=1e-10)


@LIBRARIES
def test_quantities_are_those_of_w_as_it_was_given(library):
    W = np.array([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]])
    quantities = library.quantities(W, [0, None, 1])
    W[0, 1] = W[1, 0] = 9
    f = quantities.f_clamped
    assert float(getattr(f, "value", f)[1]) == pytest.approx(0.5)
