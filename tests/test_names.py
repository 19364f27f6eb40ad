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
