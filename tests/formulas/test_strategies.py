import numpy as np
import pytest
import sympy
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from jhf_ref.errors import InvalidInputError
from jhf_ref.strategies import FAMILIES, PSD_FAMILIES, graphs
from tests.repeats import examples


def unlabeled(graph):
    return np.setdiff1d(np.arange(len(graph.W)), graph.labeled)


def components(graph):
    return connected_components(graph.W != 0)[1]


def is_psd(W):
    """The characteristic polynomial of a PSD matrix alternates in sign."""
    coefficients = sympy.Matrix(W).charpoly().all_coeffs()
    return all((-1) ** k * c >= 0 for k, c in enumerate(coefficients))


MARKS = {
    "generic": lambda g: (g.W != 0).all() and sympy.Matrix(g.W).det() > 0,
    "sparse": lambda g: (g.W != 0).sum() == 3 * len(g.W) - 2 and components(g).max() == 0,
    "rank-deficient": lambda g: sympy.Matrix(g.W).det() == 0,
    "duplicate-points": lambda g: len(set(map(tuple, g.W))) < len(g.W),
    "weakly-joined": lambda g: (g.W != 0).all() and connected_components(g.W > 1 / 1024)[0] > 1,
    "disconnected": lambda g: set(components(g)[g.labeled]) == set(components(g)) != {0},
    "unlabeled-component": lambda g: set(components(g)[g.labeled]) < set(components(g)),
    "label-without-unlabeled-neighbor": lambda g: any(
        not g.W[i, unlabeled(g)].any() for i in g.labeled
    ),
    "one-label": lambda g: len(g.labeled) == 1,
    "one-unlabeled": lambda g: len(unlabeled(g)) == 1,
    "edge-of-cone": lambda g: 2**-15 < np.linalg.eigvalsh(g.W.astype(float))[0] < 0.501,
    "non-psd": lambda g: not is_psd(g.W),
}


@pytest.mark.parametrize("family", FAMILIES)
@examples(25)
@given(st.data())
def test_each_family_is_what_its_name_says(family, data):
    graph = data.draw(graphs(family, exact=True))
    W = graph.W
    assert MARKS[family](graph)
    assert is_psd(W) == (family in PSD_FAMILIES)
    assert (W == W.T).all()
    assert (W.diagonal() == 1).all()
    assert 0 <= W.min() <= W.max() <= 1
    assert (W.astype(float) == W).all()
    assert 0 < len(graph.labeled) < len(W)


def test_every_family_and_label_position_turns_up():
    seen = []

    @settings(max_examples=400)
    @given(graphs())
    def collect(graph):
        seen.append(graph)

    collect()
    assert {graph.family for graph in seen} == set(PSD_FAMILIES)
    assert {graph.labeled[0] for graph in seen} >= {0, 1, 2, 3}
    assert all(graph.W.dtype == graph.y.dtype == float for graph in seen)


def test_graphs_shrink_to_something_readable():
    smallest = find(graphs(exact=True), lambda graph: (graph.W == 0).any())
    assert len(smallest.W) == 3
    assert max(weight.denominator for weight in smallest.W.flat) <= 8


@pytest.mark.parametrize("make", [lambda: graphs("tiny"), lambda: graphs(max_vertices=65)])
def test_a_wrong_call_is_refused(make):
    with pytest.raises(InvalidInputError):
        make()
