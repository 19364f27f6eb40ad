"""Each step of the proof on its own: the final radius is too generous to expose a wrong one."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import linalg

from jhf_ref.arithmetic.rational import RationalMatrix, definiteness
from jhf_ref.certify.digits import factors
from jhf_ref.certify.digits.refinement import system_for
from jhf_ref.certify.inputs import unrounded_problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.digits.system import ScaledSystem
from tests.reference.support import FAMILIES, hard_problem
from tests.repeats import examples

fractions = np.frompyfunc(Fraction, 1, 1)


def is_semidefinite(A):
    axis = (("U", len(A)),)
    return definiteness(RationalMatrix.of(A, axis, axis)) >= 0


def sigma_by(factorization, system):
    try:
        return factorization(system).inverse.sigma
    except UnprovedError:
        return None


def true_matrix(problem, gamma, system, joint):
    W = fractions(problem.W)
    Delta = np.diag(W.sum(axis=1)) - W
    H = Delta @ (W / W.sum(axis=1)[:, None]) if joint else Delta
    scales = np.array([[Fraction(2) ** -int(exponent)] for exponent in system.exponents])
    rows = system.basis.C_T.toarray().astype(int) * scales
    rows = rows * np.where(problem.is_labeled, 0, system.basis.rho)
    return rows @ (H + gamma * np.eye(problem.n, dtype=int)) @ rows.T


@pytest.mark.parametrize("family", FAMILIES)
@examples(12)
@given(st.integers(3, 7), st.integers(0, 2**32), st.sampled_from([0, 1e-20, 0.1]), st.booleans())
def test_the_system_is_within_its_error_and_above_its_floor(family, n, seed, gamma, joint):
    problem = unrounded_problem(*hard_problem(family, n, seed)).reachable_part
    assume(problem.unlabeled.size)
    gamma *= joint
    try:
        system = system_for(problem, Fraction(gamma) if joint else None)
    except UnprovedError:
        assume(False)
    H = true_matrix(problem, Fraction(gamma), system, joint)
    assert ((fractions(system.matrix) - H) ** 2).sum() <= Fraction(system.delta) ** 2 < 1e-24
    identity = np.eye(len(H), dtype=int)
    if sigma := sigma_by(factors.as_definite, system):
        assert is_semidefinite(H - Fraction(sigma) * identity)
    if sigma := sigma_by(factors.as_invertible, system):
        assert is_semidefinite(H @ H - Fraction(sigma) ** 2 * identity)
    if factors.is_proved_indefinite(system):
        assert not is_semidefinite(H)


def proved(matrix, error=0.0):
    """Whether it is proved definite, indefinite and invertible."""
    system = ScaledSystem(np.asarray(matrix, dtype=float), error, None, None, None, None)
    is_definite = bool(sigma_by(factors.as_definite, system))
    is_invertible = bool(sigma_by(factors.as_invertible, system))
    return is_definite, factors.is_proved_indefinite(system), is_invertible


def test_nothing_is_proved_of_singular_matrices_that_cholesky_accepts():
    accepted = 0
    for seed in range(100):
        A = np.random.default_rng(seed).integers(-99, 99, (8, 7))
        assert proved(A @ A.T) == (False, False, False)
        accepted += linalg.lapack.dpotrf(A @ A.T)[1] == 0
    assert accepted >= 10


@pytest.mark.parametrize(
    ("least", "error", "expected"),
    [
        (1e-6, 1e-8, (True, False, True)),
        (-1e-6, 1e-8, (False, True, True)),
        (1e-6, 1e-6, (False, False, False)),
        (-1e-6, 1e-6, (False, False, False)),
    ],
)
def test_the_error_of_forming_counts(least, error, expected):
    assert proved(np.diag([1, least]), error) == expected


@pytest.mark.parametrize("factor", [np.eye(2), np.full((2, 2), np.nan)])
def test_lapack_is_not_trusted(factor, monkeypatch):
    monkeypatch.setattr(linalg, "cholesky", lambda *_, **__: factor)
    monkeypatch.setattr(np.linalg, "inv", lambda _: factor)
    assert proved([[1, 1], [1, 1]]) == (False, False, False)
