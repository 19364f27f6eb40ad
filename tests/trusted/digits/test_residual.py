from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.trusted.digits.residual import Residuals
from jhf_ref.trusted.digits.spectrum import InverseBound
from jhf_ref.trusted.digits.system import ScaledProblem, system_of
from tests.trusted import exact
from tests.trusted.exact import arb_holds, problem_of


@pytest.mark.parametrize("gamma", [None, Fraction(0), Fraction(1, 3000)])
@pytest.mark.parametrize("miss", [0, Fraction(1, 1000), Fraction(-1, 1000)])
def test_the_bound_is_nearly_attained_at_the_vertex_with_the_weakest_link(gamma, miss):
    W = [[9, 1, 1e-3], [1, 9, 0], [1e-3, 0, 9]]
    problem = problem_of(W, {0: 0.7})
    system = system_of(ScaledProblem(problem, gamma), [np.array([1]), np.array([2])])
    sigma = np.linalg.eigvalsh(system.matrix)[0] * (1 - 1e-9)
    f, Y = [exact.extension(problem)] * 2 if gamma is None else exact.joint(problem, gamma)
    with precision(200):
        trial = Residuals(InverseBound(system, sigma)).at(balls(Y[1:] + np.array([[0], [miss]])))
    allowed = 4 * abs(float(miss)) + 1e-50
    assert arb_holds(trial.f, f, allowed)
    assert arb_holds(trial.Y, Y, allowed)
