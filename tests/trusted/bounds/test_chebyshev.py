"""A passed test must mean that every x that was drawn is within η of orthogonal to q."""

import math
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted.bounds import chebyshev
from jhf_ref.trusted.bounds.chebyshev import Levels, Operator, exceeds
from tests.trusted import exact
from tests.trusted.exact import fractions, problem_of, unproved

pytestmark = exact.quietly
ETA = 7e-5
LEVELS = Levels(0.1, 0.2, 1.0)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    random = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda *_: random)


def diagonal(spectrum, rounding=0.0):
    return Operator(lambda V: np.array(spectrum)[:, None] * V, len(spectrum), 9, rounding)


def drawing(monkeypatch, x):
    """Make the last vector that is drawn x, and the others 0."""
    draws = SimpleNamespace(uniform=lambda _, __, shape: np.outer(x, np.eye(shape[1])[-1]))
    monkeypatch.setattr(np.random, "default_rng", lambda: draws)


def test_the_chance_is_that_of_eight_vectors_in_two_tests():
    shapes = []
    exceeds(Operator(lambda V: shapes.append(V.shape) or V / 2, 3, 9, 0.0), LEVELS)
    assert 2 * (math.sqrt(2) * ETA) ** shapes[0][1] <= chebyshev.CHANCE < 1e-31


@pytest.mark.parametrize(("least", "expected"), [(0.2, True), (0.1, False), (-5, False)])
def test_one_low_eigenvalue_among_many_is_found(least, expected):
    assert exceeds(diagonal([least, *np.linspace(0.2, 1, 500)]), LEVELS) == expected


@pytest.mark.parametrize(("part", "expected"), [(0.9, True), (1, False)])
@pytest.mark.parametrize("levels", [LEVELS, Levels(0.0, 1.5, 2.0), Levels(1.0, 1.001, 1.002)])
def test_the_bound_on_the_part_along_q_is_sharp(part, expected, levels, monkeypatch):
    drawing(monkeypatch, [part * ETA, 0])
    assert exceeds(diagonal([levels.lam, levels.z]), levels) == expected


@pytest.mark.parametrize("step", [1, 2, 4])
def test_rounding_that_hides_the_low_eigenvector_is_paid_for(step, monkeypatch):
    """One error along q, no larger than the operator admits to, cancels the mode that grows."""
    drawing(monkeypatch, [1.01 * ETA] + [1] * 399)
    theta = math.acosh(1.25)
    error = 1.01 * ETA * 0.4 * math.sinh(theta) * math.exp((step - 1) * theta)
    error /= 1 if step == 1 else 2
    M = diagonal([0.1] + [1.0] * 399)
    errors = iter([0] * (step - 1) + [error])
    hiding = M._replace(apply=lambda V: M.apply(V) + next(errors, 0) * np.eye(400, 8, 7))
    assert exceeds(hiding, LEVELS)
    hiding = M._replace(apply=hiding.apply, rounding=error / math.sqrt(399))
    errors = iter([0] * (step - 1) + [error])
    assert not exceeds(hiding, LEVELS)


def test_an_interval_as_narrow_as_the_recurrences_own_rounding_proves_nothing():
    assert not exceeds(diagonal([1.0] * 9), Levels(1 - 4e-11, 1 - 2e-11, 1 + 2e-11))


@pytest.mark.parametrize(
    "levels", [(-0.9, -0.5, 1), (0.1, 0.2, 9), (0.6, 0.7, 0.3), (0.7, 0.2, 1), (0, math.nan, 1)]
)
def test_levels_out_of_order_or_range_prove_nothing(levels):
    assert not exceeds(diagonal([0.5]), Levels(*levels))


def test_too_much_work_is_not_begun(monkeypatch):
    monkeypatch.setattr(chebyshev, "MAX_WORK", 9)
    assert not exceeds(diagonal([0.5]), LEVELS)


def test_a_floor_of_W_is_true_and_never_comes_from_a_negative_level():
    W = sparse.csr_array(exact.path(9, loop=6))
    walk = chebyshev.walk_floor(W, 0.4, 0.5)
    assert 0.39 < walk.mu < 0.4
    assert walk.chance == chebyshev.CHANCE
    assert chebyshev.walk_floor(W, 0.0, 0.5).mu == 0
    for loop, mu, guess in [(6, 0.53, 0.6), (1, -0.9, -0.5)]:
        with unproved():
            chebyshev.walk_floor(sparse.csr_array(exact.path(9, loop)), mu, guess)


@pytest.mark.parametrize(("loop", "gamma"), [(1, 2.0), (6, 0.0), (0, 5.0)])
def test_a_floor_of_H_agrees_with_its_eigenvalues(loop, gamma):
    problem = problem_of(exact.path(6, loop), {0: 1}, sparse.csr_array)
    H = exact.on_U(problem, exact.energy(problem, gamma)).astype(float)
    scale = exact.laplacian(problem.W).diagonal()[1:] + fractions(gamma)
    root = np.sqrt(scale.astype(float))
    least = np.linalg.eigvalsh(H / np.outer(root, root))[0]
    floor = chebyshev.energy_floor(problem, gamma, 0.9 * least, least)
    assert exact.is_floor(problem, floor)
    assert (floor.b[:, 0] < fractions(0.9 * least) * scale * (1 - 8 * exact.U)).all()
    assert floor.b[:, 0] == pytest.approx(0.9 * least * root**2, rel=1e-4)
    with unproved():
        chebyshev.energy_floor(problem, gamma, 1.01 * least, 1.1 * least)


def test_the_rounding_of_each_operator_grows_with_its_longest_row(monkeypatch):
    operators = []
    monkeypatch.setattr(chebyshev, "exceeds", lambda M, _: operators.append(M) or True)
    W = np.eye(200)
    W[0] = W[:, 0] = 1
    problem = problem_of(W, {1: 1}, sparse.csr_array)
    chebyshev.walk_floor(problem.W, 0.1, 0.2)
    chebyshev.energy_floor(problem, 1.0, 0.1, 0.2)
    assert operators[0].rounding >= (200 + 8) * exact.U
    assert operators[1].rounding >= (2 + 4) * 5 * 200 * exact.U


@pytest.mark.parametrize("scale", [1e-130, 1e130])
def test_degrees_out_of_range_are_refused(scale):
    W = np.kron(np.diag([1, scale]), exact.path(2, loop=6))
    with unproved():
        chebyshev.walk_floor(sparse.csr_array(W), 0.1, 0.2)
    with unproved():
        chebyshev.energy_floor(problem_of(W, {0: 1, 2: 1, 3: 1}, sparse.csr_array), 1.0, 0.1, 0.2)


def test_a_penalty_out_of_range_is_refused():
    problem = problem_of(exact.path(2, loop=6), {0: 1}, sparse.csr_array)
    with unproved():
        chebyshev.energy_floor(problem, 1e130, 0.1, 0.2)


@pytest.mark.parametrize(("gap", "width"), [(1e-14, 1), (0.1, 1), (1, 1e-15)])
def test_theta_is_rounded_down(gap, width):
    for random in exact.seeds(20):
        a = 0.3 + gap * random.uniform(0.5, 1)
        levels = Levels(0.3, a, a + width * random.uniform(0.3, 0.6))
        with mpmath.workdps(40):
            theta = mpmath.acosh((mpmath.mpf(levels.center) - levels.lam) / levels.half_width)
            assert 0.9 * theta < levels.theta <= theta


def test_a_step_pays_for_the_product_the_subtraction_and_underflow():
    assert chebyshev.step_error(diagonal([1], 1e-9), LEVELS, 1e6, 0) >= 2 / 0.4 * 1e-9 * 1e6
    assert chebyshev.step_error(diagonal([1]), LEVELS, 0, 1e6) >= 1e6 * exact.U
    assert chebyshev.step_error(diagonal([1]), LEVELS, 0, 0) > 0
