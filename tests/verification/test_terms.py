"""Each bound encloses exact answers on extreme weights."""

from contextlib import nullcontext
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.certify import elimination
from jhf_ref.certify.cuts import error_by_clusters
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds import chebyshev
from jhf_ref.trusted.bounds.averages import averages
from jhf_ref.trusted.bounds.spreading import diffusion_by_norm
from tests.repeats import examples

fractions = np.frompyfunc(Fraction, 1, 1)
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


def eliminates(seed):
    problem, truth = extreme(seed)
    with pytest.MonkeyPatch.context() as patch:
        if seed % 3:  # Take the sparse rounds too.
            patch.setattr(elimination, "_DENSE_BELOW", 1)
            patch.setattr(elimination, "_DENSE_SHARE", 2)
        try:
            return encloses(elimination.by_elimination(problem), truth)
        except UnprovedError:
            return True


def cuts_below(seed):
    problem, truth = extreme(seed)
    rng = np.random.default_rng(seed)
    noise = rng.choice([-1, 1], truth.shape) * (seed % 3 > 0)
    answer = truth.astype(float) * 2.0 ** -(1060 * (seed % 7 == 0)) + noise
    truth = truth / 2 ** (1060 * (seed % 7 == 0))
    return error_by_clusters(problem, answer)[0] <= abs(fractions(answer) - truth).max()


def averages_enclose(seed):
    problem, truth = extreme(seed)
    x, W = truth.astype(float), fractions(problem.W.toarray())
    if seed % 2:
        return encloses(
            averages(problem.W, Ball(x, 0.0, 1e-9)),
            W @ (fractions(x) + Fraction(1e-9)) / W.sum(axis=1)[:, None],
        )
    return encloses(averages(problem.W, Ball(x)), W @ fractions(x) / W.sum(axis=1)[:, None])


def diffusion_encloses(seed):
    problem, alpha = extreme(2 * seed)[0], [0.1, 0.9, 0.9999][seed % 3]
    W, Y = problem.W.toarray(), np.nan_to_num(problem.y)
    with mpmath.workdps(1500):
        root = mpmath.diag([mpmath.fsum(row) ** -0.5 for row in W.tolist()])
        A = mpmath.eye(len(W)) - alpha * root * mpmath.matrix(W) * root
        f = mpmath.lu_solve(A, (1 - mpmath.mpf(alpha)) * mpmath.matrix(Y))
        truth = np.array([[Fraction(*map(int, mpmath.libmp.to_rational(x._mpf_)))] for x in f])
    A = np.array(A.tolist(), dtype=float)
    off = 1 + 1e-3 * (seed % 2)  # A poor guess must only widen the bound.
    proposal = np.linalg.solve(A, (1 - alpha) * Y) * off
    return encloses(diffusion_by_norm(problem, alpha, Ball(Y), proposal), truth)


def refuses_false_floor(seed):
    """One eigenvalue is just below the floor, and the product may err by enough to hide it."""
    rounding = [0.0, 0.2][seed % 2]
    spectrum = (
        np.r_[-1e-9, np.linspace(0.2, 1, 500)][:, None] + rounding * (np.arange(501) == 0)[:, None]
    )
    M = chebyshev.Operator(lambda V: spectrum * V, 501, 501, rounding)
    return not chebyshev.exceeds(M, chebyshev.Levels(0.0, 0.2, 1.0))


@pytest.mark.parametrize(
    "holds", [eliminates, cuts_below, averages_enclose, diffusion_encloses, refuses_false_floor]
)
@examples(40)
@given(st.integers(0, 10**6))
def test_a_bound_holds(holds, seed):
    assert holds(seed)


@pytest.mark.parametrize("shift", [-1e-3, 0.05])
def test_the_random_test_finds_one_hidden_eigenvalue(shift):
    """Two vertices among thousands are joined by about their loops."""
    W = sparse.diags_array([1.0, 6.0, 1.0], offsets=[-1, 0, 1], shape=(5000, 5000), format="csr")
    pair = np.array([[1, 1 - 2 * shift], [1 - 2 * shift, 1]])
    with nullcontext() if shift > 0 else pytest.raises(UnprovedError):
        assert chebyshev.walk_floor(sparse.block_diag([W, pair], "csr"), 0.0, 0.04).mu == 0


@pytest.mark.parametrize(("factor", "holds"), [(0.7, True), (1.001, False)])
def test_the_random_test_of_H_agrees_with_its_eigenvalues(factor, holds):
    W = sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(200, 200), format="csr")
    problem, dense = Problem.of(W, [1] + [None] * 199), W.toarray()
    H = (dense - dense @ (dense / dense.sum(axis=1)[:, None]))[1:, 1:] + 2 * np.eye(199)
    root = np.sqrt(dense.sum(axis=1)[1:] + 1)
    theta = factor * np.linalg.eigvalsh(H / np.outer(root, root))[0]
    with nullcontext() if holds else pytest.raises(UnprovedError):
        assert (chebyshev.energy_floor(problem, 2.0, theta, 1.3 * theta).b > 0).all()
