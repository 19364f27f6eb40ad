import numpy as np
import pytest
from scipy import linalg, sparse

from jhf_ref.trusted.bounds.cholesky import by_cholesky
from tests.trusted import exact
from tests.trusted.exact import FORMS, U, attempt, fractions, problem_of, unproved

pytestmark = exact.quietly


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("gamma", [0.0, 0.3])
def test_a_guess_on_either_side_of_the_spectrum(form, gamma):
    random = np.random.default_rng(0)
    problem = problem_of(exact.lazy(exact.weights(random, 6, 2)), {2: 1}, form)
    H = exact.on_U(problem, exact.energy(problem, gamma)).astype(float)
    shape = np.arange(1.0, 6)
    limit = shape * linalg.eigvalsh(H, np.diag(shape))[0]
    order = random.permutation(5)
    floor = by_cholesky(problem, gamma, 0.999 * limit, order)
    assert exact.is_floor(problem, floor)
    assert floor.b[:, 0] == pytest.approx(0.999 * limit, rel=1e-5)
    with unproved():
        by_cholesky(problem, gamma, 1.001 * limit, order)


def test_a_guess_that_only_rounding_lets_through_gives_no_false_floor():
    """With near duplicates, H is what a cancellation leaves."""
    floors = 0
    for random in exact.seeds(20):
        problem = problem_of(random.uniform(1, 2) * (1 + 1e-12 * np.eye(2)), {0: 1})
        H = float(exact.energy(problem, 0)[1, 1])
        for excess in (-1e-4, 1e-5, 1e-4):
            if floor := attempt(by_cholesky, problem, 0.0, np.array([H + H * excess]), [0]):
                assert exact.is_floor(problem, floor)
                floors += 1
    assert floors > 20


def test_the_backward_error_of_a_wide_band_comes_off_b():
    """A shuffled path has short rows, but a factor whose band is nearly full."""
    n = 300
    problem = problem_of(exact.path(n + 1, loop=8), {0: 1}, sparse.csr_array)
    order = np.r_[0, 2:101, 1, 101:n]  # The band is 102 wide, and a row 203.
    floor = by_cholesky(problem, 1.0, np.full(n, 1e-9), order)
    assert (1e-9 - floor.b[:-1] > 103 * U * 203 * 2.39).all()  # Hᵢᵢ is 2.4, less 0.01 at the start.


def test_the_rounding_of_a_long_row_comes_off_b():
    W = 999 * np.eye(300)
    W[0, 1:] = W[1:, 0] = 1
    problem = problem_of(W, dict.fromkeys(range(1, 300), 1), sparse.csr_array)
    floor = by_cholesky(problem, 0.0, np.array([1e-6]), [0])
    assert fractions(1e-6) - fractions(floor.b) > 4 * 299 * U * 6 * 299


@pytest.mark.parametrize(("loop", "guess"), [(1e-130, 1), (1e130, 1), (1, 1e-3), (1, np.nan)])
def test_numbers_out_of_range_are_refused(loop, guess):
    """The edges are so weak that nothing else stands in the way."""
    W = 1e-150 * exact.path(3) + np.diag([1, 1, loop])
    with unproved():
        by_cholesky(problem_of(W, {0: 1}), 1e-118, np.array([1, guess]) * 1e-119, [0, 1])


def test_a_factor_that_is_not_finite_proves_nothing(monkeypatch):
    monkeypatch.setattr(linalg, "cholesky", lambda *_, **__: np.diag([1, np.nan]))
    with unproved():
        by_cholesky(problem_of(exact.path(3, loop=8), {0: 1}), 1.0, np.full(2, 0.1), [0, 1])
