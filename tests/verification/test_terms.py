"""Each bound encloses exact answers on extreme weights, and would not without any of its terms."""

import inspect
from fractions import Fraction
from functools import cache
from types import ModuleType

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.certify.bounds import UnprovedError, averages, chebyshev, cuts, diffusion, elimination
from jhf_ref.certify.bounds.balls import Ball
from jhf_ref.problem import Problem
from tests.repeats import examples

fractions = np.frompyfunc(Fraction, 1, 1)
UNDERFLOWING = 208  # the first seed whose elimination underflows, which is slow to search for
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@cache
def extreme(seed):
    """A connected graph, directed or not, with weights over up to all of float64's range."""
    rng = np.random.default_rng(seed)
    n, span = rng.integers(3, 8), rng.choice([1, 30, 300, 1000])
    pattern = (rng.random((n, n)) < 0.3) | np.eye(n, k=1, dtype=bool) | np.eye(n, k=-1, dtype=bool)
    W = np.ldexp(rng.uniform(1, 2, (n, n)), rng.integers(-span, span, (n, n))) * pattern
    W = W if seed % 2 else np.triu(W) + np.triu(W, 1).T
    y = np.r_[rng.uniform(-1, 1), np.full(n - 2, np.nan), rng.uniform(-1, 1) * 2.0 ** -(seed % 60)]
    truth = fractions(jhf.exact.clamped_harmonic(W, y).f)[:, None]
    return Problem.of(sparse.csr_array(W), y, directed=True), truth


def encloses(ball, truth):
    high, low, radius = map(fractions, np.broadcast_arrays(ball.high, ball.low, ball.radius))
    return (abs(high + low - truth) <= radius).all()


def eliminates(module, seed):
    problem, truth = extreme(seed)
    with pytest.MonkeyPatch.context() as patch:
        if seed % 3:  # Take the sparse rounds too.
            patch.setattr(module, "_DENSE_BELOW", 1)
            patch.setattr(module, "_DENSE_SHARE", 2)
        try:
            return encloses(module.by_elimination(problem), truth)
        except UnprovedError:
            return True


def cuts_below(module, seed):
    problem, truth = extreme(seed)
    rng = np.random.default_rng(seed)
    noise = rng.choice([-1, 1], truth.shape) * (seed % 3 > 0)
    answer = truth.astype(float) * 2.0 ** -(1060 * (seed % 7 == 0)) + noise
    truth = truth / 2 ** (1060 * (seed % 7 == 0))
    return module.error_by_cuts(problem, answer)[0] <= abs(fractions(answer) - truth).max()


def averages_enclose(module, seed):
    problem, truth = extreme(seed)
    x, W = truth.astype(float), fractions(problem.W.toarray())
    if seed % 2:
        return encloses(
            module.averages(problem.W, Ball(x, 0.0, 1e-9)),
            W @ (fractions(x) + Fraction(1e-9)) / W.sum(axis=1)[:, None],
        )
    return encloses(module.averages(problem.W, Ball(x)), W @ fractions(x) / W.sum(axis=1)[:, None])


def diffusion_encloses(module, seed):
    problem, alpha = extreme(2 * seed)[0], [0.1, 0.9, 0.9999][seed % 3]
    W, Y = problem.W.toarray(), np.nan_to_num(problem.y)
    with mpmath.workdps(1500):
        root = mpmath.diag([mpmath.fsum(row) ** -0.5 for row in W.tolist()])
        A = mpmath.eye(len(W)) - alpha * root * mpmath.matrix(W) * root
        f = mpmath.lu_solve(A, (1 - mpmath.mpf(alpha)) * mpmath.matrix(Y))
        truth = np.array([[Fraction(*map(int, mpmath.libmp.to_rational(x._mpf_)))] for x in f])
    A = np.array(A.tolist(), dtype=float)
    off = 1 + 1e-3 * (seed % 2)  # A poor guess must only widen the bound.
    found = module.diffused(problem.W, Ball(Y), alpha, lambda B: np.linalg.solve(A, B) * off)
    return encloses(found, truth)


def refuses_false_floor(module, seed):
    """One eigenvalue is just below the floor, and the product may err by enough to hide it."""
    rounding = [0.0, 0.2][seed % 2]
    spectrum = (
        np.r_[-1e-9, np.linspace(0.2, 1, 500)][:, None] + rounding * (np.arange(501) == 0)[:, None]
    )
    return not module._exceeds(lambda V: spectrum * V, 501, 501, (0.0, 0.2, 1.0), rounding)


HOLDS = {
    elimination: eliminates,
    cuts: cuts_below,
    averages: averages_enclose,
    diffusion: diffusion_encloses,
    chebyshev: refuses_false_floor,
}


@pytest.mark.parametrize("module", HOLDS, ids=lambda module: module.__name__)
@examples(40)
@given(st.integers(0, 10**6))
def test_a_bound_holds(module, seed):
    assert HOLDS[module](module, seed)


@pytest.mark.parametrize(
    ("module", "term", "without"),
    [
        (elimination, "x * relative / (1 - relative) + ", ""),
        (elimination, "(t + TINY)", "TINY"),
        (elimination, "_UNDERFLOW = 2.0**-950", "_UNDERFLOW = 0.0"),
        (elimination, "EPSILON * f[L]", "0"),
        (elimination, "wins[rows[key[columns] < key[rows]]] = False", "wins[:1] = False"),
        (cuts, " - up(lost)", ""),
        (cuts, "(2 * capacity)", "capacity"),
        (cuts, "if problem.directed else", "if False else"),
        (averages, "up(rounding + x.widest)", "up(x.widest)"),
        (averages, "up(rounding + x.widest)", "up(rounding)"),
        (diffusion, "np.abs(B - product) + ", ""),
        (
            diffusion,
            "misses.max(axis=1, keepdims=True) + rounding",
            "misses - 2 * EPSILON * abs(B)",
        ),
        (diffusion, ".sum())) / (1 - alpha))", ".sum())))"),
        (chebyshev, "(k * growth) + lost", "(k * growth); lost = 0"),
        (chebyshev, "math.cosh(k * growth)", "math.cosh(2 * k * growth)"),
    ],
)
def test_it_fails_without_a_term(module, term, without):
    source = inspect.getsource(module)
    assert source.count(term) == 1
    mutant = ModuleType("mutant")
    exec(source.replace(term, without), vars(mutant))
    assert not all(HOLDS[module](mutant, seed) for seed in [UNDERFLOWING, *range(3000)])


@pytest.mark.parametrize("shift", [-1e-3, 0.05])
def test_the_random_test_finds_one_hidden_eigenvalue(shift):
    """Two vertices among thousands are joined by about their loops."""
    W = sparse.diags_array([1.0, 6.0, 1.0], offsets=[-1, 0, 1], shape=(5000, 5000), format="csr")
    pair = np.array([[1, 1 - 2 * shift], [1 - 2 * shift, 1]])
    found = chebyshev.walk_floor(sparse.block_diag([W, pair], "csr"), 0.0, 0.04)
    assert (found is not None) == (shift > 0)


@pytest.mark.parametrize(("factor", "holds"), [(0.7, True), (1.001, False)])
def test_the_random_test_of_H_agrees_with_its_eigenvalues(factor, holds):
    W = sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(200, 200), format="csr")
    problem, dense = Problem.of(W, [1] + [None] * 199), W.toarray()
    H = (dense - dense @ (dense / dense.sum(axis=1)[:, None]))[1:, 1:] + 2 * np.eye(199)
    root = np.sqrt(dense.sum(axis=1)[1:] + 1)
    theta = factor * np.linalg.eigvalsh(H / np.outer(root, root))[0]
    assert (chebyshev.energy_floor(problem, 2.0, theta, 1.3 * theta) is not None) == holds
