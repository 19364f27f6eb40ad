import numpy as np
import pytest

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds.averages import averages, labeled_averages, within_the_labels
from tests.trusted import exact
from tests.trusted.exact import column, fractions, holds, problem_of

pytestmark = exact.quietly


@pytest.mark.parametrize("span", [0, 30, 1020])
@pytest.mark.parametrize("blur", [0, 1e-9])
@pytest.mark.parametrize("noise", [0, 1e-13])
def test_averages_are_enclosed(span, blur, noise):
    for random in exact.seeds(4):
        W = exact.weights(random, 6, span, directed=True)
        W[2] = 0
        x = random.normal(size=(6, 2))
        found = averages(W, Ball(x, 0.0, blur), noise)
        assert holds(found, exact.smoother(W) @ (fractions(x) + fractions(blur)))
        assert found.radius.max() < 1.01 * blur + 1e-13


@pytest.mark.parametrize("noise", [1e-14, 1e-12])
def test_the_longest_row_decides_whether_the_noise_allows_a_plain_sum(noise):
    W = np.vstack([np.ones(1000), np.eye(1, 1000)])
    x = np.vstack([[1], np.full((999, 1), 0.9 * 2.0**-53)])  # A sum in order loses all but one.
    found = averages(W, Ball(x), noise)
    assert holds(found, exact.smoother(W) @ fractions(x))
    assert found.radius.max() <= noise
    assert noise < 1e-13 or np.min(found.radius) >= 2000 * exact.U


def test_an_offset_costs_no_digits():
    assert averages(np.ones((3, 3)), Ball(1 + column(1, 2, 4) * 1e-12)).radius.max() < 1e-26


@pytest.mark.parametrize("value", [1e300, -1e300])
def test_a_weight_that_scaling_loses_may_have_a_large_value(value):
    W = np.array([[1e300, 1e-30]])
    x = column(0, value)
    assert holds(averages(W, Ball(x)), exact.smoother(W) @ fractions(x))


def test_only_labeled_neighbors_count_in_a_supervised_average():
    problem = problem_of(exact.path(3, loop=3), {0: 0, 1: 0})
    assert holds(labeled_averages(problem, Ball(column(4, 8, 99))), column(5, 7, 8))


@pytest.mark.parametrize("ends", [(-1, 1e-20), (1, 1 + 2.0**-52), (1 + 2.0**-52, 1 + 2.0**-51)])
def test_the_range_holds_both_extreme_labels(ends):
    found = within_the_labels(problem_of(exact.path(3), {0: ends[0], 2: ends[1]}))
    for end in ends:
        assert holds(found, fractions(column(ends[0], end, ends[1])))
    assert found.high[1] == pytest.approx(sum(ends) / 2)
    assert found.radius.max() <= 1.01 * (ends[1] - ends[0])
