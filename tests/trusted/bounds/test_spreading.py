import numpy as np
import pytest

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds.spreading import diffusion_by_norm
from tests.trusted import exact
from tests.trusted.exact import ROOTS, SQUARES, column, fractions, holds, problem_of, unproved

pytestmark = exact.quietly


@pytest.mark.parametrize("form", exact.FORMS)
@pytest.mark.parametrize("scale", [2.0**-1074, 1, 2.0**1020, 2.0**1021])
@pytest.mark.parametrize("alpha", [0.1, 0.9])
@pytest.mark.parametrize("miss", [0, 1e-3])
def test_each_column_is_enclosed_closely(form, scale, alpha, miss):
    """The error is along the eigenvector that N shrinks least."""
    problem = problem_of(scale * SQUARES, {0: [0.7, 0.1]}, form)
    truth = exact.spread(alpha, exact.labels_of(problem))
    proposal = truth.astype(float) + miss * np.outer(ROOTS, [1, 0])
    found = diffusion_by_norm(problem, alpha, Ball(np.nan_to_num(problem.y)), proposal)
    assert holds(found, truth)
    assert (found.radius < [5 * miss + 1e-12, 1e-12]).all()


def test_the_radius_of_x_gathers_at_a_hub():
    x = Ball(np.zeros((4, 1)), 0.0, 1.0)
    found = diffusion_by_norm(problem_of(SQUARES, {0: 0}), 0.9, x, x.high)
    assert holds(found, exact.spread(0.9, fractions(np.ones((4, 1)))))


@pytest.mark.parametrize("label", [1e-170, 1.0])
@pytest.mark.parametrize("alpha", [0.3, 0.999])
def test_a_residual_whose_square_underflows(label, alpha):
    found = diffusion_by_norm(problem_of([[1]], {0: label}), alpha, Ball(column(label)), column(0))
    assert holds(found, fractions(column(label)))


@pytest.mark.parametrize("form", exact.FORMS)
@pytest.mark.parametrize("n", [1, 256])
def test_the_rounding_allowed_for_is_that_of_the_longest_row(form, n):
    """A degree and a product each have n terms, and the proposal is exact."""
    W = np.eye(n)
    W[0] = W[:, 0] = 1
    W += np.diag(np.where(np.arange(n) > 0, 2, 0))  # Each degree is a square.
    x = np.sqrt(W.sum(axis=1))[:, None]
    found = diffusion_by_norm(problem_of(W, {0: 1}, form), 0.5, Ball(x), x)
    assert found.radius >= (2 * n + 11) * exact.U * np.linalg.norm(x) / 0.5


def test_the_graph_must_be_symmetric():
    with unproved():
        diffusion_by_norm(
            problem_of([[1, 1], [0, 1]], {1: 1}), 0.5, Ball(column(0, 1)), column(0, 0)
        )
