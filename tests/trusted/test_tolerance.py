import numpy as np

from jhf_ref.trusted.tolerance import LabelRange, allowed_errors, scales
from tests.trusted.exact import problem_of

TRIANGLES = np.kron(np.eye(3), np.ones((3, 3)))


def test_the_scale_is_the_size_of_the_labels_or_their_spread_if_less():
    labels = {0: [-4, 100, -7, 0, -1e308], 1: [2, 101, -7, 0, 1e308]}
    assert scales(problem_of(np.ones((3, 3)), labels)).tolist() == [[4, 1, 7, 0, 1e308]]


def test_each_component_has_the_range_of_its_own_labels():
    problem = problem_of(TRIANGLES, {0: 1, 1: 3, 3: -8})
    least, largest = LabelRange.by_component(problem)
    assert least[::3, 0].tolist() == [1, -8, 0]
    assert largest[::3, 0].tolist() == [3, -8, 0]


def test_a_component_without_a_scale_takes_the_least_other_and_at_most_one():
    problem = problem_of(TRIANGLES, {0: [0.25, 100, 0, 0], 3: [-8, 102, 0.5, 0]})
    assert scales(problem)[::3].T.tolist() == [[0.25, 8, 0.25], [2, 2, 1], [0.5] * 3, [0] * 3]


def test_no_tolerance_is_below_the_rounding_of_the_labels():
    problem = problem_of(TRIANGLES[:6, :6], {0: [2.0**40, 2], 1: [2.0**40 + 1, -2]})
    assert allowed_errors(problem, 2.0**-20)[0].tolist() == [(2.0**40 + 1) * 2.0**-50, 2.0**-19]
    assert allowed_errors(problem, 0)[3].tolist() == [2.0**-50, 2.0**-50]


def test_a_connected_graph_has_one_range():
    least, largest = LabelRange.by_component(problem_of(np.ones((3, 3)), {0: 1, 1: 3}))
    assert (least.tolist(), largest.tolist()) == ([[1]], [[3]])
