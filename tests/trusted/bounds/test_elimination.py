import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted.bounds.elimination import Elimination
from tests.trusted import exact
from tests.trusted.exact import U, attempt, fractions, holds, problem_of, unproved

pytestmark = exact.quietly


def eliminated(problem, rounds=0):
    elimination = Elimination(problem)
    for _ in range(rounds):
        elimination.remove(np.arange(elimination.W.shape[0]) == 1)
    return elimination.enclosure()


@pytest.mark.parametrize("span", [0, 300, 1000])
@pytest.mark.parametrize("rounds", [0, 2])
def test_the_fit_is_enclosed(span, rounds):
    for random in exact.seeds(6):
        W = exact.weights(random, 7, span, directed=random.random() < 0.5)
        labels = {0: [-0.7, 1e-300, 1], 6: [1e-9, 0, 1.5]}
        problem = problem_of(W, labels, sparse.csr_array)
        if found := attempt(eliminated, problem, rounds):
            assert holds(found, exact.extension(problem))
        assert span == 1000 or found.radius.max() < 1e-12


@pytest.mark.parametrize("rounds", [0, 1])
@pytest.mark.parametrize("bits", [1380, 1420, 1500, 1550, 1560, 1600])
def test_a_cluster_whose_links_underflow_is_enclosed_or_given_up(rounds, bits):
    W = exact.path(4) * 2.0**800
    W[0, 1] = W[1, 0] = 1.3 * 2.0 ** (800 - bits)
    W[2, 3] = W[3, 2] = 1.9 * 2.0 ** (800 - bits)
    problem = problem_of(W, {0: 0, 3: 1}, sparse.csr_array)
    found = attempt(eliminated, problem, rounds)
    assert holds(found, exact.extension(problem)) if bits < 1430 else found is None


@pytest.mark.parametrize("label", [1, 1e-320])
def test_a_score_below_the_range_of_floats_is_enclosed(label):
    problem = problem_of([[0, 1e300, 1e-100], [1, 0, 0], [1, 0, 0]], {1: 0, 2: label})
    assert holds(eliminated(problem), exact.extension(problem))


def weakly_tied(bits):
    """A pair that hangs on the label 4 by 2⁻ᵇⁱᵗˢ of its link, and a vertex beside the label 0."""
    W = np.zeros((5, 5))
    W[2, 3] = 0.999 * 2.0**500
    W[1, 3] = 2.0 ** (500 - bits)
    W[0, 4] = 1
    return problem_of(W + W.T, {0: 0, 1: 4}, sparse.csr_array)


def test_each_step_adds_delta_to_the_right_side_for_underflow():
    """Step 3. The pair meets four: each row's scaling, a normalization and a substitution."""
    t = 4 * 2.0**-950 / 2.0 ** (480 - 1400)
    M = 2 + 2 * 4
    assert eliminated(weakly_tied(1400)).radius[2:4].min() >= 0.99 * 2 * M * t
    with unproved():
        eliminated(weakly_tied(1426))  # t is 1/4.


def test_a_round_may_remove_rows_of_different_lengths():
    problem = problem_of(exact.path(6), {0: 0, 5: 1}, sparse.csr_array)
    elimination = Elimination(problem)
    elimination.remove(np.array([True, False, True, False]))
    assert holds(elimination.enclosure(), exact.extension(problem))


def roundings_by_halves(k, d):
    """Step 2 of "Elimination", for k rows that are all linked."""
    if k == 1:
        return 1
    substitutions = k * (k // 2 + 1 + d + 1)
    return 2 * roundings_by_halves(k // 2, d) + substitutions + k // 2


@pytest.mark.parametrize(("k", "labels", "d"), [(1, 200, 0), (2, 2, 1), (32, 2, 5)])
def test_the_radius_counts_every_rounding(k, labels, d):
    problem = problem_of(np.ones((k + labels,) * 2), {i: i % 2 for i in range(labels)})
    c = k * (labels + 1) + roundings_by_halves(k, d)
    assert (fractions(eliminated(problem).radius[labels:]) >= 2 * c * U / 2).all()


def test_many_roundings_count_to_second_order_and_then_prove_nothing():
    elimination = Elimination(problem_of(exact.path(3), {0: 0, 2: 1}))
    elimination._c = 2**44
    assert elimination.enclosure().radius[1] >= 1 / 2 / 255  # 2cu is 1/256.
    elimination._c = 2**53
    with unproved():
        elimination.enclosure()


def test_linked_vertices_cannot_go_in_one_round():
    elimination = Elimination(problem_of(exact.path(5), {0: 0, 4: 1}, sparse.csr_array))
    with unproved():
        elimination.remove(np.array([True, True, False]))


@pytest.mark.parametrize("label", [1e100, -1e100])
def test_large_labels_are_refused(label):
    with unproved():
        Elimination(problem_of(exact.path(3), {0: 0, 2: label}))


def test_scaling_a_row_counts_even_if_nothing_was_substituted_in_it():
    """By halves, 32 rows are scaled 32 + 5·16 times. Each has 3 roundings in b before that."""
    W = np.zeros((34, 34))
    W[:2, 2:] = W[2, 3] = 1
    found = eliminated(problem_of(W + W.T, {0: 0, 1: 1}))
    assert (fractions(found.radius[2:]) >= 2 * (32 * 3 + 32 + 5 * 16) * U / 2).all()
