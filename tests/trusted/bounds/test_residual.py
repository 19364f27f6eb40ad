import math
from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds import residual
from jhf_ref.trusted.bounds.residual import Comparison, Floor, Potential, by_residual
from tests.trusted import exact
from tests.trusted.exact import LEAST, column, fractions, holds, problem_of, unproved

pytestmark = exact.quietly
PATH = problem_of(exact.path(3, loop=3), {0: 1})


@pytest.mark.parametrize("miss", [0, 1e-3, -1e-3])
def test_the_clamped_bound_is_attained_by_an_error_along_v(miss):
    for random in exact.seeds(3):
        problem = problem_of(exact.weights(random, 5, 2, directed=True), {0: 0.7, 4: -0.1})
        truth = exact.extension(problem)
        v = np.full((5, 1), 9.0)  # On L it must be ignored, as must the proposal.
        v[1:4] = np.linalg.solve(
            exact.on_U(problem, exact.laplacian(problem.W)).astype(float), v[1:4]
        )
        inverse = Comparison(residual.potential(problem, v))
        proposal = Ball(truth.astype(float), miss * v, math.nan)
        f = by_residual(problem, residual.clamped_residual(problem, proposal), inverse)
        assert holds(f, truth)
        assert f.radius.max() < 1.001 * abs(miss) * v[1:4].max() + 1e-14


@pytest.mark.parametrize("miss", [0, 1e-3, -1e-3])
@pytest.mark.parametrize("gamma", [0.0, 0.3])
def test_the_joint_bound_is_nearly_attained_under_a_heavy_loop(miss, gamma):
    problem = problem_of([[1, 1], [1, 999]], {0: 0.7})
    truth, Y = exact.joint(problem, gamma)
    floor = Floor(column(exact.energy(problem, gamma)[1, 1]) * (1 - 1e-15), gamma)
    found = residual.joint_residual(problem, gamma, Ball(Y.astype(float) + miss))
    f = by_residual(problem, found, floor)
    assert holds(f, truth)
    assert f.radius.max() < 1.001 * abs(miss) + 1e-14


def test_a_label_may_have_underflowed():
    found = residual.clamped_residual(problem_of(exact.path(2), {0: 0}), Ball(column(0, 0)))
    assert holds(found.Y[:1], Fraction(LEAST) / 2)


def test_a_potential_bounds_its_product_from_below():
    random = np.random.default_rng(0)
    problem = problem_of(exact.weights(random, 12), {0: 1})
    v = random.random((12, 1))
    due = exact.on_U(problem, exact.laplacian(problem.W)) @ fractions(v[1:])
    assert (residual.potential(problem, v).Delta_v <= due).all()


@pytest.mark.parametrize(("r", "b"), [(1, 1), (1e-30, 1e200), (1e-320, 1e-300), (1e-30, 1e300)])
def test_both_bounds_are_rounded_upward(r, b):
    random = np.random.default_rng(0)
    r = r * random.uniform(1, 2, (2, 20))
    b = b * column(1.3, 1.9)
    ratios = fractions(r) / fractions(b)
    due = (ratios * fractions(r)).sum(axis=0) / fractions(b).min()
    assert (fractions(Floor(b, 0.0).error(r)) ** 2 >= due).all()
    for size in (1e-300, 1e200):
        v = size * column(1, 1.7)
        if np.isfinite(found := Comparison(Potential(v, b)).error(r)).all():
            assert (found >= ratios.max(axis=0) * fractions(v).max()).all()


@pytest.mark.parametrize("v", [(0, 1, 0), (0, 1, np.nan), (0, 1, 1), (0, 2, 1)])
def test_what_is_no_potential_is_refused(v):
    with unproved():
        Comparison(residual.potential(PATH, column(*v)))


def test_a_potential_must_be_positive_even_if_its_product_need_not_be():
    with unproved():
        residual.potential(PATH, column(0, 1, -1))


@pytest.mark.parametrize("b", [0, -1, math.inf, math.nan])
def test_a_floor_is_positive_and_finite(b):
    with unproved():
        Floor(column(1, b), 0.0)


def test_a_bound_serves_only_the_residual_of_its_own_matrix():
    found = residual.joint_residual(PATH, 0.0, Ball(column(1, 1, 1)))
    for inverse in (Floor(column(1, 1), 1.0), Comparison(Potential(column(1, 1), column(1, 1)))):
        with unproved():
            by_residual(PATH, found, inverse)


def test_the_joint_fit_needs_a_symmetric_graph():
    with unproved():
        residual.joint_residual(problem_of([[3, 1], [2, 3]], {0: 1}), 0.0, Ball(column(1, 1)))


def test_a_proposal_that_is_not_finite_gives_an_infinite_radius():
    found = residual.joint_residual(PATH, 1.0, Ball(column(1, 1, np.nan)))
    assert not (by_residual(PATH, found, Floor(column(1, 1), 1.0)).radius < math.inf).any()
