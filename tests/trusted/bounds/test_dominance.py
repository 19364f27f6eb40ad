import numpy as np
import pytest

from jhf_ref.trusted.bounds import dominance
from jhf_ref.trusted.bounds.dominance import WalkFloor
from jhf_ref.trusted.bounds.residual import Potential
from tests.trusted import exact
from tests.trusted.exact import column, fractions, problem_of, unproved

pytestmark = exact.quietly


@pytest.mark.parametrize("loops", [0.1, 9])
def test_mu_is_just_below_the_least_margin_of_a_loop(loops):
    for random in exact.seeds(8):
        problem = problem_of(exact.weights(random, 4) + loops * np.eye(4), {0: 1})
        least = (2 * exact.smoother(problem.W).diagonal() - 1).min()
        walk = dominance.by_dominance(problem, dominance.edge_sums_of(problem))
        assert least - 1e-5 < walk.mu <= least


@pytest.mark.parametrize("mu", [-0.3, 0.0, 0.3])
def test_the_floor_from_the_diagonal(mu):
    for random in exact.seeds(4):
        problem = problem_of(exact.weights(random, 4), {0: 1})
        edge_sums = dominance.edge_sums_of(problem)
        floor = dominance.floor_by_diagonal(problem, 9.0, WalkFloor(mu, 1e-9), edge_sums)
        due = 9 + 2 * min(fractions(mu), 0) * exact.laplacian(problem.W).diagonal()[1:, None]
        assert ((0.999 * due < floor.b) & (floor.b <= due)).all()
        assert (floor.gamma, floor.chance) == (9, 1e-9)


def test_the_floor_from_a_potential():
    potential = Potential(*np.random.default_rng(0).random((2, 20, 1)))
    floor = dominance.floor_by_potential(0.1, WalkFloor(0.3, 1e-9), potential)
    due = fractions(0.1) + fractions(0.3) * fractions(potential.Delta_v) / fractions(potential.v)
    assert ((0.999 * due < floor.b) & (floor.b <= due)).all()
    assert (floor.gamma, floor.chance) == (0.1, 1e-9)


def test_a_negative_mu_would_reverse_the_bound_on_the_laplacian():
    with unproved():
        dominance.floor_by_potential(9.0, WalkFloor(-0.3), Potential(column(1), column(1)))
