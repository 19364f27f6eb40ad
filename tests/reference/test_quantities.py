"""Every named quantity encloses the exact one, or is refused as that is."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jhf_ref as jhf
from jhf_ref.experiments import datasets
from jhf_ref.paper import QUANTITY_NAMES
from jhf_ref.strategies import FAMILIES, graphs
from tests.reference.support import assert_encloses, fraction, hard_problem, kernel, outcome
from tests.repeats import examples


def assert_all_agree(W, y, gamma):
    ours, exact = jhf.reference.quantities(W, y, gamma), jhf.exact.quantities(W, y, gamma)
    for name in QUANTITY_NAMES:
        enclosure, truth = outcome(getattr, ours, name), outcome(getattr, exact, name)
        if isinstance(truth, str):
            assert enclosure == truth, name
            continue
        assert_encloses(enclosure.value, enclosure.radius, truth)
        scale = max([Fraction(1, 2**1074), *(abs(fraction(x)) for x in truth.flat)])
        assert not truth.size or fraction(enclosure.radius) <= min(1, scale) / Fraction(10**50)


@examples(15)
@given(graphs(*FAMILIES, max_vertices=5), st.sampled_from([0, 0.25]))
def test_small_graphs(graph, gamma):
    assert_all_agree(graph.W, graph.y, gamma)


@pytest.mark.parametrize("gamma", [0, Fraction(1, 3)])
@pytest.mark.parametrize(
    ("W", "y"),
    [
        hard_problem("narrow", 5, seed=0),
        ([[1, 0.5, 0.5], [0.5, 1, 1], [0.5, 1, 1]], [1, None, None]),
        ([[1, 0, 0.5], [0, 1, 0], [0.5, 0, 1]], [[None, None], [None, None], [1, 2]]),
        ([[1, 0.5], [0.5, 1]], [1, 2]),
    ],
    ids=["narrow", "duplicates", "unlabeled-component", "all-labeled"],
)
def test_special_graphs(W, y, gamma):
    assert_all_agree(W, y, gamma)


def test_duplicates_are_refused_beyond_the_reach_of_rationals():
    table = datasets.ionosphere()
    W, y = kernel(table.standardized(), 2.0), np.where(np.arange(351) < 20, table.y, np.nan)
    with pytest.raises(jhf.NotUniqueError, match="duplicates"):
        _ = jhf.reference.quantities(W, y).Gamma_LL


def test_quantities_own_their_input_and_pickle():
    W = np.array([[1, 0.5], [0.5, 1]])
    quantities = jhf.reference.quantities(W, [1, None], 1)
    W[:] = 7
    assert_encloses(quantities.Q_L.value, quantities.Q_L.radius, [[Fraction(2, 3)]])
    f = pickle.loads(pickle.dumps(quantities)).f
    assert_encloses(f.value, f.radius, [Fraction(5, 7), Fraction(3, 7)])


def test_unknown_names_and_infinite_gamma():
    assert not hasattr(jhf.reference.quantities([[1]], [1]), "Gamma")
    with pytest.raises(jhf.InvalidInputError, match="f_infinity"):
        jhf.reference.quantities([[1]], [1], np.inf)


@pytest.mark.parametrize("y", [[1, -1, None], [[1, 3], [-1, -3], [None, None]]])
def test_boundary_and_objective_by_hand(y):
    # Δ* = [[1, −1], [−1, 1]]/4, so a boundary shrinks by 1 + η/2.
    q = jhf.reference.quantities([[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]], y, Fraction(1, 3))
    Y_L = np.array(y[:2], dtype=object)
    boundary = q.boundary(np.eye(2), eta=4)
    assert_encloses(boundary.value, boundary.radius, Y_L * Fraction(1, 3))
    # At Y = f = 1 only the penalty is left, and at 0 nothing.
    for level in (1, 0):
        point = np.full(np.shape(y), level)
        objective = q.objective(point, point)
        assert_encloses(
            objective.value, objective.radius, np.full(Y_L.shape[1:], Fraction(level, 3))
        )
        assert max(boundary.radius, objective.radius) < 1e-50
    with pytest.raises(jhf.NotUniqueError):
        q.boundary(np.zeros((2, 2)))
