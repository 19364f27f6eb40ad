import numpy as np
import pytest

from jhf_ref.trusted.bounds.cuts import error_by_cuts
from tests.trusted import exact
from tests.trusted.exact import LEAST, column, fractions, problem_of


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("span", [0, 30, 1020])
def test_any_sets_give_a_bound_below_the_error(directed, span):
    for random in exact.seeds(6):
        problem = problem_of(exact.weights(random, 6, span, directed), {0: -1, 5: 0.7})
        truth = exact.extension(problem)
        g = truth.astype(float) + random.choice([-1, 1], (6, 3)) * [0, 1e-9, 1]
        errors = abs(fractions(g) - truth).max(axis=0)
        assert (error_by_cuts(problem, g, random.integers(3, size=6)) <= errors).all()


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_bound_is_attained_across_a_weak_cut(sign):
    W = [[0, 1e-300, 0], [1e-300, 0, 1e300], [0, 1e300, 0]]
    (bound,) = error_by_cuts(problem_of(W, {0: 0}), sign * column(-1, 1, 1), np.zeros(3, int))
    assert 0.999 < bound <= 1


def test_a_flux_that_is_only_rounding_shows_no_error():
    """The center is exactly the average of the leaves."""
    for random in exact.seeds(9):
        leaves = random.normal(size=9) * 10.0 ** random.integers(-9, 9, 9)
        W = np.zeros((19, 19))
        W[0, 1:] = W[1:, 0] = 0.3
        g = column(0, *leaves, *-leaves)
        problem = problem_of(W, dict.fromkeys(range(1, 19), 0))
        assert error_by_cuts(problem, g, np.zeros(19, int)) == 0


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_weight_that_scaling_loses_may_carry_the_flux(sign):
    W = [[0, 2.0**1000, 2.0**-80], [2.0**1000, 0, 0], [2.0**-80, 0, 0]]
    g = sign * column(0, -(2.0**-80), 2.0**1000)
    assert error_by_cuts(problem_of(W, {1: 0, 2: 0}), g, np.zeros(3, int)) == 0


def test_a_flux_that_is_only_underflow_shows_no_error():
    W = np.zeros((4, 4))
    W[0, 1:] = W[1:, 0] = 1
    g = column(0, 1, 5, -6) * LEAST
    assert error_by_cuts(problem_of(W, {1: 0, 2: 0, 3: 0}), g, np.zeros(4, int)) == 0


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_answer_that_is_not_finite_gives_no_bound(value):
    assert error_by_cuts(problem_of(exact.path(2), {0: 0}), column(0, value), np.arange(2)) == 0
