import math

import numpy as np
import pytest

from jhf_ref.methods import estimator_of
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.support import support, with_exact_zeros
from tests.trusted import exact
from tests.trusted.exact import FORMS, column, problem_of


def true_fits(problem):
    Y = exact.labels_of(problem)
    S = exact.smoother(problem.W)
    clamped = exact.extension(problem)
    yield estimator_of("clamped"), clamped
    yield estimator_of("soft", eta=1), exact.extension(problem, resistance=1)
    yield estimator_of("semi_supervised"), exact.extension(problem, S @ clamped)
    yield estimator_of("supervised"), exact.smoother(problem.W * problem.is_labeled) @ Y
    yield estimator_of("joint", gamma=math.inf), S @ Y
    yield estimator_of("joint", gamma=9), exact.joint(problem, 9)[0]
    yield estimator_of("spreading", alpha=0), Y
    yield estimator_of("spreading", alpha=0.5), S @ S @ S @ S @ S @ S @ (Y + S @ Y)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("loop", [0, 3])
@pytest.mark.parametrize("zeros", [(), (1,), (2,), (2, 3), (1, 2, 3)])
def test_the_support_is_where_the_fit_is_not_zero(form, loop, zeros):
    """One label of 0 cuts a path for some estimators, and two in a row cut it for more."""
    problem = problem_of(exact.path(6, loop), {0: [0, 1]} | dict.fromkeys(zeros, (0, 0)), form)
    for estimator, f in true_fits(problem):
        assert support(problem, estimator).tolist() == (f != 0).any(axis=1).tolist(), estimator


def test_an_edge_is_read_in_its_own_direction():
    problem = problem_of([[0, 1, 0], [0, 0, 1], [0, 1, 0]], {0: 1, 2: 0})
    assert support(problem, estimator_of("clamped")).tolist() == [True, False, False]


def test_only_a_proved_and_determined_score_becomes_an_exact_zero():
    problem = problem_of(exact.path(5), {0: [1, 1], 1: [0, 0]})
    radius = np.array([[1, 1], [1, 1], [1, 1], [1, math.inf], [1, 1]])
    f = Enclosure(column(1, 1, 1, 1, math.nan) * [1, 1], radius)
    found = with_exact_zeros(problem, estimator_of("clamped"), f)
    assert found.is_zero.tolist() == [False, True, True, False, False]
