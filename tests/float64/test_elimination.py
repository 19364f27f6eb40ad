"""Elimination without subtraction, against rational arithmetic and LAPACK."""

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from numpy.testing import assert_allclose

from jhf_ref.float64.linalg.gth import eliminate


def symmetric(entries):
    return np.triu(entries, 1) + np.triu(entries, 1).T


def exact_solution(weights, leak, b):
    def rational(array):
        return np.vectorize(lambda x: fmpq(*float(x).as_integer_ratio()), otypes=[object])(array)

    A = np.diag(rational(weights).sum(axis=1) + rational(leak)) - rational(weights)
    x = fmpq_mat(A.tolist()).solve(fmpq_mat(rational(b).tolist()))
    return np.array([[int(entry.p) / int(entry.q)] for entry in x.entries()])


@pytest.mark.parametrize("n", [1, 2, 16, 17, 41])
@pytest.mark.parametrize("leakiness", [1e-40, 1e-7, 0.2, 30])
def test_every_entry_is_accurate_however_little_leaks(n, leakiness):
    random = np.random.default_rng(n)
    weights, b = symmetric(2.0 ** -random.integers(40, size=(n, n))), random.random((n, 1))
    leak = leakiness * (weights.sum(axis=1) + 2.0**-40)
    solved = eliminate(weights.copy(), leak).solve(b)
    assert_allclose(solved, exact_solution(weights, leak, b), rtol=1e-14)


def test_one_leaky_row_does_not_send_the_rest_to_lapack():
    weights, leak = symmetric(np.ones((20, 20))), np.zeros(20)
    weights[0] = weights[:, 0] = 1e-12 * weights[0]
    leak[0], b = 1, np.ones((20, 1))
    solved = eliminate(weights.copy(), leak).solve(b)
    assert_allclose(solved, exact_solution(weights, leak, b), rtol=1e-14)


@pytest.mark.parametrize("n", [5, 40])
def test_signed_weights_give_the_inertia_and_the_determinant(n):
    random = np.random.default_rng(0)
    weights, leak = symmetric(random.normal(size=(n, n))), random.normal(size=n)
    A = np.diag(weights.sum(axis=1) + leak) - weights
    factor = eliminate(np.triu(weights, 1) + np.tril(np.full((n, n), 99.0)), leak)
    assert factor.negative_pivots == np.count_nonzero(np.linalg.eigvalsh(A) < 0) > 0
    assert factor.pivots.prod() == pytest.approx(np.linalg.det(A), rel=1e-9)
    assert_allclose(factor.solve(A), np.eye(n), atol=1e-9)


def test_a_zero_pivot_is_an_error():
    with pytest.raises(np.linalg.LinAlgError):
        eliminate(np.ones((2, 2)), np.zeros(2))
