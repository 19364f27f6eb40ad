from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.trusted.digits import steps
from tests.trusted import exact
from tests.trusted.exact import arb_holds, column, fractions, problem_of


def test_averages_with_an_empty_row():
    problem = problem_of(3 * exact.path(5, loop=0.3), {0: 0.7, 1: -2})
    due = exact.smoother(problem.W * problem.is_labeled) @ exact.labels_of(problem)
    with precision(200):
        assert arb_holds(steps.labeled_averages(problem, steps.labels(problem)), due, 1e-55)
        many = np.tile([[1.0, 3], [0, 0], [5, 0]], (50, 1))
        assert arb_holds(steps.weighted_averages(many, column(4, 8)), [7, 0, 4] * 50, 0)


@pytest.mark.parametrize(("resistance", "leak"), [(0, 0), (Fraction(3, 7), Fraction(1, 3))])
def test_an_extension_is_as_wide_as_its_widest_input(resistance, leak):
    problem = problem_of(exact.path(3), {0: 0, 2: 0})
    x = np.array([[arb(1, 0.25)], [arb(9, 9)], [arb(-2)]])
    step = steps.Extension(problem, x, resistance, leak)
    solved = exact.extension(step.posed, np.where(step.posed.is_labeled[:, None], step.posed.y, 0))
    due = exact.extension(problem, fractions(column(1.25, 0, -2)), resistance, leak)
    assert arb_holds(step.result(balls(solved)), due, 0.26)
